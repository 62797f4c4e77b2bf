"""Shuffles by a distance, and the two ends of a warp."""

import numpy as np

from simt.course.authoring import NO_ATOMICS, NO_SHARED_MEMORY, Case, Limit, Output, Puzzle, whole
from simt.course.chapters.ch4_warps.common import DIGITS, FEW_VOTES, LAUNCHES


def spec(a):
    padded = np.pad(a, 1)  # A zero at each end.
    return padded[:-2] + a + padded[2:]


def cases(rng):
    for grid, block, size in LAUNCHES:
        yield Case(grid=grid, block=block, out=Output(size, np.int32), a=whole(rng, size, 1, 10**8, np.int32))


PUZZLE = Puzzle(
    title="Neighbours",
    lesson="""
    Two shuffles name the source by its distance. The name says which way the *values* move:

    - `cuda.shfl_up_sync(ALL_LANES, value, d)` moves them up, so lane k gets the value of lane k - d.
    - `cuda.shfl_down_sync(ALL_LANES, value, d)` moves them down, so lane k gets the value of lane k + d.

    Nothing wraps round, and nothing comes from the next warp. A lane whose source would lie outside 0 to 31 gets
    **its own value** back. It must still make the call, since another lane is reading from it. So shuffle first, in
    every lane, and mend the ends afterwards.
    """,
    picture="""
    lane          0   1   2   3  ...  30  31
    value         3   1   4   1  ...   9   5
    up by 1      (3)  3   1   4  ...   7   9
    down by 1     1   4   1   5  ...   5  (5)      ( ): its own value
    """,
    cuda_c={
        "cuda.shfl_up_sync(mask, value, d)": "__shfl_up_sync(mask, value, d)",
        "cuda.shfl_down_sync(mask, value, d)": "__shfl_down_sync(mask, value, d)",
    },
    task="""
    Store `a[i - 1] + a[i] + a[i + 1]` in `out[i]`, counting a cell beyond either end of `a` as 0. Lanes 0 and 31 each
    have a neighbour in another warp, and may read that one from `a`.
    """,
    stub={"sum_of_three": "i, lane = cuda.grid(1), cuda.laneid\nvalue = a[i]\n# Your code here."},
    spec=spec,
    example=Case(grid=1, block=32, out=Output(32, np.int32), a=DIGITS),
    cases=cases,
    limits=[
        Limit(
            "total.global_loads",
            at_most=lambda a: a.size + a.size // 8,
            why="Each lane reads its own cell once. Only the two ends of a warp read another.",
        ),
        Limit("busiest.global_loads", at_most=3, why="Keep a thread for each cell."),
        Limit("busiest.shuffles", at_most=4, why="One for each side is enough."),
        NO_SHARED_MEMORY,
        NO_ATOMICS,
        FEW_VOTES,
    ],
    hints=[
        "Get `left` and `right` by two shuffles, outside any `if`. In which lanes are they wrong?",
        "Lane 0 replaces `left` by `a[i - 1]`, or by 0 if `i` is 0. Lane 31 does the same for `right`.",
    ],
)
