"""A reduction in five shuffles."""

import numpy as np

from simt.course.authoring import Case, Code, Limit, Output, Puzzle, Text, fractions, whole_masks
from simt.course.chapters.ch4_warps.common import DIGITS, IN_REGISTERS, LAUNCHES


def spec(a):
    return a.reshape(-1, 32).sum(axis=1)


def cases(rng):
    for grid, block, size in LAUNCHES:
        yield Case(grid=grid, block=block, out=Output(size // 32), a=fractions(rng, size))


PUZZLE = Puzzle(
    title="A warp's sum",
    lesson="""
    Combining many values into one is called a **reduction**. To add 32 values, fold the warp in half: every lane adds
    the value 16 lanes above it. The first 16 lanes now hold the whole sum between them. Fold again at a distance of 8,
    then 4, 2 and 1, and lane 0 holds it alone.

    This is the tree that a block climbs in shared memory, less the memory and the barriers. The upper lanes go on
    shuffling and adding after they have stopped mattering. That is harmless, and their results are meaningless. Do not
    let them leave early, since `ALL_LANES` names them.
    """,
    picture="""
    lane            0   1   2   3   4   5   6   7      a warp of 8, to keep it short
    value           3   1   4   1   5   9   2   6
    + down by 4     8  10   6   7   .   .   .   .
    + down by 2    14  17   .   .   .   .   .   .      .: never used again
    + down by 1    31   .   .   .   .   .   .   .
    """,
    task="Store in `out[w]` the sum of the 32 cells that belong to warp `w` of the grid.",
    stub={"sum_each_warp": "i = cuda.grid(1)\ntotal = a[i]\n# Your code here."},
    spec=spec,
    example=Case(grid=1, block=32, out=Output(1), a=DIGITS.astype(np.float32)),
    cases=cases,
    limits=[
        *IN_REGISTERS,
        whole_masks("A mask is a promise that each of its lanes will make the call."),
        Limit("busiest.shuffles", at_most=8, why="Halve the distance each time: five are enough."),
    ],
    hints=[
        "`for distance in (16, 8, 4, 2, 1):` works in a kernel. Shuffle the running total, not the first value.",
        "Add `cuda.shfl_down_sync(ALL_LANES, total, distance)` to `total`. At the end lane 0 writes `out[i // 32]`.",
    ],
    experiments=[
        Text("Step through your kernel, and watch `total` in lane 0 and in lane 31."),
        Code('course.show("warp_sum")'),
    ],
)
