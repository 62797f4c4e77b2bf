"""Limits that several puzzles of this chapter share."""

import numpy as np

from simt.course.authoring import Limit

ONE_LOAD_EACH = Limit(
    "busiest.global_loads", at_most=1, why="Each thread fetches one cell, and finds the others in shared memory."
)
_FEW_LOADS = Limit(
    "busiest.shared_loads",
    at_most=lambda block: max(24, 4 * (block - 1).bit_length() + 4),
    why="Work in rounds, not cell by cell: the limit is 24 up to 32 threads, and 4 more for each doubling.",
)
FEW_ROUNDS = (
    _FEW_LOADS,
    Limit("total.barriers", at_most=lambda blocks: 36 * blocks, why="That is 36 a block: threads must not take turns."),
    Limit(
        "shuffles and syncwarps by the busiest thread",
        measure=lambda costs: costs.busiest.shuffles + costs.busiest.syncwarps,
        at_most=28,
        why="Within a warp too, work in rounds.",
        taught_in="4.9",
    ),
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
