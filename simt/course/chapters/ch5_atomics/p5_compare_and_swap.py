"""An atomic that the hardware does not have."""

import numpy as np

from simt.course.authoring import NO_GRID_SYNC, Case, Limit, Output, Puzzle, constant, whole
from simt.course.chapters.ch5_atomics.common import NEVER_GIVES_UP

PRIME = constant(__file__, "PRIME")


def spec(products, groups, a):
    for group, factor in zip(groups, a, strict=True):
        products[group] = products[group] * factor % PRIME
    return products


def case(grid, block, count, groups, a, label=""):
    return Case(grid=grid, block=block, label=label, products=Output(count, np.int32, start=1), groups=groups, a=a)


def cases(rng):
    for size, count, grid, block in ((12, 1, 1, 32), (36, 12, 2, 33), (rng.integers(260, 300), 20, 3, 128)):
        yield case(
            grid, block, count, whole(rng, size, 0, count - 1, np.int32), whole(rng, size, 1, PRIME - 1, np.int32)
        )
    yield case(1, 160, 1, np.zeros(160, np.int32), np.full(160, 11, np.int32), "one cell, and equal factors")
    yield case(1, 32, 3, np.int32([0, 1, 2] * 3), np.int32([1, 5, PRIME - 1, 1, 0, PRIME - 1, 7, 3, 2]), "0 and 1")


PUZZLE = Puzzle(
    title="Compare and swap",
    lesson="""
    There is no atomic multiply, but you can build one, or any other, from **compare-and-swap**:

    `found = cuda.atomic.cas(array, i, expected, new)`

    In one step, it stores `new` *only if* the cell holds `expected`, and either way returns what the cell held. So
    guess what the cell holds, work out the new value, and try. If `found == expected`, you are done. If not, nothing
    was stored, and `found` is your next guess. Go on until it works: a loop that gives up fails, however many tries it
    allows.

    Any first guess will do, since a wrong one costs only a round. Even a plain read of the cell is safe here, though it
    may be out of date at once, because the swap checks it. A read that you act on with no swap is still a race.
    """,
    picture="""
    cell    thread A, times 3           thread B, times 5
      1     cas(1 -> 3) finds 1: done
      3                                 cas(1 -> 5)  finds 3: try again
      3                                 cas(3 -> 15) finds 3: done
     15
    """,
    cuda_c={"cuda.atomic.cas(array, i, expected, new)": "atomicCAS(&array[i], expected, new)"},
    task=f"""
    Write `atomic_multiply`, which replaces `array[i]` by `array[i] * factor % PRIME` even while other threads do the
    same. `PRIME` is {PRIME}. The kernel is given, and the products start as 1.
    """,
    stub={"atomic_multiply": ""},
    spec=spec,
    example=case(1, 4, 2, np.int32([0, 1, 0, 0]), np.int32([3, 7, 5, 100])),
    cases=cases,
    limits=[
        Limit(
            "busiest.global_loads",
            at_most=lambda groups: 4 * int(np.bincount(groups).max()) + 4,
            why="Each thread multiplies in only its own factor, as in the given kernel.",
        ),
        NEVER_GIVES_UP,
        NO_GRID_SYNC,
    ],
    hints=[
        "Start with `expected = array[i]`, and loop with `while True:` until a swap succeeds.",
        "Work out `expected * factor % PRIME` afresh in every round.",
        "If the call returns `expected`, return. Otherwise set `expected` to what it returned.",
    ],
)
