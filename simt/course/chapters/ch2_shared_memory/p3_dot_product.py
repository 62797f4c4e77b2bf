"""A tree of additions, with a barrier between its levels."""

import numpy as np

from simt.course.authoring import (
    NO_ATOMICS,
    Case,
    Limit,
    Output,
    Puzzle,
    constant,
    ending_in_infinity,
    fractions,
    halves,
)
from simt.course.chapters.ch2_shared_memory.rules import FEW_ROUNDS

MAX_THREADS = constant(__file__, "MAX_THREADS")


def spec(a, b, block):
    starts = range(0, a.size, block)  # `block` is the number of threads in one.
    return np.array([a[i : i + block] @ b[i : i + block] for i in starts])


def cases(rng):
    for size, block in ((5, 2), (15, 32), (65, 32), (256, 128), (int(rng.integers(600, 760)), MAX_THREADS)):
        grid = (size + block - 1) // block
        yield Case(grid=grid, block=block, out=Output(grid), a=fractions(rng, size, -9, 9), b=halves(rng, size, -9, 9))
    a, b = ending_in_infinity(rng, 11), ending_in_infinity(rng, 11)
    yield Case(grid=2, block=8, label="an infinity at the edge", out=Output(2), a=a, b=b)


PUZZLE = Puzzle(
    title="Dot product",
    lesson="""
    A **dot product** multiplies two arrays cell by cell, and adds up the products. NumPy writes it `a @ b`. To add up a
    tile of 256 numbers, one thread could take 255 steps while the rest watch. A **tree** takes 8. In the first round,
    each thread of the lower half adds a cell of the upper half to its own. How far away that cell lies is the round's
    *stride*. The round leaves half as many numbers, and the same move works on those, until the sum is in cell 0.

    Each round reads what other threads wrote in the round before, so there is a barrier between rounds. It goes inside
    the loop but outside the `if`: threads with nothing left to add must still come to it.

    A barrier joins only one block, so each block ends with a sum of its own. The caller adds up those few.
    """,
    picture="""
    tile          3   1   4   1   5   9   2   0
    stride 4      8  10   6   1                     tile[t] += tile[t + 4]   for t < 4
    stride 2     14  11                             tile[t] += tile[t + 2]   for t < 2
    stride 1     25                                 tile[t] += tile[t + 1]   for t < 1
    """,
    task="""
    Thread `i` of the grid has the product `a[i] * b[i]`, if those cells exist. Store the sum of each block's products
    in `out[cuda.blockIdx.x]`. The number of threads in a block is a power of two, up to `MAX_THREADS`, and the last
    block may overhang.
    """,
    stub={"dot": ""},
    spec=spec,
    example=Case(
        grid=1, block=8, out=Output(1), a=np.float32([3, 1, 2, 1, 5, 3, 2]), b=np.float32([1, 1, 2, 1, 1, 3, 1])
    ),
    cases=cases,
    limits=[
        Limit("busiest.global_loads", at_most=2, why="Each thread fetches its own cells of `a` and `b`."),
        *FEW_ROUNDS,
        NO_ATOMICS,
    ],
    forbidden_advice=["skipped-barrier"],
    hints=[
        "The tree reads a cell for every thread of the block. What should a thread past the end put in its cell?",
        "Start with `stride = cuda.blockDim.x // 2`, and halve it `while stride > 0`.",
        "A round is a barrier, then `if t < stride: tile[t] += tile[t + stride]`. At the end, only thread 0 stores.",
    ],
)
