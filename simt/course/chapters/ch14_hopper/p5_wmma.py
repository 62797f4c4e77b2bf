"""A first product on the tensor cores."""

import numpy as np

from simt.course.authoring import Case, Code, Limit, Output, Puzzle, Text
from simt.course.chapters.ch14_hopper.common import ON_TENSOR_CORES, example_factors, factors


def spec(a, w):
    return np.maximum(a.astype(np.float32) @ w.T, 0)


def case(warps, a, w):
    grid = -(-len(w) // (16 * warps)), len(a) // 16
    return Case(grid=grid, block=32 * warps, out=Output((len(a), len(w))), a=a, w=w)


def cases(rng):
    for warps, *shape in ((1, 16, 16, 48), (2, 32, 16, 32), (2, 32, 48, 64), (4, 48, 80, 32)):
        yield case(warps, **factors(rng, *shape))


PUZZLE = Puzzle(
    title="Tensor cores",
    lesson="""
    A **tensor core** multiplies small matrices. With the **WMMA** calls, for *warp matrix multiply and accumulate*, a
    warp works out `D = A B + C` on tiles of 16 by 16: 4,096 terms in one call. The factors are halves, and the sums
    floats.

    Each tile is held in a **fragment**, a variable whose cells are dealt out over the registers of the warp's 32 lanes.
    Its type gives its part in the product, the product's three sizes, the type of a cell and, for a factor, how the
    tile lies in memory:

    ```cuda
    wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> A;
    wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::row_major> B;
    wmma::fragment<wmma::accumulator, 16, 16, 16, float> C;

    wmma::fill_fragment(C, 0.0f);
    wmma::load_matrix_sync(A, corner, stride);  // And likewise B.
    wmma::mma_sync(C, A, B, C);                 // C = A B + C
    wmma::store_matrix_sync(corner, C, stride, wmma::mem_row_major);
    ```

    `corner` points to the tile's first cell, in global or shared memory. With `row_major`, the tile's cell in row `r`
    and column `c` is `corner[r * stride + c]`. With **`col_major`** it is `corner[c * stride + r]`, which transposes a
    tile for free. So `stride`, the **leading dimension**, is the width in cells of the whole array, not the tile.
    It must come to a multiple of 16 bytes, and `corner` must be aligned to 32. Here both always are.

    All 32 lanes must make each call together, with the same `corner` and `stride`. A lane's own cells are `C.x[i]`, for
    `i` below `C.num_elements`. CUDA does not say which cells those are, so they suit only what you do to all alike.
    """,
    task="""
    Work out a layer of a neural network: `a` times the transpose of `w`, with every negative result made 0. So the cell
    of `out` in row `r` and column `c` comes from row `r` of `a` and *row* `c` of `w`, which are equally long. Each warp
    makes the 16 by 16 tile of `out` at row `top` and column `left`. All extents are multiples of 16, but a block may
    have warps whose `left` is past the last column.
    """,
    stub={},
    spec=spec,
    example=case(1, **example_factors(16, 16)),
    cases=cases,
    limits=[
        ON_TENSOR_CORES,
        Limit(
            "busiest.global_loads",
            at_most=lambda a: a.shape[1],
            why="Load each tile of a factor once, as a fragment.",
        ),
        Limit(
            "total.global_stores", at_most=lambda out: out.size, why="Clip the sums in the fragment, and store once."
        ),
    ],
    hints=[
        "Fill the accumulator once. Then go along the depth in steps of 16, with two loads and an `mma_sync` in each.",
        "B's cell in row `k` and column `c` is `w[c * depth + k]`. That is `col_major`, with a stride of `depth`.",
        "At step `k` the corners are `&a[top * depth + k]` and `&w[left * depth + k]`. Use `fmaxf` on each `C.x[i]`.",
    ],
    experiments=[
        Text(
            "Step to your `mma_sync`. The viewer draws the three tiles, with the lane that holds each cell on an H100."
        ),
        Code('course.show("wmma")'),
    ],
)
