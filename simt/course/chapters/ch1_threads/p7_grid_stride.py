"""More cells than threads."""

import math

import numpy as np

from simt.course.authoring import Case, Code, Output, Puzzle, Text, array_writes, whole


def spec(a):
    return np.maximum(a, 0)


def cases(rng):
    for size, grid, block in ((20, 2, 32), (65, 2, 32), (130, 1, 1), (rng.integers(1400, 1500), 5, 50)):
        a = whole(rng, size, -(10**9), 10**9, np.int32)
        a[:3] = -1, 0, 1
        yield Case(grid=grid, block=block, out=Output(size, np.int32), a=a)


PUZZLE = Puzzle(
    title="Grid-stride loops",
    lesson="""
    A kernel need not have a thread for every cell. With fewer, the loop comes back: each thread starts at its place in
    the grid and jumps on by the number of threads in the grid, until it passes the end.

    This **grid-stride loop** is right for any launch, from one thread to millions, so the caller can choose the size
    that suits the GPU. Giving each thread a run of adjacent cells would be right too, but slower: with these jumps, or
    **strides**, neighbouring threads are always at neighbouring cells.

    Two shorthands save the arithmetic. `cuda.grid(1)` is the index that you worked out in the last puzzle, and
    `cuda.gridsize(1)` is the number of threads in the grid. The 1 is the number of axes.
    """,
    picture="""
    cell       0   1   2   3   4   5   6   7   8   9
    thread     0   1   2   3 | 0   1   2   3 | 0   1       2 blocks of 2 threads: a stride of 4
               first round     second round    third
    """,
    cuda_c={
        "cuda.grid(1)": "blockIdx.x * blockDim.x + threadIdx.x",
        "cuda.gridsize(1)": "gridDim.x * blockDim.x",
    },
    task="Copy `a` to `out`, with 0 in place of each negative number. There may be fewer threads than cells, or more.",
    stub={"relu": ""},
    spec=spec,
    example=Case(grid=2, block=2, out=Output(10, np.int32), a=np.int32([3, -1, 4, -1, -5, 9, 2, -6, 5, 3])),
    cases=cases,
    limits=[
        array_writes(
            at_most=lambda a, threads: 2 * math.ceil(a.size / threads),
            why="Deal the cells out evenly among all the threads of the grid.",
        )
    ],
    forbidden_advice=["same-value-store"],
    hints=[
        "`range(start, stop, step)` works in a kernel. What are the three for this thread?",
        "`for i in range(cuda.grid(1), a.size, cuda.gridsize(1)):`. Does it still need a guard?",
    ],
    experiments=[
        Text("""
        This is real GPU code. If this computer has an NVIDIA GPU, the next box runs your kernel on it and compares the
        result with the simulator's. If not, it says what is missing; nothing in the course depends on it.
        """),
        Code('course.crosscheck("grid_stride")'),
    ],
)
