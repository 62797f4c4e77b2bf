"""The chapter for a learner of CUDA C++: each kernel's extents, and the passages that read otherwise."""

from simt.course.cpp.wording import ROWS, InCpp

CHAPTER = InCpp(says={"and run its box.": "and run its two boxes.", "Its source,": "Its source, in Python,"})

_NOBODY = {"NOBODY": "nobody()"}
_ROW_LOOP = "With `i` as the thread's place in the grid, this is warp `i / 32` of `gridDim.x * blockDim.x / 32`."

PUZZLES = {
    "tie_break": InCpp(
        {"n": "a.size"},
        {
            "Tuples work in a kernel: … = ours`.": (
                "A struct works in a kernel as anywhere: `Candidate` is given, and `{value, index}` makes one."
            ),
            "Unpack both: … = theirs`.": (
                "Compare `theirs.value` with `ours.value` first. The indices matter only on a tie."
            ),
        },
    ),
    "thread_argmax": InCpp(
        ROWS,
        _NOBODY
        | {
            "`(0, 0)`": "`{0, 0}`",
            "(a[row, i], i)": "{a[row, i], i}",
            "over `a.shape[0]` rows": "over the rows",
            "over `a.shape[1]` columns": "over the columns",
        },
    ),
    "warp_argmax": InCpp(
        ROWS,
        _NOBODY
        | {
            "It takes a row, which you get as `a[row]`.": "It takes a pointer to a row, and the row's length.",
            "This is warp … // 32`.": _ROW_LOOP,
            "best_of_share(a[row],": "best_of_share(a + row * columns, columns,",
            "`best[0]`": "`best.value`",
            "`best[1]`": "`best.index`",
        },
    ),
    "team_argmax": InCpp(ROWS),
    "block_argmax": InCpp(ROWS, _NOBODY),
    "any_axis": InCpp(
        {"rows": "values.size"},
        {
            "A slice such as … copies nothing.": "",
            "There are `values.size` rows.": "",
            "With that start, the row is … `best_of_share`.": (
                "With that start, cell `i` of the row is `a[start + i * inner]`. Go through them as in 6.2."
            ),
            "A slice counts … the axis.": (
                "The loop counts the row's own cells from 0, so its index is the one along the axis."
            ),
        },
        counts={"rows": "rows in all the slabs together"},
    ),
    "nan_wins": InCpp(ROWS, _NOBODY),
    "softmax": InCpp(
        ROWS,
        {
            "Start from `np.float32(-np.inf)` … float64.": (
                "Use `expf` and `fmaxf`, which keep to float32. Minus infinity is `-INFINITY`."
            ),
        },
    ),
}
