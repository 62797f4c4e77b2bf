"""Limits that several puzzles of this chapter share."""

import numpy as np

from simt.course.authoring import Limit

ONE_LOAD_EACH = Limit(
    "busiest.global_loads", at_most=1, why="Each thread fetches one cell, and finds the others in shared memory."
)
FEW_ROUNDS = Limit(
    "busiest.shared_loads",
    at_most=lambda block: max(24, 4 * (block - 1).bit_length() + 4),
    why="Work in rounds, not cell by cell: a block of 2**k threads may make 4k + 4 loads each, or 24 if more.",
)
FETCH_ONCE_A_BLOCK = (
    Limit(
        "total.global_loads",
        at_most=lambda threads: 4 * threads,
        why="That is 4 for each thread launched: whatever a block needs several times must come from shared memory.",
    ),
    Limit("busiest.global_loads", at_most=20, why="Share the fetching among the threads of the block."),
)


def cells_in_tiles(length, body, before, after):
    """Along one axis, how many cells all the blocks' tiles hold between them, leaving out those beyond the array."""
    starts = np.arange(0, length, body)
    return int((np.minimum(starts + body + after, length) - np.maximum(starts - before, 0)).sum())
