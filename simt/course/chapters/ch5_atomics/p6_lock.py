"""A lock, and the fences that make it one."""

import numpy as np

from simt.course.authoring import NO_GRID_SYNC, Case, Limit, Output, Puzzle, Scratch, whole
from simt.course.chapters.ch5_atomics.common import NEVER_GIVES_UP


def spec(prices, winners, lots, bids):
    for bidder, (lot, bid) in enumerate(zip(lots, bids, strict=True)):
        if bid > prices[lot]:
            prices[lot], winners[lot] = bid, bidder
    return prices, winners


def case(grid, block, count, lots, bids):
    prices, winners = Output(count, np.int32, start=0), Output(count, np.int32, start=-1)
    locks = Scratch(np.zeros(count, np.int32))
    return Case(grid=grid, block=block, prices=prices, winners=winners, locks=locks, lots=lots, bids=bids)


def cases(rng):
    for size, count, grid, block in ((8, 1, 1, 32), (36, 12, 2, 33), (rng.integers(140, 180), 70, 3, 64)):
        lots = rng.permutation(np.arange(size, dtype=np.int32) % count)
        yield case(grid, block, count, lots, whole(rng, size, 1, 6, np.int32))


def all_released(locks):
    return f"Lock {np.flatnonzero(locks)[0]} is still held at the end. It should be 0 again." if locks.any() else None


PUZZLE = Puzzle(
    title="A lock",
    lesson="""
    An atomic covers one cell. To change two together, take a **lock**: a cell that is 0 when free and 1 when held. To
    acquire it, repeat a compare-and-swap from 0 to 1 until yours is the one that finds 0, with no limit on the tries.
    To release it, put 0 back with `cuda.atomic.exch(array, i, 0)`, which is an atomic store.

    That is not yet enough. A GPU may let other threads see your accesses to *different* cells out of order. The next
    holder could see the lock free, and still read the data as it was before you wrote it.

    `cuda.threadfence()` is a **fence**: for the whole GPU, this thread's accesses before it come before its accesses
    after it. It waits for no other thread. A hand-over needs one on **each** side: the giver's keeps the data ahead of
    the release, and the taker's keeps its reads behind the acquire.
    """,
    picture="""
    thread A    writes the data -> fence -> lock = 0
                                               |
    thread B                          finds 0, sets 1 -> fence -> reads the data
    """,
    cuda_c={
        "cuda.atomic.exch(array, i, value)": "atomicExch(&array[i], value)",
        "cuda.threadfence()": "__threadfence()",
    },
    task="""
    In the given kernel, thread `i` bids `bids[i]` for lot `lots[i]`. The highest bid wins, or on a tie the lowest `i`.
    A lot's price and winner must change together, so each lot has a lock. Write `acquire` and `release`. Every lock
    starts as 0 and must end as 0.

    Lanes of one warp wait for each other here. That works on Volta and later GPUs, and can hang on older ones.
    """,
    stub={"acquire": "", "release": ""},
    spec=spec,
    example=case(4, 1, 2, np.int32([0, 1, 0, 0]), np.int32([3, 7, 5, 5])),
    cases=cases,
    judge=all_released,
    limits=[
        Limit(
            "locks in use",
            measure=lambda costs: costs.atomic_cells,
            at_least=lambda lots: np.unique(lots).size,
            why="Each lot has a lock of its own, so that bids for different lots do not wait for each other.",
        ),
        Limit(
            "locks that one thread touches",
            measure=lambda costs: costs.busiest_atomic_cells,
            at_most=1,
            why="A thread needs only the lock of its own lot.",
        ),
        NEVER_GIVES_UP,
        NO_GRID_SYNC,
    ],
    hints=[
        "`while cuda.atomic.cas(locks, k, 0, 1) != 0:` with a body of `pass` waits for the lock and takes it.",
        "Both fences stand on the inside, next to the data: last in `acquire`, and first in `release`.",
        "`locks[k] = 0` would race with the other threads' atomics. Use `cuda.atomic.exch`.",
    ],
)
