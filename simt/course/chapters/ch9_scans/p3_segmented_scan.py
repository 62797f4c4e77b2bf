"""Many scans of different lengths, as one."""

import numpy as np

from simt.course.authoring import Case, Limit, Output, Puzzle, fractions
from simt.course.chapters.ch9_scans.common import SCAN_IN_STEPS


def spec(heads, a):
    out = a.copy()
    for i in range(1, a.shape[1]):
        out[:, i] += np.where(heads[:, i], 0, out[:, i - 1])
    return out


def case(heads, a, label=""):
    return Case(grid=len(a), block=a.shape[1], out=Output(a.shape), heads=np.int32(heads), a=a, label=label)


def cases(rng):
    yield case([[1]], fractions(rng, (1, 1)))
    spoilt = fractions(rng, (2, 9), 1, 9)
    spoilt[:, 2] = 2.0**100, np.inf
    yield case([np.arange(9) % 3 == 0] * 2, spoilt, "a huge cell in the first segment")
    yield case([np.zeros(70), np.ones(70)], fractions(rng, (2, 70), 1, 99), "no heads, and all heads")
    heads = rng.random((3, 128)) < 0.1
    heads[0] = np.isin(np.arange(128), (0, 31, 32, 100))
    yield case(heads, fractions(rng, (3, 128)))


PUZZLE = Puzzle(
    title="Segments",
    lesson="""
    Suppose that an array holds many lists, end to end: the purchases of each customer, say. A thread for each list
    would leave one thread with the longest. A **segmented scan** does them all at once, with a thread for each cell. A
    **head** flag marks each cell that starts a list, and the running sum starts afresh there.

    The steps are those of puzzle 2.6, but each thread carries a pair: its sum, and whether the cells that it has
    covered so far include a head. If they do, it is **closed**: its sum is complete. If not, it adds the sum of the
    thread `distance` cells to the left. It now covers that thread's cells too, so it becomes closed if that thread was.

    A plain scan less the sum before the segment will not do for floats. After one huge cell, rounding would lose the
    small ones of every later segment.
    """,
    picture="""
    heads   1 0 0 | 1 0  0  0 | 1
    a       3 1 4 | 1 5  9  2 | 6
    out     3 4 8 | 1 6 15 17 | 6
    """,
    task="""
    Each block has one row, and a thread for each of its cells: any number up to `MAX_THREADS`. Store in `out[row, t]`
    the sum of `a[row]` from the last head at or before `t`, up to and **including** `t`. `heads` holds 1 or 0. A row's
    first cell starts a segment whatever its flag says.
    """,
    stub={
        "scan_segments": """
        sums = cuda.shared.array(MAX_THREADS, np.float32)
        closed = cuda.shared.array(MAX_THREADS, np.int32)
        row, t = cuda.blockIdx.x, cuda.threadIdx.x
        # Your code here.
        """
    },
    spec=spec,
    example=case([[1, 0, 0, 1, 0, 0, 0, 1]], np.float32([[3, 1, 4, 1, 5, 9, 2, 6]])),
    cases=cases,
    limits=[Limit("busiest.global_loads", at_most=4, why="Each thread fetches its own value and flag."), SCAN_IN_STEPS],
    hints=[
        "Keep `total` and `is_closed` in variables. In each step, put them in `sums` and `closed`, wait, read, and "
        "wait again.",
        "Read from `t - distance` only if there is such a thread and you are not yet closed.",
        "Then take both: `total += sums[t - distance]` and `is_closed = closed[t - distance]`.",
    ],
)
