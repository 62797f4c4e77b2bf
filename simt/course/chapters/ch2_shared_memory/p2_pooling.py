"""One fetch serves several threads; guards go round the work, not the barrier."""

import numpy as np

from simt.course.authoring import ONE_STORE_EACH, Case, Output, Puzzle, constant, fractions, lowest_rows
from simt.course.chapters.ch2_shared_memory.rules import ONE_LOAD_EACH

MAX_THREADS = constant(__file__, "MAX_THREADS")


def spec(a, window):
    out = np.empty_like(a)
    for c in range(a.shape[1]):
        out[:, c] = a[:, max(0, c - window + 1) : c + 1].max(axis=1)
    return out


def cases(rng):
    for rows, columns, block, window in ((17, 1, 32, 2), (4, 5, 32, 9), (2, 33, 64, 1), (3, 100, 128, 40)):
        a = fractions(rng, (rows, columns))
        yield Case(grid=rows, block=block, out=Output(a.shape), a=a, window=window)
    a = fractions(rng, (2, MAX_THREADS), -9, -1)
    yield Case(grid=2, block=MAX_THREADS, label="all negative", out=Output(a.shape), a=a, window=4)
    a = lowest_rows(rng, 12)
    yield Case(grid=3, block=32, label="-inf and the lowest float32", out=Output(a.shape), a=a, window=3)


PUZZLE = Puzzle(
    title="Pooling",
    lesson="""
    **Pooling** takes the largest of a few adjacent cells, called a **window**. When each result looks at a window of 3
    cells, each cell is wanted by 3 threads. Rather than fetch it from global memory 3 times, let one thread put it in a
    tile for them all. This **reuse** is what shared memory is mostly for.

    Now that there are spare threads again, guards and barriers meet. A barrier is for the whole block, so keep it
    outside every `if` that only some threads enter. Guard the load, let everyone wait, then guard the work.

    Mind the left edge too. As in Python, `tile[-1]` is not an error but the tile's last cell, which is not what you
    want.
    """,
    picture="""
    threadIdx.x    0   1   2   3   4   5   6   7
    tile           5   1   2   0   7   3   ?   ?      ?: never written
                      [1   2   0]                     thread 3's window
                  [5   1]                             thread 1's window, cut short by the edge
    out            5   5   5   2   7   7
    """,
    task="""
    Store in `out[row, c]` the largest of the `window` cells of that row of `a` that end at column `c`. Near the left
    edge, take those that exist. There is a block for each row, with at least one thread for each column and at most
    `MAX_THREADS`. A cell may be `-np.inf`, minus infinity. `max(x, y)` works in a kernel.
    """,
    stub={"pool": ""},
    spec=spec,
    example=Case(grid=1, block=8, out=Output((1, 6)), a=np.float32([[5, 1, 2, 0, 7, 3]]), window=3),
    cases=cases,
    limits=[ONE_LOAD_EACH, ONE_STORE_EACH],
    hints=[
        "The kernel has three parts: `if t < a.shape[1]:` load; the barrier; `if t < a.shape[1]:` pool and store.",
        "A row may be all negative, so do not start the maximum at 0. Start it at the thread's own cell.",
        "The cells before your own are `range(max(0, t - window + 1), t)`.",
    ],
)
