"""A barrier also keeps a cell from being overwritten too soon."""

import numpy as np

from simt.course.authoring import NO_ATOMICS, ONE_STORE_EACH, Case, Output, Puzzle, constant, fractions
from simt.course.chapters.ch2_shared_memory.rules import FEW_ROUNDS, ONE_LOAD_EACH

MAX_THREADS = constant(__file__, "MAX_THREADS")


def spec(a):
    return np.cumsum(a, axis=1)


def cases(rng):
    for shape in ((9, 1), (3, 5), (2, 33), (3, int(rng.integers(65, 128))), (2, MAX_THREADS)):
        yield Case(grid=shape[0], block=shape[1], out=Output(shape), a=fractions(rng, shape))


PUZZLE = Puzzle(
    title="Block scan",
    lesson="""
    A **scan** gives every running total of a row. It looks like work for one thread, but rounds do it too. First each
    cell adds the cell 1 to its left, and so holds the sum of 2. Then it adds the cell 2 to its left, and holds the sum
    of 4. The distance doubles until it spans the row.

    Unlike the tree, a round here reads the very cells that it writes. A fast thread could replace its value before a
    slow one has read the old one. So a barrier has a second use: besides *wait until it is written*, it can mean *wait
    until everyone has read it*.
    """,
    picture="""
    tile            3   1   4   1   5   9
    distance 1      3   4   5   5   6  14      each cell adds the one 1 to its left, in the line above
    distance 2      3   4   8   9  11  19      ... 2 to its left
    distance 4      3   4   8   9  14  23      ... 4 to its left
    """,
    task="""
    Store in `out[row, c]` the sum of that row of `a` up to and including column `c`. There is a block for each row,
    with exactly one thread for each column. Rows have any length up to `MAX_THREADS`, not only powers of two.
    """,
    stub={"running_totals": ""},
    spec=spec,
    example=Case(grid=1, block=6, out=Output((1, 6)), a=np.float32([[3, 1, 4, 1, 5, 9]])),
    cases=cases,
    limits=[ONE_LOAD_EACH, ONE_STORE_EACH, *FEW_ROUNDS, NO_ATOMICS],
    hints=[
        "Double `distance` from 1 `while distance < cuda.blockDim.x`. Threads with `t < distance` have nothing to add.",
        "`tile[t] += tile[t - distance]` reads and writes in one line, with no room for a barrier. Split it.",
        "Keep your total in a variable. A round is: store it in `tile[t]`, barrier, add `tile[t - distance]`, barrier.",
    ],
)
