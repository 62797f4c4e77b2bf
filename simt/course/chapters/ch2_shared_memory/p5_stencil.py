"""Filling a tile is one job, and computing from it another."""

import numpy as np

from simt.course.authoring import ONE_STORE_EACH, Case, Limit, Output, Puzzle, constant, ending_in_infinity, fractions
from simt.course.chapters.ch2_shared_memory.rules import FETCH_ONCE_A_BLOCK, cells_in_tiles

TILE = constant(__file__, "TILE")


def spec(a):
    rows, columns = a.shape
    padded = np.pad(a, 1)  # A ring of zeros.
    shifts = [(y, x) for y in range(3) for x in range(3)]
    return sum(padded[y : y + rows, x : x + columns] for y, x in shifts)


def case(a):
    rows, columns = a.shape
    grid = ((columns + TILE - 1) // TILE, (rows + TILE - 1) // TILE)
    return Case(grid=grid, block=(TILE, TILE), out=Output(a.shape), a=a)


def cases(rng):
    for shape in ((1, 17), (8, 8), (17, 9), (16, 24), rng.integers((17, 33), (24, 40))):
        yield case(fractions(rng, shape))
    yield case(ending_in_infinity(rng, (4, 5)))


PUZZLE = Puzzle(
    title="A 2-D stencil",
    lesson="""
    A **stencil** works out each cell from the cells around it. In two dimensions the halo is a ring. A block of 8 by 8
    threads that looks one cell in every direction needs a tile of 10 by 10. With `RINGED` as 10, that is
    `cuda.shared.array((RINGED, RINGED), np.float32)`. Fetching four sides and four corners with an `if` for each is
    easy to get wrong.

    Instead, treat filling the tile as a job of its own, with no link to which result a thread will compute. The block
    strides over the tile, just as a grid strides over an array: a thread starts at its own `threadIdx` and steps by the
    size of the block, along both axes. That fills a tile of any size, each cell once.

    The grid is a rectangle too, so a block has a `cuda.blockIdx.x` and a `cuda.blockIdx.y`. `x, y = cuda.grid(2)` gives
    a thread's column and row in the whole grid. The hints write `tx` and `ty` for `cuda.threadIdx.x` and `.y`.
    """,
    picture="""
    h h h h h h h h h h
    h # # # # # # # # h      #: the block's own 8 by 8 cells      h: the halo
    h # # # # # # # # h
    :                 :      tile[y, x] holds a[top + y - 1, left + x - 1],
    h # # # # # # # # h      where a[top, left] is the block's first cell
    h h h h h h h h h h
    """,
    cuda_c={"tile = cuda.shared.array((10, 10), np.float32)": "__shared__ float tile[10][10];"},
    task="""
    Store in each cell of `out` the sum of the 3 by 3 cells of `a` around it, counting those outside `a` as 0. Blocks
    are `TILE` by `TILE` threads, with `x` along a row and `y` down the rows. The grid covers `a`, and may overhang on
    the right and at the bottom.
    """,
    stub={"box_sum": ""},
    spec=spec,
    example=case(np.float32([[1, 0, 0, 0, 0], [0, 0, 0, 10, 0], [0, 0, 0, 0, 100]])),
    cases=cases,
    limits=[
        *FETCH_ONCE_A_BLOCK,
        Limit(
            "total.shared_stores",
            at_least=lambda a: cells_in_tiles(a.shape[0], TILE, 1, 1) * cells_in_tiles(a.shape[1], TILE, 1, 1),
            why="Each block puts its own cells and their halo in shared memory.",
        ),
        ONE_STORE_EACH,
    ],
    hints=[
        "`top = cuda.blockIdx.y * TILE` and `left = cuda.blockIdx.x * TILE`. Fill the tile, wait, then add nine cells.",
        "Fill it in `for y in range(cuda.threadIdx.y, RINGED, TILE):`, with the same loop for `x` inside.",
        "A cell of the tile can lie outside `a` on any of four sides, and a negative index wraps round. Test "
        "`0 <= row < a.shape[0] and 0 <= column < a.shape[1]`, and store 0 if not.",
        "The nine cells of thread `(tx, ty)` are `tile[ty + down, tx + right]`, with `down` and `right` from 0 to 2.",
    ],
)
