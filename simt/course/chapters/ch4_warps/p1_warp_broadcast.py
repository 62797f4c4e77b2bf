"""One lane's value for the whole warp."""

import numpy as np

from simt.course.authoring import Case, Limit, Output, Puzzle, fractions
from simt.course.chapters.ch4_warps.common import DIGITS, IN_REGISTERS, LAUNCHES


def spec(a, source):
    warps = a.reshape(-1, 32)
    return (warps - warps[:, [source]]).ravel()


def cases(rng):
    for (grid, block, size), source in zip(LAUNCHES, (0, 31, *rng.integers(1, 31, 2).tolist()), strict=True):
        yield Case(grid=grid, block=block, out=Output(size), a=fractions(rng, size), source=source)


PUZZLE = Puzzle(
    title="Broadcast",
    lesson="""
    A thread's variables live in registers, and a **shuffle** reads a register of another lane:

    `theirs = cuda.shfl_sync(ALL_LANES, mine, source)`

    Every lane offers its `mine`, and gets back the one that lane `source` offered. Sending and receiving are the same
    call, so the source lane has to make it too.

    The first argument is a **mask**, with bit k set if lane k takes part. `ALL_LANES` is `0xFFFFFFFF`, which names all
    32. The call waits until they have all arrived, so it needs no barrier, and it must not stand in an `if` that only
    some of them enter.
    """,
    picture="""
    lane       0   1   2   3  ...  31
    mine       3   1   4   1  ...   5
                       |                  source = 2
               +---+---+---+--------+
               v   v   v   v        v
    theirs     4   4   4   4  ...   4
    """,
    cuda_c={"cuda.shfl_sync(mask, value, lane)": "__shfl_sync(mask, value, lane)", "cuda.laneid": "threadIdx.x % 32"},
    task="Store in `out[i]` the thread's own value, less the value that lane `source` of the same warp holds.",
    stub={"relative_to_lane": "i = cuda.grid(1)\nvalue = a[i]\n# Your code here."},
    spec=spec,
    example=Case(grid=1, block=32, out=Output(32), a=DIGITS.astype(np.float32), source=2),
    cases=cases,
    limits=[*IN_REGISTERS, Limit("busiest.shuffles", at_most=4, why="Ask the source lane itself: one is enough.")],
    hints=[
        "The value that you need is already in a variable of another lane. Which variable, and which lane?",
        "No `if` is needed. Every lane calls `cuda.shfl_sync(ALL_LANES, value, source)` and subtracts the result.",
    ],
)
