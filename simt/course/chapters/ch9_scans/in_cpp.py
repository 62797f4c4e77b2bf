"""The chapter for a learner of CUDA C++: each kernel's extents, and the passages that read otherwise."""

from simt.course.cpp.wording import CELLS, ROWS, InCpp

CHAPTER = InCpp(says={"and run its box.": "and run its two boxes."})

PUZZLES = {
    "many_blocks": InCpp(
        CELLS,
        {
            "`before, total = scan_block(value)` is given.": (
                "`scan_block` is given, and `auto [before, total] = scan_block(value);` names its two results."
            ),
            "+= offsets[cuda.blockIdx.x]`": "+= offsets[blockIdx.x];`",
        },
    ),
    "look_back": InCpp(
        {"n": "a.size"},
        {
            "with a fence on each side.": (
                "with a fence on each side. Libraries often use `cuda::atomic_ref` from `<cuda/atomic>`, whose "
                "`store` and `load` have those fences built in, and older code has `volatile` flags between fences. "
                "Both are allowed here too."
            ),
            "`for other in range(tile - 1, -1, -1)`": "`other` from `tile - 1` down to 0",
        },
    ),
    "segmented_scan": InCpp(
        ROWS,
        {
            "the sum of `a[row]`": "the sum of that row of `a`",
        },
    ),
    "compaction": InCpp(
        {"n": "a.size"},
        {
            "Both kernels ask the same question": (
                "The first kernel needs only the total, which `__syncthreads_count` gives at one barrier. Both kernels "
                "ask the same question"
            )
        },
    ),
    "run_lengths": InCpp(
        {"n": "a.size", "runs": "starts.size"},
        {
            "returns 1 if a run … past the end.": (
                "says whether a run starts at cell `i`. None does if `i` is past the end."
            ),
            "which is the last cell": "which is outside the array",
            "`size` is that of `a`": "`size` is the number of cells of `a`",
        },
    ),
    "radix_sort": InCpp(
        {"n": "keys.size"},
        {
            "An int32": "An `int`",
            "may be short.": "may be short. `counts` and `offsets` have a row for each digit, of `gridDim.x` cells.",
            "`counts[d, cuda.blockIdx.x]`": "`counts[d * gridDim.x + blockIdx.x]`",
            "`offsets[d, cuda.blockIdx.x]`": "`offsets[d * gridDim.x + blockIdx.x]`",
        },
    ),
    "merge_path": InCpp({"n_a": "a.size", "n_b": "b.size"}),
}
