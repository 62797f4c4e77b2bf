"""What an atomic returns."""

import numpy as np

from simt.course.authoring import NO_GRID_SYNC, Puzzle
from simt.course.chapters.ch5_atomics.common import EVEN_SHARES, filter_case, filter_cases, in_any_order


def spec(a):
    kept = a[a > 0]
    out = np.ma.masked_all_like(a)  # A cell that is never set may hold anything.
    out[: kept.size] = kept  # In any order.
    return out, kept.size


PUZZLE = Puzzle(
    title="Tickets",
    lesson="""
    An atomic returns what the cell held **just before** its own change. So `cuda.atomic.add(count, 0, 1)` is a ticket
    machine: however many threads pull at once, each gets a different number, and no number is skipped.

    A ticket can be a place in an output whose length nobody knows beforehand. The price is the order. Which thread gets
    which ticket may change from one run to the next.
    """,
    picture="""
    a         3  -1   4   0  -5   9
    ticket    1       2           0        count: 0 -> 1 -> 2 -> 3
    out       9   3   4                    or any other order
    """,
    cuda_c={"old = cuda.atomic.add(array, i, 1)": "int old = atomicAdd(&array[i], 1);"},
    task="""
    Pack the values of `a` that are greater than 0 at the front of `out`, in any order. `count[0]` starts as 0 and must
    end as their number. There is a thread for each cell of `a`, and there may be some to spare.
    """,
    stub={"collect_positives": ""},
    spec=spec,
    example=filter_case(2, 4, np.int32([3, -1, 4, 0, -5, 9])),
    cases=filter_cases,
    normalise=in_any_order,
    limits=[EVEN_SHARES, NO_GRID_SYNC],
    hints=[
        "Only a thread that has a cell, and a value worth keeping, takes a ticket.",
        "Do not read `count[0]`: it may have moved on already. Use `place = cuda.atomic.add(count, 0, 1)`.",
    ],
)
