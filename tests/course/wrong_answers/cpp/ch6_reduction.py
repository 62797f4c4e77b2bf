from tests.course.variants import Right, Wrong

ANSWERS = [
    Wrong("tie_break", "the higher index", {"theirs.index < ours.index": "theirs.index > ours.index"}, says="differ"),
    Wrong("thread_argmax", "starts at 0", {"best = nobody()": "best = {}"}, says="differ"),
    Right(
        "warp_argmax",
        "a butterfly",
        {"value = __shfl_down": "value = __shfl_xor", "index = __shfl_down": "index = __shfl_xor"},
    ),
    Wrong("block_argmax", "reads every post", {"lane < blockDim.x / 32": "lane < MAX_WARPS"}, says="uninitialized"),
    Wrong("softmax", "the lowest float is not FLT_MIN", {"-INFINITY": "1.17549435e-38f"}, says="differ"),
]
