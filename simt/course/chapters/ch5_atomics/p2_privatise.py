"""A histogram for each block."""

import numpy as np

from simt.course.authoring import NO_GRID_SYNC, Case, Limit, Output, Puzzle, constant, whole
from simt.course.chapters.ch5_atomics.common import EVEN_SHARES

MAX_BINS = constant(__file__, "MAX_BINS")


def spec(counts, a):
    return np.bincount(a, minlength=counts.size)


def cases(rng):
    for size, bins, grid, block in (
        (5, 9, 2, 32),
        (140, 5, 1, 2),
        (300, 1, 1, 64),
        (700, MAX_BINS, 2, 32),
        (1500, 37, 3, 128),
    ):
        yield Case(
            grid=grid, block=block, counts=Output(bins, np.int32, start=0), a=whole(rng, size, 0, bins - 1, np.int32)
        )


PUZZLE = Puzzle(
    title="Privatisation",
    lesson="""
    Atomics on one cell take turns. With a million values and a few bins, the whole grid queues at a few addresses.

    So give each block a **private** histogram in shared memory, where atomics work too. Only the block's own threads
    compete for it. At the end the block adds it to the real one, which costs one global atomic for each *bin* in place
    of one for each *value*.

    Shared memory does not start as zeros, so there are three phases: clear, count, add up. In each, a thread uses cells
    that other threads used in the phase before.
    """,
    picture="""
                 values        private bins
    block 0    1 3 1 1 0  ->   1  3  0  1  --+
                                             +-->  counts   1  6  0  3
    block 1    3 1 1 3 1  ->   0  3  0  2  --+
    """,
    task="""
    The same histogram, with each block counting in `private` first. `counts` starts as zeros and has at most `MAX_BINS`
    cells. A block may have fewer threads than there are bins, or more.
    """,
    stub={"count_privately": "private = cuda.shared.array(MAX_BINS, np.int32)\n# Your code here."},
    spec=spec,
    example=Case(grid=2, block=2, counts=Output(4, np.int32, start=0), a=np.int32([1, 3, 3, 1, 1, 1, 1, 3, 0, 1])),
    cases=cases,
    limits=[
        Limit(
            "total.global_atomics",
            at_most=lambda counts, blocks: counts.size * blocks,
            why="Each block adds to each bin of `counts` at most once.",
        ),
        Limit(
            "total.shared_atomics",
            at_most=lambda a, counts, blocks: a.size + 2 * counts.size * blocks,
            why="One atomic addition counts a value, with no need to try again.",
        ),
        Limit("total.barriers", at_most=lambda blocks: 8 * blocks, why="Count with atomics, not by taking turns."),
        EVEN_SHARES,
        NO_GRID_SYNC,
    ],
    hints=[
        "To share out the bins in a block: `for k in range(cuda.threadIdx.x, counts.size, cuda.blockDim.x):`.",
        "Three loops, with a `cuda.syncthreads()` between each and the next.",
        "Both additions are atomic: a block's threads share `private`, and all blocks share `counts`.",
    ],
)
