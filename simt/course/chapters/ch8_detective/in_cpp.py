"""The chapter for a learner of CUDA C++: each kernel's extents, and the passages that read otherwise."""

from simt.course.cpp.wording import ROWS, InCpp

CHAPTER = InCpp(
    says={
        "Run its box, which says": "Run its two boxes. The second says",
        "`simt run your_script.py` puts your own `numba.cuda` programs": (
            "`simt run your_program.cu` puts your own programs"
        ),
    }
)

PUZZLES = {
    "reused_tile": InCpp(
        {"n_scores": "scores.size", "n_rivals": "rivals.size"}, {"rivals, tries": "rivals, 64, count, tries"}
    ),
    "guarded_barrier": InCpp(ROWS, {"(a), a)": "(a), a, 1, columns)"}),
    "bad_mask": InCpp({"rows": "a.shape[0]"}, {"16), np.float32))": "16), np.float32), rows)"}),
    "between_blocks": InCpp(
        {"n": "out.size"},
        {
            "- 1, np.float32)": "- 1, np.float32)\n        args = out, slopes, heights, len(out)",
            "64], out, slopes, heights,": "64], *args,",
            "and syncthreads": "and `syncthreads`",
        },
        counts={"n": "cells of `out`. `slopes` has one more, and `heights` two more"},
    ),
    "lockstep": InCpp(
        {"rows": "a.shape[0]", "length": "a.shape[1]"},
        {
            "(result,)": "(result, *_)",
            "4], row)": "4], row, 1, 8)",
            "4]])):": "4]]), 1, 8):",
            "syncthreads or syncwarp": "`syncthreads` or `syncwarp`",
        },
    ),
    "second_row": InCpp(ROWS, {"a, tries": "a, 2, 128, tries"}),
    "start_value": InCpp(ROWS, {"indices, a)": "indices, a, 3, 3)", ", or in Python, quietly from its far end": ""}),
}
