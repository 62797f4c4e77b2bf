"""Each kernel's extents."""

from simt.course.cpp.wording import CELLS, ROWS, InCpp

LAYER = InCpp({"columns": "out.shape[1]", "depth": "a.shape[1]"})

PUZZLES = {
    "cooperative_groups": InCpp(ROWS),
    "half2": InCpp(CELLS),
    "async_copy": InCpp(CELLS),
    "double_buffering": InCpp({"n": "points.size"}),
    "wmma": LAYER,
    "mma_layouts": LAYER,
    "swizzling": LAYER,
    "clusters": InCpp({"columns": "a.shape[1]"}),
}
