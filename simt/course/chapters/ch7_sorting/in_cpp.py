"""The chapter for a learner of CUDA C++: each kernel's extents, and the passages that read otherwise."""

from simt.course.cpp.wording import CELLS, InCpp

CHAPTER = InCpp(says={"and run its box.": "and run its two boxes.", "Its source is": "Its source, in Python, is"})

_ROWS = {"rows": "a.shape[0]", "length": "a.shape[1] out.shape[1]"}

PUZZLES = {
    "compare_exchange": InCpp(
        {"n": "keys.size"},
        {
            "`keys[left], keys[right] = … two cells.": (
                "Read both cells into variables. If they are out of order, store each in the other's place."
            ),
            "Libraries write the same number as": "As distance is a power of two, that cell is",
        },
    ),
    "bitonic_merge": InCpp(_ROWS, {"in `out[b]`": "in row `b` of `out`"}),
    "warp_sort": InCpp(
        CELLS,
        {
            "whose `lane & distance` is 0.": (
                "whose `lane & distance` is 0. Test that as `(lane & distance) == 0`: without the brackets, C++ "
                "compares first."
            ),
            "`min`": "`fminf`",
            "`max`": "`fmaxf`",
            "`(lane & distance == 0) == (lane & run == 0)`": "`((lane & distance) == 0) == ((lane & run) == 0)`",
        },
    ),
    "block_sort": InCpp(
        _ROWS,
        {
            "Tuples compare as in Python: … tie-break.": (
                "An entry is the lower if its key is lower, or if the keys are equal and its index is lower."
            ),
            "Tuples compare by their first parts, and by their second on a tie.": "",
        },
    ),
    "pad_and_sort": InCpp(_ROWS, {"into `out[b]`": "into row `b` of `out`", "in `order[b]`": "in row `b` of `order`"}),
    "strided_slices": InCpp(
        {"axes": "shape.size"},
        {
            "into `out[b]` and `order[b]`": "into row `b` of `out` and of `order`",
            "It takes three 1-D arrays, … step]`.": (
                "It takes pointers to the three rows, and then a length and a stride."
            ),
            "`for axis in range(shape.size - 2, -1, -1):`": "from `axes - 2` down to 0",
            "The row is `memory[start … [-1]]`.": (
                "The row starts at `memory + start`. Its length and stride are those of axis `axes - 1`."
            ),
            "A slice is only": "A row is only",
        },
    ),
    "beyond_a_block": InCpp(
        says={
            "`order_keys` needs `True` … will not do.": "`left_of` and `order_keys` are given.",
            "and syncthreads": "and `syncthreads`",
        }
    ),
}
