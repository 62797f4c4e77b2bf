"""Many threads add to one cell."""

import numpy as np

from simt.course.authoring import NO_GRID_SYNC, Case, Code, Output, Puzzle, Text, whole
from simt.course.chapters.ch5_atomics.common import EVEN_SHARES


def spec(counts, a):
    return np.bincount(a, minlength=counts.size)


def cases(rng):
    for size, bins, grid, block in (
        (1, 3, 1, 32),
        (33, 1, 1, 64),
        (140, 5, 1, 2),
        (200, 300, 2, 32),
        (rng.integers(900, 999), 17, 3, 96),
    ):
        yield Case(
            grid=grid, block=block, counts=Output(bins, np.int32, start=0), a=whole(rng, size, 0, bins - 1, np.int32)
        )


PUZZLE = Puzzle(
    title="A histogram",
    lesson="""
    A **histogram** counts how often each value occurs, in one cell, or **bin**, for each. But `counts[k] += 1` is three
    steps: read, add, write. If two threads both read before either writes, both write the same number, and one count is
    lost. A barrier cannot help, since the data decides which threads collide.

    `cuda.atomic.add(counts, k, 1)` does the three steps as one. Threads that hit the same cell take turns, in an order
    that you cannot know, and none is lost. Note that it takes the array and the index apart, not `counts[k]`.

    There are also `cuda.atomic.max`, `min`, `sub`, `and_`, `or_` and `xor`. They are safe only against other atomics:
    a plain read or write of the same cell is still a race.
    """,
    picture="""
              counts[k] += 1                       cuda.atomic.add(counts, k, 1)
    thread A  reads 5          writes 6            5 -> 6
    thread B          reads 5           writes 6           6 -> 7
    """,
    cuda_c={"cuda.atomic.add(array, i, value)": "atomicAdd(&array[i], value)"},
    task="""
    Count in `counts[k]` how many cells of `a` hold `k`. `counts` starts as zeros, and every value in `a` is an index of
    it. There may be fewer threads than cells, or more.
    """,
    stub={"count_values": ""},
    spec=spec,
    example=Case(grid=2, block=2, counts=Output(4, np.int32, start=0), a=np.int32([1, 3, 1, 0, 1, 3, 1])),
    cases=cases,
    limits=[EVEN_SHARES, NO_GRID_SYNC],
    hints=[
        "Walk over `a` with a grid-stride loop. Which bin does `a[i]` belong in?",
        "The loop's body is `cuda.atomic.add(counts, a[i], 1)`.",
    ],
    experiments=[
        Text("Here 64 threads each add 1 to a cell, with no atomic. `simt.witness` finds two orders that disagree."),
        Code("""
        @cuda.jit
        def careless_count(total):
            total[0] += 1


        simt.witness(careless_count[2, 32], np.zeros(1, np.int32))
        """),
    ],
)
