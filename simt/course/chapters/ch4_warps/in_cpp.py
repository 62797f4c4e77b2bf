"""The chapter for a learner of CUDA C++: each kernel's extents, and the passages that read otherwise."""

from simt.course.cpp.wording import CELLS, InCpp

CHAPTER = InCpp(
    says={
        "so with `i = cuda.grid(1)` a thread's lane is `i % 32`, also spelt `cuda.laneid`,": (
            "so with `i` as its place in the grid, a thread's lane is `i % 32`,"
        ),
        "and run its box.": "and run its two boxes.",
        "`lanemask_lt`": "`(1u << lane) - 1`",
    }
)

PUZZLES = {
    "warp_broadcast": InCpp(
        CELLS, {"some of them enter.": "some of them enter. The same goes for the later parts of `?:`, `&&` and `||`."}
    ),
    "neighbours": InCpp(CELLS),
    "warp_sum": InCpp(
        {"n": "a.size"},
        {"`for distance in (16, 8, 4, 2, 1):` works in a kernel.": "Loop with `distance` halving from 16 to 1."},
    ),
    "butterfly": InCpp(CELLS, {"`peak = max(": "`peak = fmaxf("}),
    "warp_scan": InCpp(CELLS),
    "ballot": InCpp(
        {"n": "a.size"},
        {
            "Warp `w` packs": "`out` has a row of 32 cells for each warp. Warp `w` packs",
            "row `out[w]`": "row `w`",
            "the same 32-bit number": "the same `unsigned`",
        },
    ),
    "partial_mask": InCpp(CELLS),
    "match": InCpp(CELLS),
    "syncwarp": InCpp(
        {"rows": "a.shape[0]"},
        {
            "`a[row, lane]`": "`a[row * 32 + lane]`",
            "`seats[row, lane]`": "`seats[row * 32 + lane]`",
            "`out[row, s]`": "`out[row * 32 + s]`",
        },
    ),
}
