"""Blocks that read each other's shared memory."""

import numpy as np

from simt.course.authoring import NO_GRID_SYNC, ONE_STORE_EACH, Case, Limit, Output, Puzzle, constant, fractions

BLOCKS, THREADS = constant(__file__, "BLOCKS"), constant(__file__, "THREADS")


def spec(a):
    return a / np.abs(a).max(axis=1, keepdims=True)


def case(a, label=""):
    return Case(grid=len(a) * BLOCKS, block=THREADS, out=Output(a.shape), a=a, label=label)


def with_peaks(rng, columns, places):
    """A row for each place, with its largest magnitude there: below 0 in every other row."""
    a = fractions(rng, (len(places), columns), -40, 40)
    a[range(len(places)), places] = fractions(rng, len(places), 50, 99) * (-1) ** np.arange(1, len(places) + 1)
    return a


def cases(rng):
    yield case(with_peaks(rng, THREADS + 1, [THREADS, 0]), "two blocks have cells")
    yield case(with_peaks(rng, 3 * THREADS + 9, [3 * THREADS + 8, 40]) / 128, "small values")
    places = THREADS * np.arange(BLOCKS) + rng.integers(0, THREADS, BLOCKS)
    yield case(with_peaks(rng, BLOCKS * THREADS, places), "a peak in each block")


PUZZLE = Puzzle(
    title="Clusters",
    lesson="""
    Until now, blocks could meet only in global memory, and at a barrier only if the whole grid fitted on the GPU.
    Hopper adds a level between the block and the grid. A **cluster** is up to 8 neighbouring blocks that the GPU
    promises to run at once, and they can read and write each other's shared memory. `__cluster_dims__(4, 1, 1)` before
    a kernel's name makes a cluster of blocks 0 to 3, another of blocks 4 to 7, and so on.

    | With `auto cluster = cg::this_cluster();` | Gives |
    |:--|:--|
    | `cluster.block_rank()` | This block's **rank**: its place in the cluster, from 0 |
    | `cluster.thread_rank()` | This thread's place among all the cluster's threads |
    | `cluster.sync()` | A barrier for all of those threads |
    | `cluster.map_shared_rank(&x, rank)` | A pointer to the shared variable `x` of the block with that rank |

    Every block has its own `x`, as always. `__syncthreads()` still orders only one block, so a value that crosses to
    another needs a `cluster.sync()` between its write and its read.

    There is a new way to go wrong, too. A block's shared memory exists only while that block runs. You may use a
    neighbour's only between two moments at which you know that it is running, and a `cluster.sync()` is such a moment.
    """,
    task="""
    Divide each cell of `a` by the largest magnitude (`fabsf`) in its row, which is never 0. That is the first step in
    turning a row into 8-bit numbers. A cluster takes one row, with a thread for each cell and perhaps many to spare.
    `block_max` is given. Pass the blocks' results to each other through their shared memory.
    """,
    stub={},
    spec=spec,
    example=case(np.float32([[3, -1, 4, -8, 2], [1, 5, -2, 0, 4]])),
    cases=cases,
    limits=[
        Limit("busiest.global_loads", at_most=2, why="A thread needs only its own cell from global memory."),
        ONE_STORE_EACH,
        Limit("total.global_stores", at_most=lambda a: a.size, why="Use global memory for the result alone."),
        NO_GRID_SYNC,
    ],
    hints=[
        "A thread with no cell must not leave: it brings 0 to `block_max`. Thread 0 puts the result in a shared float.",
        "After a `cluster.sync()`, each thread reads `*cluster.map_shared_rank(&block_peak, rank)` for every rank.",
        "A quick block could end while a slow one is still reading its peak. End with another `cluster.sync()`.",
    ],
)
