"""The chapter for a learner of CUDA C++: each kernel's extents, and the passages that read otherwise."""

from simt.course.cpp.wording import CELLS, InCpp

CHAPTER = InCpp(says={"and run its box.": "and run its two boxes."})

_BINS = {"bins": "counts.size", "n": "a.size"}

PUZZLES = {
    "histogram": InCpp(
        _BINS,
        {
            "the array and the index apart, not `counts[k]`": "the cell's address, not its value",
            "`min`, `sub`, `and_`, `or_` and `xor`": (
                "`atomicMin`, `atomicSub`, `atomicAnd`, `atomicOr` and `atomicXor`, all for integers only"
            ),
        },
        kernel="""
        __global__ void careless_count(int *total) {
            total[0] += 1;
        }
        """,
    ),
    "privatise": InCpp(_BINS, {"`private`": "`block_counts`"}),
    "tickets": InCpp(CELLS),
    "aggregate": InCpp(CELLS, {"`cuda.lanemask_lt` and": "the mask of the lower lanes, and"}),
    "compare_and_swap": InCpp(
        {"n": "a.size"},
        {
            "`found = cuda.atomic.cas(array, i, expected, new)`": "`int found = atomicCAS(cell, expected, desired);`",
            "`new`": "`desired`",
            "array[i]": "*cell",
        },
    ),
    "lock": InCpp(
        {"n": "bids.size"},
        {
            "`cuda.atomic.exch(array, i, 0)`": "`atomicExch(lock, 0)`",
            "`while cuda.atomic.cas(locks, k, 0, 1) != 0:` with a body of `pass`": (
                "`atomicCAS(lock, 0, 1) != 0`, as the condition of an empty `while` loop,"
            ),
            "`locks[k] = 0`": "`*lock = 0`",
        },
    ),
    "last_block": InCpp({"n": "a.size"}),
    "grid_sync": InCpp(
        {"n": "ring.size"},
        {
            "`grid = cuda.cg.this_grid()`": "`cg::grid_group grid = cg::this_grid();`",
            "numba makes the launch cooperative when it sees the call.": (
                "The grader makes the launch cooperative. In a program of your own, launch such a kernel with "
                "`cudaLaunchCooperativeKernel`."
            ),
            "last cells are neighbours.": "last cells are neighbours, but beware that in C++ `-1 % 7` is -1.",
        },
    ),
}
