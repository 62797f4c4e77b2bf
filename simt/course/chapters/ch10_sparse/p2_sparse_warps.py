"""A sparse matrix times a vector, with a warp for each row."""

import numpy as np

from simt.course.authoring import NO_ATOMICS, ONE_STORE_EACH, Limit, Puzzle, whole
from simt.course.chapters.ch10_sparse.common import sparse_case, sparse_example, spec


def cases(rng):
    yield sparse_case(rng, [0, 1, 31, 32, 33], 40, 3, 64, "rows of about a warp's length")
    yield sparse_case(rng, whole(rng, 7, 0, 70, int), 90, 2, 128)
    yield sparse_case(rng, [300, 290], 300, 1, 64, "long rows")


PUZZLE = Puzzle(
    title="A warp for each sparse row",
    lesson="""
    A thread for each row suits short rows. With long ones it has two faults. Neighbouring lanes read entries that are a
    whole row apart, so nothing is coalesced. And a warp runs until its longest row is done, while the other lanes idle.

    Give each row a **warp** instead. Its lanes take every 32nd entry, so each load covers 32 neighbours, and shuffles
    add up their totals. Now it is short rows that waste lanes: a row of 3 entries leaves 29 with nothing to do. Which
    kernel is better depends on the matrix.
    """,
    picture="""
    entry of the row    0  1  2 ... 31 | 32 33 34 ... 63 | 64 65
    lane                0  1  2 ... 31 |  0  1  2 ... 31 |  0  1
    """,
    task="""
    Store the matrix times `x` in `out`, with a warp for each row: the grid's first 32 threads have row 0, and so on.
    Blocks are whole warps, and there may be more warps than rows. `warp_sum` is given. All 32 lanes must call it, so
    call it after the loop.
    """,
    stub={"multiply_by_warps": ""},
    spec=spec,
    example=sparse_example(1, 128),
    cases=cases,
    limits=[
        ONE_STORE_EACH,
        Limit(
            "busiest.global_loads",
            at_most=lambda starts: 5 * -(-np.diff(starts).max() // 32) + 4,
            why="Share a row's entries evenly among its 32 lanes.",
        ),
        Limit(
            "total.sectors",
            at_most=lambda values, out: 3 * values.size // 2 + 16 * out.size if values.size > 32 else None,
            why="Neighbouring lanes must read neighbouring entries.",
        ),
        NO_ATOMICS,
    ],
    hints=[
        "The row is `cuda.grid(1) // 32`. A lane starts at `starts[row] + cuda.laneid`, and steps by 32.",
        "Call `warp_sum` after the loop, in all 32 lanes, even those that had no entry. Then one lane stores.",
    ],
)
