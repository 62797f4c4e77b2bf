"""What several of this chapter's puzzles share."""

from simt.course.authoring import Limit

OWN_CELLS = Limit(
    "busiest.global_loads", at_most=8, why="A thread reads only a few cells. The scan tells it about all the others."
)
SCAN_IN_STEPS = Limit(
    "busiest.shared_loads",
    at_most=lambda block, tile=0: 6 * (tile or block).bit_length() + 8,  # A driver's cases give `tile` instead.
    why="Scan in steps that double. No thread goes through its block's values one by one.",
)
