"""More threads than cells."""

import numpy as np

from simt.course.authoring import SHARED_WORK, Case, Output, Puzzle, reals


def spec(a):
    return a[1:] - a[:-1]


def cases(rng):
    for size, block in ((9, 32), (33, 32), (34, 64), (rng.integers(70, 128), 128)):
        yield Case(grid=1, block=block, out=Output(size - 1), a=reals(rng, size, -9, 9))


PUZZLE = Puzzle(
    title="Guards",
    lesson="""
    A GPU runs threads 32 at a time, so launches use round numbers of threads. Data is seldom round. The threads left
    over run your code all the same, with an index past the end of the array.

    A GPU does not check indices. Such a thread reads or overwrites whatever lies next in memory, and often nothing
    seems wrong until much later. The simulator stops and names the thread.

    The cure is a **guard**: an `if` that lets only the threads with a cell go on. It must make *every* index in the
    body safe, the reads as well as the write.
    """,
    picture="""
    a              1   4   9   7   7
                   | / | / | / | /
    threadIdx.x    0   1   2   3   4   5   6   7
                   v   v   v   v   x   x   x   x      x: nothing to do
    out            3   5  -2   0
    """,
    task="""
    Store in `out[i]` how much larger `a[i + 1]` is than `a[i]`. `out` is one cell shorter than `a`, and there is a
    thread for each of its cells. There may be more threads than either array has cells.
    """,
    stub={"differences": ""},
    spec=spec,
    example=Case(grid=1, block=8, out=Output(4), a=np.float32([1, 4, 9, 7, 7])),
    cases=cases,
    limits=[SHARED_WORK],
    forbidden_advice=["same-value-store"],
    hints=[
        "Try it with no guard first, and read what the simulator says.",
        "In the picture, thread 4 has a cell of `a`. Should it do anything?",
        "`if i < out.size:` makes `out[i]`, `a[i]` and `a[i + 1]` all safe.",
    ],
)
