"""A block for each row, which uses its shared memory again for the next."""

import numpy as np

from simt.course.authoring import NO_ATOMICS, Puzzle, peak_in_each, shared_bytes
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
    for rows, length, grid, block in (
        (2, 40, 3, 32),
        (3, 130, 1, 96),
        (7, 513, 1, 512),
        (7, rng.integers(900, 1100), 3, 256),
    ):
        yield rows_case(grid, block, awkward_rows(rng, rows, length))
    yield rows_case(1, 64, extreme_rows(rng, 70), EXTREMES)
    yield rows_case(17, 512, peak_in_each(rng, 513, 32), "a peak in each warp")


PUZZLE = Puzzle(
    title="A block for each row",
    lesson="""
    The longest rows get a whole block, of up to 16 warps. Their 16 posts fit in one warp, so the second stage can be
    `best_of_warp` again: in warp 0, lane k picks up the post of warp k, or `NOBODY` if there is no such warp.

    What is new is that a block goes on to another row, and **uses the same shared cells again**. The other warps have
    nothing to do in the second stage, so they run ahead. One of them can post its winner for the next row while warp 0
    is still picking up the posts for this one. MindSpore's block kernel had such a race. It hides well, since reading a
    row usually takes longer than picking up a post.
    """,
    picture="""
    warp 0    reads row 0   posts  |  . . . . . . . . . . . . picks up the posts
    warp 1    reads row 0   posts  |  reads row 2   posts again: too soon!
                                barrier
    """,
    task="""
    The same result, with a block for each row. A block is from 1 to `MAX_WARPS` whole warps. There may be fewer blocks
    than rows, or more.
    """,
    stub={
        "argmax_by_blocks": """
        posted_values = cuda.shared.array(MAX_WARPS, np.float32)
        posted_indices = cuda.shared.array(MAX_WARPS, np.int32)
        # Your code here.
        """
    },
    spec=spec,
    example=rows_case(1, 64, np.float32([[3, 8, 4, 1, 8, 6], [-5, -3, -9, -3, -4, -2]])),
    cases=cases,
    limits=[
        shared_by(None, "All the threads of a block share the reading of a row, and the blocks share the rows."),
        A_FEW_CELLS_A_WARP,
        WIDE_POSTS,
        shared_bytes(768, "There can be any number of rows, so use the same cells again."),
        NO_ATOMICS,
    ],
    hints=[
        "`for row in range(cuda.blockIdx.x, a.shape[0], cuda.gridDim.x):` takes the whole block round together.",
        "All 32 lanes of warp 0 call `best_of_warp`, but only the first `cuda.blockDim.x // 32` have a post to read.",
        "The loop needs two barriers: one after the posts are written, and one after they are read.",
    ],
)
