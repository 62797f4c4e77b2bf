"""A grid of blocks."""

import numpy as np

from simt.course.authoring import SHARED_WORK, Case, Code, Output, Puzzle, Text, fractions


def spec(a):
    return a[::-1]


def cases(rng):
    for size, block in ((33, 32), (96, 32), (rng.integers(130, 190), 64), (rng.integers(1100, 1270), 256)):
        yield Case(grid=int(size + block - 1) // block, block=block, out=Output(size), a=fractions(rng, size))


PUZZLE = Puzzle(
    title="Blocks",
    lesson="""
    A block holds at most 1,024 threads. For more, launch a **grid** of blocks: `reverse_copy[3, 4]` is three blocks of
    four threads. The GPU hands whole blocks to its processors, in any order, which is how one kernel keeps a small GPU
    busy, or a large one.

    `threadIdx.x` starts again from 0 in every block, so it no longer names a cell. A thread also knows which block it
    is in, `cuda.blockIdx.x`, and how many threads each block has, `cuda.blockDim.x`. Its place in the whole grid is
    the number of threads in the blocks before its own, plus its place in its own.

    To cover `n` cells the caller rounds up, to `(n + threads - 1) // threads` blocks. The last one may overhang.
    """,
    picture="""
    blockIdx.x   |       0       |       1       |       2       |     blockDim.x = 4
    threadIdx.x  | 0   1   2   3 | 0   1   2   3 | 0   1   2   3 |
    cell           0   1   2   3   4   5   6   7   8   9   x   x
    """,
    cuda_c={"cuda.blockIdx.x": "blockIdx.x", "cuda.blockDim.x": "blockDim.x"},
    task="Store `a` in `out` back to front. There is a thread for each cell, in blocks of several sizes.",
    stub={"reverse_copy": ""},
    spec=spec,
    example=Case(grid=3, block=4, out=Output(10), a=np.arange(10, dtype=np.float32)),
    cases=cases,
    limits=[SHARED_WORK],
    forbidden_advice=["same-value-store"],
    hints=[
        "In the picture, thread 1 of block 2 has cell 9. How do you get 9 from 1, 2 and 4?",
        "`i = cuda.blockIdx.x * cuda.blockDim.x + cuda.threadIdx.x`. The last block still needs its guard.",
    ],
    experiments=[
        Text("""
        What if a kernel forgets `blockIdx`? Every block then works on the same cells. Here is how the simulator
        reports that race. Most of the faults you meet later look like this: what happened, the two threads, and why.
        """),
        Code("""
        @cuda.jit
        def forgets_its_block(out):
            out[cuda.threadIdx.x] = cuda.blockIdx.x


        try:
            forgets_its_block[3, 4](np.zeros(12))
        except simt.KernelFault as fault:
            print(fault)
        """),
    ],
)
