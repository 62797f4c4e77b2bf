"""Four warps for each row, and several such teams in a block."""

import numpy as np

from simt.course.authoring import NO_ATOMICS, Puzzle, peak_in_each
from simt.course.chapters.ch6_reduction.common import (
    A_FEW_CELLS_A_WARP,
    EXTREMES,
    WIDE_POSTS,
    awkward_rows,
    extreme_rows,
    rows_case,
    shared_by,
    spec,
)


def cases(rng):
    for rows, length, block in ((2, 97, 128), (3, 129, 512), (4, 384, 256), (13, rng.integers(260, 384), 512)):
        yield rows_case(-(-rows * 128 // block), block, awkward_rows(rng, rows, length))
    yield rows_case(2, 512, extreme_rows(rng, 600), EXTREMES)
    yield rows_case(5, 256, peak_in_each(rng, 257, 32), "a peak in each warp")


PUZZLE = Puzzle(
    title="Four warps for each row",
    lesson="""
    A team of four warps, 128 threads, reads a row four times as fast. But a shuffle cannot cross from one warp to
    another. So each warp finds its own winner, and its lane 0 **posts** that in shared memory. After a barrier, one
    thread of the team compares the four.

    A block of 512 threads holds four such teams, each with its own row and its own four cells. There is no barrier for
    a team, only `cuda.syncthreads()` for the block. In the last block some teams may have no row. They must skip the
    work, but not the barrier.
    """,
    picture="""
                  team 0: row 4       team 1: row 5       team 2: no row
    warp          0   1   2   3       4   5   6   7       8   9  10  11
                  v   v   v   v       v   v   v   v
    posted       [.   .   .   .]     [.   .   .   .]
                 ------------------- syncthreads -----------------------
                  thread 0 reads      thread 128 reads
    """,
    task="""
    The same result, with a team of `TEAM` threads for each row. A block is 1, 2 or 4 teams. There is a team for every
    row, and there may be some to spare, so you need no loop over the rows. `best_of_warp` is given.
    """,
    stub={
        "argmax_by_teams": """
        posted_values = cuda.shared.array(MAX_WARPS, np.float32)
        posted_indices = cuda.shared.array(MAX_WARPS, np.int32)
        # Your code here.
        """
    },
    spec=spec,
    example=rows_case(1, 512, np.float32([[3, 8, 4, 1, 8, 6], [-5, -3, -9, -3, -4, -2]])),
    cases=cases,
    limits=[
        shared_by(128, "All 128 threads of a team share the reading of its row."),
        A_FEW_CELLS_A_WARP,
        WIDE_POSTS,
        NO_ATOMICS,
    ],
    forbidden_advice=["skipped-barrier"],
    hints=[
        "The row is `cuda.grid(1) // TEAM`, and a thread is member `cuda.threadIdx.x % TEAM` of its team.",
        "Lane 0 of each warp posts in cell `cuda.threadIdx.x // 32`. Guard the work, but not the barrier.",
        "Member 0 is in its team's first warp, so the team's cells are its own warp's and the three after it.",
    ],
)
