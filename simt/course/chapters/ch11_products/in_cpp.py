"""The chapter for a learner of CUDA C++: each kernel's extents, and the passages that read otherwise."""

from simt.course.cpp.wording import InCpp

CHAPTER = InCpp(
    says={
        "and smaller numbers.": "smaller numbers, and wider loads.",
        "and run its box.": "and run its two boxes.",
        "`out` is `a @ b`": "`out` is the matrix product of `a` and `b`",
        "in each sum: `a.shape[1]`": "in each sum, which is the number of columns of `a`",
    }
)

_FACTORS = {"rows": "a.shape[0] out.shape[0]", "depth": "a.shape[1]", "columns": "b.shape[1] out.shape[1]"}
_PRODUCT = {"`a @ b`": "the product of `a` and `b`"}

PUZZLES = {
    "roofline": InCpp(
        {"depth": "a.shape[1]", "columns": "b.shape[1] out.shape[1]"},
        _PRODUCT,
        kernel="""
        __global__ void repeat(float *a, int steps) {
            int i = blockIdx.x * blockDim.x + threadIdx.x;
            float x = a[i];
            for (int step = 0; step < steps; ++step) x = x * x + 0.25f;
            a[i] = x;
        }
        """,
    ),
    "occupancy": InCpp(
        {"rows": "a.shape[0] out.size", "depth": "a.shape[1]"},
        {"`a @ x`": "the product of `a` and `x`", "set `STAGE` and `WIDTH`": "set `STAGE`"},
    ),
    "register_tiles": InCpp(
        _FACTORS,
        {
            **_PRODUCT,
            "with two axes. It does not start as zeros.": (
                "such as `float sums[4][4];`. It starts as zeros only if you add `= {}`."
            ),
            "keeps them in registers.": "unrolls them and keeps the arrays in registers. `#pragma unroll` says so.",
            "The thread with `x, y = cuda.grid(2)`": "The thread at `x` and `y` in the whole grid",
        },
    ),
    "two_levels": InCpp(
        _FACTORS,
        {
            **_PRODUCT,
            "`ty * SIDE + tx` to `tile.size`": "`threadIdx.y * SIDE + threadIdx.x` to `HEIGHT * WIDTH`",
            "`cell // tile.shape[1]`": "`cell / WIDTH`",
            "fetch from `a` at … `[start, left]`": (
                "`fetch_tile(a_tile, a, rows, depth, top, start)`, the like for `b` from row `start` and column `left`"
            ),
        },
    ),
    "split_k": InCpp(
        {"splits": "partials.shape[0]", **_FACTORS},
        {
            **_PRODUCT,
            "`cuda.grid(3)` gives `x, y, z`.": "A block's split is `z = blockIdx.z`.",
            "In both, `x` is the column and `y` the row.": "`partials` holds a matrix like `out` for each split.",
            "`partials[z, row, column]`": "`partials[(z * rows + row) * columns + column]`",
            "splits, `partials.shape[0]`,": "splits",
            "`range(z * share, min((z + 1) * share, depth))`": (
                "the terms from `z * share` up to, but not including, `min((z + 1) * share, depth)`"
            ),
            "if that is empty": "if there are none",
        },
        counts={"splits": "matrices in `partials`"},
    ),
    "int8": InCpp(
        {"rows": "a.shape[0]", "words": "a.shape[1]", "columns": "b.shape[1] out.shape[1]"},
        {
            "in an int32": "in an `int`",
            "`np.int8(x >> (8 * n))`": "`static_cast<signed char>(x >> (8 * n))`",
            "A GPU even has … that you write.": (
                "A GPU even has one instruction for their four terms: `__dp4a(x, y, total)` multiplies the signed "
                "bytes of two `int`s in pairs, and returns `total` plus the four products."
            ),
            "`np.int8` then drops": "The cast then drops",
            "convert the total with `np.float32(total)`": "convert the total to a `float`",
            "each cell, `column, row = cuda.grid(2)`, and": "each cell, and",
            "In `dot_of_four`, loop … shift)`.": (
                "`dot_of_four` is one call of `__dp4a`. By hand, it is a loop over the shifts 0, 8, 16 and 24."
            ),
            "as the integer 0. After the loop, take `np.float32(total)`": "as `int total = 0`. After the loop, take it",
            "A shift brings … their sign.": (
                "`__dp4a` is one instruction. It takes the bytes of an `int` as signed, and those of an `unsigned` as "
                "unsigned."
            ),
        },
    ),
    "vector_loads": InCpp({"columns": "a.shape[1] out.shape[1]"}),
}
