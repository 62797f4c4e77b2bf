"""Curing bank conflicts by the order of a row, with no padding."""

import numpy as np

from simt.course.authoring import Case, Code, Limit, Output, Puzzle, Text, constant, shared_bytes
from simt.course.chapters.ch14_hopper.common import ON_TENSOR_CORES, example_factors, factors

ROWS, CHUNKS = constant(__file__, "ROWS"), constant(__file__, "CHUNKS")


def spec(a, w):
    return a.astype(np.float32) @ w.T


def case(a, w):
    return Case(grid=(len(w) // 16, len(a) // ROWS), block=ROWS * CHUNKS, out=Output((len(a), len(w))), a=a, w=w)


def cases(rng):
    for shape in ((16, 16, 64), (32, 48, 96)):
        yield case(**factors(rng, *shape))


PUZZLE = Puzzle(
    title="Swizzling",
    lesson="""
    When several warps need the same tile, it goes through shared memory, and one instruction, **`ldmatrix`**, deals it
    out to a warp in the layout of the last puzzle. It moves **chunks** of 16 bytes, which are 8 halves of a row. Each
    lane gives it the address of one chunk, so the chunks may be kept in any order.

    A chunk covers 4 of the 32 banks. So the banks have 8 places for a chunk, and chunk number `i` of shared memory is
    in place `i % 8`. Chunks are served 8 lanes at a time, with a bank conflict unless all 8 are in different places:

    - To fill a tile, 8 neighbouring threads store 8 chunks that follow one another, *along* the rows.
    - `ldmatrix` reads the same chunk of rows 0 to 7, or of rows 8 to 15: *down* a column.

    If a row has 8 chunks, a whole column is in one place. Padding would cure that, as in puzzle 3.5, but a chunk must
    stay aligned, so it takes 16 bytes a row of the memory that you want for more buffers. A **swizzle** takes none. It
    keeps each row's chunks in a different order: chunk `c` of row `r` goes to position `c ^ (r % 8)` of its row. XOR
    with a fixed number only swaps positions, so every chunk still has one of its own.
    """,
    task="""
    This kernel is right, but its `ldmatrix` has bank conflicts. Change `position`, and nothing else, so that neither
    the stores nor `ldmatrix` have any. Here a row has only 4 chunks, so the swizzle above will not do as it stands.
    """,
    stub={},
    spec=spec,
    example=case(**example_factors(16, 8 * CHUNKS)),
    cases=cases,
    limits=[
        Limit(
            "total.bank_conflicts", at_most=0, why="Put the 8 chunks that are served together in 8 different places."
        ),
        shared_bytes(16 * ROWS * CHUNKS, "There is no room for padding."),
        Limit("total.shared_stores", at_least=lambda blocks, a: 2 * blocks * a.shape[1], why="Keep `a` in the tile."),
        ON_TENSOR_CORES,
    ],
    hints=[
        "Write down the places, `position(row, 0) % 8`, for rows 0 to 7. Which rows collide, and which never can?",
        "Two rows fill the 8 places. Rows 0, 2, 4 and 6 share four of them, and need four different orders.",
        "XOR `chunk` with a number from 0 to 3 that changes with every *second* row.",
    ],
    experiments=[
        Text("The table shows which line has the conflicts. Try `chunk ^ (row % 4)` too: why does it cure only some?"),
        Code('course.costs("swizzling")'),
    ],
)
