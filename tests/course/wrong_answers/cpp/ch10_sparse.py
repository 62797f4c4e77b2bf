from tests.course.variants import Right, Wrong

CLAIM = "atomicCAS(&levels[other], UNSEEN, level) == UNSEEN"

ANSWERS = [
    Wrong("sparse_rows", "an integer total", {"float total = 0.0f": "auto total = 0"}, says="differ"),
    Wrong("sparse_rows", "an unset total", {"total = 0.0f": "total"}, says="uninitialized"),
    Wrong("sparse_rows", "takes the next row's first entry", {"entry < end": "entry <= end"}, says="out-of-bounds"),
    Right(
        "sparse_rows",
        "loads the end on each trip",
        {", end = starts[row + 1]; entry < end": "; entry < starts[row + 1]"},
    ),
    Wrong(
        "sparse_warps",
        "/ binds before +",
        {"(blockIdx.x * blockDim.x + threadIdx.x) / 32": "blockIdx.x * blockDim.x + threadIdx.x / 32"},
        says="no thread wrote",
    ),
    Wrong(
        "sparse_warps",
        "only lane 0 sums",
        {"total = warp_sum(total);": "", "out[row] = total": "out[row] = warp_sum(total)"},
        says="lane",
    ),
    Right("sparse_warps", "the read-only cache", {"x[columns[entry]]": "__ldg(&x[__ldg(&columns[entry])])"}),
    Wrong(
        "frontier",
        "peeks first",
        {CLAIM: f"levels[other] == UNSEEN && {CLAIM}"},
        says="the value that the atomic returns",
    ),
    Wrong("frontier", "takes the result for a success flag", {"level) == UNSEEN": "level)"}, says="new"),
    Wrong("frontier", "a plain ticket", {"atomicAdd(count, 1)": "(*count)++"}, says="race"),
    Right("frontier", "peeks with an atomic first", {CLAIM: f"atomicAdd(&levels[other], 0) == UNSEEN && {CLAIM}"}),
    Wrong("hash_table", "passes its own key", {" || found == key": ""}, says="is in 2 slots"),
    Wrong("hash_table", "% binds before +", {"(place + 1) % slots": "place + 1 % slots"}, says="out-of-bounds"),
    Wrong("hash_table", "a plain count", {"atomicAdd(&counts[place], 1)": "++counts[place]"}, says="race"),
    Right(
        "hash_table", "tries each slot at most once", {"while (true)": "for (int tries = 0; tries < slots; ++tries)"}
    ),
    Wrong("wavefront", "rows one cell short", {"width = n_b + 1": "width = n_b"}, says="differ"),
    Wrong("wavefront", "+ binds before !=", {"(a[i - 1] != b[j - 1])": "a[i - 1] != b[j - 1]"}, says="differ"),
    Right(
        "wavefront",
        "each thread keeps to its rows",
        {
            "i = first + threadIdx.x; i <= last": "i = 1 + threadIdx.x; i <= n_a",
            "int above": "if (j < 1 || j > n_b) continue;\nint above",
        },
    ),
    Wrong("work_queue", "a ticket that is not shared", {"__shared__ ": ""}, says="uninitialized"),
    Wrong("work_queue", "reads the ticket again", {"factors[job]": "factors[ticket]"}, says="race"),
    Right(
        "work_queue",
        "the second barrier comes after the job",
        {"__syncthreads();  // Everyone has read it.": "", "*= factor;": "*= factor;\n__syncthreads();"},
    ),
]
