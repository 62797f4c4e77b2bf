"""The whole network, in a warp's registers."""

import numpy as np

from simt.course.authoring import Case, Code, Limit, Output, Puzzle, Text
from simt.course.chapters.ch4_warps.common import DIGITS, IN_REGISTERS, LAUNCHES
from simt.course.chapters.ch7_sorting.common import tied_keys


def spec(a):
    return np.sort(a.reshape(-1, 32), axis=1).ravel()


def cases(rng):
    for grid, block, size in LAUNCHES:
        yield Case(grid=grid, block=block, out=Output(size), a=tied_keys(rng, size, size // 4))


PUZZLE = Puzzle(
    title="A warp sorts",
    lesson="""
    Any two keys are bitonic, so we can merge every two into a sorted **run** of 2. If every other run is sorted
    **backwards**, each two runs together rise and fall, and can be merged into a run of 4. Then 8, 16 and 32. That is
    the whole bitonic sort:

    - For each `run` of 2, 4, 8 and so on, take steps at each `distance` from `run // 2` down to 1.
    - Cell `i` is in a backwards run if `i & run` is not 0, counting `i` from the start of what is being sorted.
      In the last merge, no cell is.

    A warp can do it with one key in each lane. A lane's partner is `lane ^ distance`, so `cuda.shfl_xor_sync` shows
    each the other's key. Nothing is swapped: one keeps the `min` and the other the `max`. The left lane of the two is
    the one whose `lane & distance` is 0.
    """,
    picture="""
    keys                       5   1   3   8   9   7   2   6
    run 2, distance 1          1 < 5 | 8 > 3 | 7 < 9 | 6 > 2
    run 4, distances 2, 1      1 < 3 < 5 < 8 | 9 > 7 > 6 > 2
    run 8, distances 4, 2, 1   1 < 2 < 3 < 5 < 6 < 7 < 8 < 9
    """,
    task="Each warp sorts its own 32 cells of `a` into the same cells of `out`. There is one thread for each cell.",
    stub={"sort_each_warp": "i, lane = cuda.grid(1), cuda.laneid\nkey = a[i]\n# Your code here."},
    spec=spec,
    example=Case(grid=1, block=32, out=Output(32), a=DIGITS.astype(np.float32)),
    cases=cases,
    tolerance=0,
    limits=[*IN_REGISTERS, Limit("busiest.shuffles", at_most=20, why="The network for 32 keys has 15 steps.")],
    hints=[
        "Two nested loops. Each step starts with `other = cuda.shfl_xor_sync(ALL_LANES, key, distance)`.",
        "In a forwards run the left lane keeps the smaller key. In a backwards run the right lane does.",
        "Keep the `min` if `(lane & distance == 0) == (lane & run == 0)`, and otherwise the `max`.",
    ],
    experiments=[
        Text("Step through your kernel, and watch `key` form runs that rise and fall."),
        Code('course.show("warp_sort")'),
    ],
)
