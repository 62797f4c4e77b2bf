"""Running totals in five shuffles."""

import numpy as np

from simt.course.authoring import Case, Limit, Output, Puzzle, whole
from simt.course.chapters.ch4_warps.common import DIGITS, IN_REGISTERS, LAUNCHES


def spec(a):
    return a.reshape(-1, 32).cumsum(axis=1).ravel()


def cases(rng):
    for grid, block, size in LAUNCHES:
        yield Case(grid=grid, block=block, out=Output(size, np.int32), a=whole(rng, size, -(10**7), 10**7, np.int32))


PUZZLE = Puzzle(
    title="A warp's scan",
    lesson="""
    A **scan** gives each lane the sum of all the values up to and including its own. It too takes five steps. Each lane
    adds the total of the lane 1 below it, and then covers 2 cells. It adds the total of the lane 2 below, and covers 4.

    Unlike in a reduction, every lane's result counts. So a lane with nobody that far below it must not add what it
    gets, which is its own total. It must still **make the call**, because a lane above is reading from it.
    """,
    picture="""
    lane          0   1   2   3   4   5   6   7
    value         3   1   4   1   5   9   2   6
    + up by 1    (3)  4   5   5   6  14  11   8
    + up by 2    (3) (4)  8   9  11  19  17  22      ( ): shuffles, but adds nothing
    + up by 4    (3) (4) (8) (9) 14  23  25  31
    """,
    task="Store in `out[i]` the sum of the cells of its warp from lane 0 up to `a[i]`. Each warp starts afresh.",
    stub={"scan_each_warp": "i, lane = cuda.grid(1), cuda.laneid\ntotal = a[i]\n# Your code here."},
    spec=spec,
    example=Case(grid=1, block=32, out=Output(32, np.int32), a=DIGITS),
    cases=cases,
    limits=[
        *IN_REGISTERS,
        Limit("busiest.shuffles", at_most=10, why="Double the distance each time: five are enough."),
    ],
    hints=[
        "The distances are 1, 2, 4, 8 and 16, and the values move up.",
        "Shuffle into a variable, outside the `if`. Then add it only `if lane >= distance:`.",
    ],
)
