"""Shared tiles and register tiles together."""

from simt.course.authoring import Limit, Puzzle, constant, ending_in_infinity, shared_bytes
from simt.course.chapters.ch11_products.common import EXAMPLE, factors, spec, tiled_case

SIDE, EACH, TILE, STAGE = (constant(__file__, name) for name in ("SIDE", "EACH", "TILE", "STAGE"))


def case(a, b, label=""):
    return tiled_case(a, b, (SIDE, SIDE), EACH, label)


def cases(rng):
    yield case(ending_in_infinity(rng, (2, 1)), ending_in_infinity(rng, (1, 3)), "infinite cells")
    yield case(*factors(rng, 32, 4, 64, fine="b"), "whole tiles")
    yield case(*factors(rng, 70, 10, 37))


def stages(a):
    return -(-a.shape[1] // STAGE)


PUZZLE = Puzzle(
    title="Tiles within tiles",
    lesson="""
    Shared tiles save global loads, but puzzle 2.7 still made two *shared* loads for every term. Register tiles save
    loads of any kind. A fast kernel has both: the block fetches tiles into shared memory, and each thread takes the
    cells for its patch from there.

    Here 8 by 8 threads, with 4 by 4 cells each, cover 32 by 32 cells of `out`. A stage takes 4 steps along the depth,
    so it needs 32 by 4 cells of `a`, and 4 by 32 of `b`. Neither tile has the shape of the block. So forget that shape
    while fetching: number the threads from 0 to 63, and let them count through the tile's 128 cells. Cell
    number `n` is in row `n // width` and column `n % width`.

    Which 16 cells a thread takes is up to you, and they need not be in one piece. If it takes every 8th row and every
    8th column, neighbouring threads have neighbouring columns, so the final stores are coalesced.
    """,
    picture="""
    global memory  --fetch_tile-->  a_tile, 32 by 4  --4 cells a step-->  16 sums
                   --fetch_tile-->  b_tile, 4 by 32  --4 cells a step-->  in registers
    """,
    task="""
    Store `a @ b` in `out`, for matrices of any shape. A block has `SIDE` by `SIDE` threads, and makes `TILE` by `TILE`
    cells in stages of `STAGE` steps. The code works out its first row, `top`, and its first column, `left`.

    Write the kernel and `fetch_tile`, with which the whole block fills either tile from a given row and column of a
    matrix. Pad both tiles with 0 where the matrix ends: cells may be infinite, and 0 times a leftover `inf` is NaN.
    """,
    stub={
        "fetch_tile": "",
        "product_in_two_levels": """
        a_tile = cuda.shared.array((TILE, STAGE), np.float32)
        b_tile = cuda.shared.array((STAGE, TILE), np.float32)
        sums = cuda.local.array((EACH, EACH), np.float32)
        tx, ty = cuda.threadIdx.x, cuda.threadIdx.y
        top, left = cuda.blockIdx.y * TILE, cuda.blockIdx.x * TILE
        # Your code here.
        """,
    },
    spec=spec,
    example=case(*EXAMPLE),
    cases=cases,
    limits=[
        Limit(
            "busiest.global_loads",
            at_most=lambda a: 2 * EACH * stages(a),
            why="The threads share the fetching, and the block fetches each cell of a tile once.",
        ),
        Limit(
            "busiest.shared_loads",
            at_most=lambda a: 2 * EACH * STAGE * stages(a),
            why="In each step, take each cell that the patch needs from shared memory only once.",
        ),
        Limit("busiest.global_stores", at_most=EACH * EACH, why="Store each sum once, when it is complete."),
        shared_bytes(20 * TILE * STAGE, "Use the tiles again in each stage."),
    ],
    hints=[
        "In `fetch_tile`, loop `cell` from `ty * SIDE + tx` to `tile.size` in steps of `SIDE * SIDE`. Its row "
        "in the tile is `cell // tile.shape[1]`.",
        "A stage is: fetch from `a` at `[top, start]` and from `b` at `[start, left]`, wait, take the steps, wait.",
        "A step is the last puzzle's, with `a_tile[ty + i * SIDE, k]` and `b_tile[k, tx + j * SIDE]`, and no guards.",
    ],
)
