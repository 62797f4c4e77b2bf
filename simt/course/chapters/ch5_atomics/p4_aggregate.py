"""One atomic for a whole warp."""

import numpy as np

from simt.course.authoring import NO_GRID_SYNC, NO_SHARED_MEMORY, Limit, Puzzle, whole_masks
from simt.course.chapters.ch5_atomics.common import EVEN_SHARES, filter_case, filter_cases, in_any_order
from simt.course.chapters.ch5_atomics.p3_tickets import spec

PUZZLE = Puzzle(
    title="Warp aggregation",
    lesson="""
    In the last puzzle every kept value queued at one counter. A warp can send one lane to the queue for all of them:

    1. A ballot tells every lane which lanes want a ticket.
    2. One lane adds their *number* to the counter. What it gets back is the start of a run of tickets.
    3. A shuffle tells the others that start, and each adds its **rank**: how many lanes below it voted yes.

    This is **warp aggregation**: up to 32 atomics become one. You met the parts in chapter 4: `cuda.ballot_sync`,
    `cuda.popc`, `cuda.lanemask_lt` and `cuda.shfl_sync`.
    """,
    picture="""
    value     3  -1   4   0  -5   9   2  -6
    vote      1   0   1   0   0   1   1   0      lane 0 adds 4 to count, which held 20
    rank      0       1           2   3
    place    20      21          22  23
    """,
    task="""
    The same filter, with at most one atomic for each warp. Blocks are whole warps, but `a` may end in the middle of
    one, or before it. A lane without a cell has nothing to keep, yet must still make every call whose mask names it.
    """,
    stub={"collect_by_warps": ""},
    spec=spec,
    example=filter_case(1, 32, np.int32([3, -1, 4, 0, -5, 9, 2, -6])),
    cases=filter_cases,
    normalise=in_any_order,
    limits=[
        Limit("total.global_atomics", at_most=lambda threads: threads // 32, why="One for each warp."),
        whole_masks("A lane without a cell stays, and votes no."),
        NO_SHARED_MEMORY,
        EVEN_SHARES,
        NO_GRID_SYNC,
    ],
    hints=[
        "`value = a[i] if i < a.size else 0` lets every lane go on to the vote.",
        "Set `start = 0` in all lanes. Lane 0 replaces it by `cuda.atomic.add(count, 0, cuda.popc(votes))`.",
        "All lanes then call `start = cuda.shfl_sync(ALL_LANES, start, 0)`.",
        "A kept value goes to `start + cuda.popc(votes & cuda.lanemask_lt())`.",
    ],
)
