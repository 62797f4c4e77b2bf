"""Input too large for shared memory passes through it a tile at a time."""

import numpy as np

from simt.course.authoring import (
    ONE_STORE_EACH,
    Case,
    Limit,
    Output,
    Puzzle,
    constant,
    ending_in_infinity,
    fractions,
    halves,
    shared_bytes,
)

TILE = constant(__file__, "TILE")


def spec(a, b):
    return a @ b


def case(a, b):
    rows, columns = a.shape[0], b.shape[1]
    grid = ((columns + TILE - 1) // TILE, (rows + TILE - 1) // TILE)
    return Case(grid=grid, block=(TILE, TILE), out=Output((rows, columns)), a=a, b=b)


def cases(rng):
    for rows, inner, columns in ((9, 1, 2), (1, 131, 1), (8, 16, 8), (17, 9, 10), (12, rng.integers(25, 32), 20)):
        yield case(fractions(rng, (rows, inner), -19, 19), halves(rng, (inner, columns), -9, 9))
    yield case(halves(rng, (5, 9), -9, 9), fractions(rng, (9, 5)))
    yield case(ending_in_infinity(rng, (3, 9)), ending_in_infinity(rng, (9, 3)))


PUZZLE = Puzzle(
    title="Tiled matrix product",
    lesson="""
    In a matrix product, `out[row, column]` is the dot product of a whole row of `a` and a whole column of `b`. An 8 by
    8 block of results takes 8 rows and 8 columns, and uses each of their cells 8 times. That is reuse worth having, but
    rows can be far too long for shared memory.

    So pass them through it **in stages**. In each stage the block fetches one square of `a` and one of `b`, a cell of
    each per thread, and every thread adds 8 terms to its total. Then the same two tiles are filled with the next
    squares. The totals stay in the threads' own variables from stage to stage.
    """,
    picture="""
            a                    b                 out
    +----+----+----+       +----+----+        +----+----+
    |    |    |    |       |    | B0 |        |    |    |
    +----+----+----+   @   +----+----+   =    +----+----+
    | A0 | A1 | A2 |       |    | B1 |        |    | ** |     ** = A0 @ B0 + A1 @ B1 + A2 @ B2
    +----+----+----+       +----+----+        +----+----+          one block, three stages
                           |    | B2 |
                           +----+----+
    """,
    task="""
    Store the matrix product of `a` and `b` in `out`. Blocks are `TILE` by `TILE` threads, with `x` along a row of `out`
    and `y` down its rows. None of the three sizes need be a multiple of `TILE`.
    """,
    stub={"matmul": ""},
    spec=spec,
    example=case(np.float32([[1, 2, 3], [4, 5, 6]]), np.float32([[1, 0], [0, 1], [10, 10]])),
    cases=cases,
    limits=[
        Limit(
            "busiest.global_loads",
            at_most=lambda a: 4 * ((a.shape[1] + TILE - 1) // TILE),
            why="That is 4 for each stage, where 2 are enough: one cell of `a` and one of `b`.",
        ),
        shared_bytes(4096, "Rows can be of any length, so fill the same small tiles again at each stage."),
        ONE_STORE_EACH,
    ],
    hints=[
        "`column, row = cuda.grid(2)`, and the stages are `for start in range(0, a.shape[1], TILE):`.",
        "Thread `(tx, ty)` puts `a[row, start + tx]` and `b[start + ty, column]` in cell `[ty, tx]` of the two tiles, "
        "or 0 where there is no such cell. A thread outside `out` still fetches for the others.",
        "A stage is: fill, barrier, add `a_tile[ty, k] * b_tile[k, tx]` for each `k`, barrier. The scan showed why "
        "there are two.",
    ],
)
