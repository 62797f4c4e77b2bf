"""The launches and limits that this chapter's puzzles share."""

import numpy as np

from simt.course.authoring import NO_ATOMICS, NO_SHARED_MEMORY, Limit

# A grid, a block, and the number of threads that they make.
LAUNCHES = [(grid, block, grid * block) for grid, block in ((1, 32), (1, 64), (3, 32), (7, 160))]

DIGITS = np.int32([3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8, 9, 7, 9, 3, 2, 3, 8, 4, 6, 2, 6, 4, 3, 3, 8, 3, 2, 7, 9, 5])

FEW_VOTES = Limit(
    "votes and matches by the busiest thread",
    measure=lambda costs: costs.busiest.votes + costs.busiest.matches,
    at_most=6,
    why="Pass a value whole, not a bit at a time.",
    taught_in="4.8",
)
IN_REGISTERS = [
    Limit(
        "busiest.global_loads", at_most=1, why="Read your own cell once, into a variable. Ask the warp for the rest."
    ),
    NO_SHARED_MEMORY,
    NO_ATOMICS,
    FEW_VOTES,
]
