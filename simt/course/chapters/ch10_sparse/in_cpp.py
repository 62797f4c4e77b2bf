"""The chapter for a learner of CUDA C++: each kernel's extents, and the passages that read otherwise."""

from simt.course.cpp.wording import InCpp

CHAPTER = InCpp(says={"and run its box.": "and run its two boxes."})

_ROWS = {"rows": "out.size"}

PUZZLES = {
    "sparse_rows": InCpp(
        _ROWS,
        {
            "in `range(starts[row], … `starts.size`.": (
                "from `starts[row]` up to, but not including, `starts[row + 1]`. Threads from `rows` on have no row."
            ),
        },
    ),
    "sparse_warps": InCpp(_ROWS, {"`starts[row] + cuda.laneid`": "`starts[row] + threadIdx.x % 32`"}),
    "frontier": InCpp(
        {"n": "frontier.size"},
        {
            "`neighbours[starts[v] : starts[v + 1]]`": (
                "the vertices in `neighbours` from cell `starts[v]` up to, but not including, `starts[v + 1]`"
            ),
        },
    ),
    "hash_table": InCpp({"slots": "table.size", "n": "keys.size"}, {"`found = cuda": "`int found = cuda"}),
    "wavefront": InCpp(
        {"n_a": "a.size", "n_b": "b.size"},
        {
            "and column 0 are done.": "and column 0 are done. Cell `[i, j]` is `table[i * width + j]`.",
            "The letters are numbers.": "The letters are numbers. C++ has no `min(x, y, z)`, so call `min` twice.",
        },
    ),
    "work_queue": InCpp({"jobs": "factors.size"}, {"`ticket[0]`": "`ticket`"}),
}
