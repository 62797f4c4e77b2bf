"""A barrier that only some threads of a block reach."""

import numpy as np

from simt.course.authoring import (
    NO_ATOMICS,
    ONE_STORE_EACH,
    Case,
    Code,
    Limit,
    Output,
    Puzzle,
    Text,
    constant,
    fractions,
    lowest_rows,
    peak_in_each,
)
from simt.course.chapters.ch2_shared_memory.rules import FEW_ROUNDS

MAX_THREADS = constant(__file__, "MAX_THREADS")


def spec(a):
    return a - a.max(axis=1, keepdims=True)


def cases(rng):
    for rows, columns, block in ((9, 1, 32), (2, 32, 32), (2, 33, 64), (3, int(rng.integers(70, 128)), MAX_THREADS)):
        yield Case(grid=rows, block=block, out=Output((rows, columns)), a=fractions(rng, (rows, columns)))
    yield Case(grid=2, block=64, label="all negative", out=Output((2, 50)), a=fractions(rng, (2, 50), -99, -1))
    yield Case(grid=2, block=8, label="the lowest float32", out=Output((2, 5)), a=lowest_rows(rng, 5)[:2])
    yield Case(grid=33, block=64, label="a peak in each column", out=Output((33, 33)), a=peak_in_each(rng, 33))


PUZZLE = Puzzle(
    title="Right for round widths",
    lesson="""
    This kernel subtracts from each row its largest cell, as the first step of a softmax does. It was tested on rows of
    32, 64 and 128, with a block of the same size. Then someone gave it rows of 50.

    Its author has taken care over the spare threads: they pad the tile, and they take part in the tree. So ask what
    else they do differently from the others. Where a kernel breaks the rules like this, a GPU may hang, give a wrong
    result, or seem to work.
    """,
    task="""
    `out` must be `a` less the maximum of each row. There is a block for each row. Its size is a power of two, from the
    length of the row up to `MAX_THREADS`. Mend the kernel.
    """,
    stub={
        "below_the_peak": """
        tile = cuda.shared.array(MAX_THREADS, np.float32)
        row, t = cuda.blockIdx.x, cuda.threadIdx.x
        mine = np.float32(-np.inf)
        if t < a.shape[1]:
            mine = a[row, t]
            tile[t] = mine
            cuda.syncthreads()
        else:
            tile[t] = mine
        stride = cuda.blockDim.x // 2
        while stride > 0:
            if t < stride:
                tile[t] = max(tile[t], tile[t + stride])
            cuda.syncthreads()
            stride //= 2
        if t < a.shape[1]:
            out[row, t] = mine - tile[0]
        """
    },
    spec=spec,
    example=Case(grid=1, block=4, out=Output((1, 4)), a=np.float32([[3, 1, 4, 1]])),
    cases=cases,
    limits=[
        Limit("busiest.global_loads", at_most=2, why="Find the maximum in the tile."),
        ONE_STORE_EACH,
        *FEW_ROUNDS,
        NO_ATOMICS,
    ],
    forbidden_advice=["skipped-barrier"],
    hints=[
        "List the barriers that thread 0 meets, in order. Then do the same for a spare thread.",
        "A second barrier in the `else` is no cure. All the threads of a block must meet at the *same* one.",
        "Move the first barrier below the whole `if` and `else`.",
    ],
    experiments=[
        Text("A block of 64 threads, on a row of 64 and on a row of 50:"),
        Code("""
        with course.experiment("guarded_barrier") as yours:
            for columns in (64, 50):
                a = np.arange(columns, dtype=np.float32).reshape(1, columns)
                try:
                    yours.below_the_peak[1, 64](np.zeros_like(a), a)
                    print(f"{columns} columns: no fault")
                except simt.KernelFault as fault:
                    print(f"{columns} columns: {fault.findings[0].summary}")
        """),
    ],
)
