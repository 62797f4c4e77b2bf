"""The rows, spec and limits that this chapter's puzzles share."""

import numpy as np

from simt.course.authoring import Case, Limit, Output, whole

HIGHEST = np.finfo(np.float32).max
AWKWARD_KEYS = np.float32([np.inf, -np.inf, HIGHEST, -HIGHEST, 1e-30, 0, 1, 1 + 2**-23] * 2)


def spec(a):
    # "Stable" means that equal keys stay in their first order.
    return np.sort(a, axis=1), np.argsort(a, axis=1, kind="stable")


def tied_keys(rng, shape, spread):
    """A small spread gives ties. Up to half the keys are extreme, or differ from another only in the last bit."""
    keys = whole(rng, shape, -spread, spread) / np.float32(3)
    awkward = AWKWARD_KEYS[: keys.size // 2]
    keys.flat[rng.choice(keys.size, awkward.size, replace=False)] = awkward
    return keys


def rows_case(a):
    """A block for each row, with a thread for every two cells of the row once it is padded to a power of two."""
    tile = max(2, 1 << (a.shape[1] - 1).bit_length())
    return Case(grid=len(a), block=tile // 2, out=Output(a.shape), order=Output(a.shape, np.int32), a=a)


def steps_to_sort(size):
    merges = size.bit_length() - 1
    return merges * (merges + 1) // 2


IN_SHARED_MEMORY = Limit(
    "busiest.global_loads", at_most=4, why="Each thread fetches its two keys, and the steps run in shared memory."
)
A_PAIR_A_STEP = Limit(
    "busiest.shared_loads",
    at_most=lambda block: 12 * steps_to_sort(2 * block) + 8,
    why="Each thread orders one pair at each step of the network.",
)
THROUGH_THE_NETWORK = Limit(
    "total.shared_stores",
    at_least=lambda out: 5 * out.size if out.shape[1] >= 64 else None,
    why="Sort by exchanging entries in the tile, not by counting the keys that are smaller.",
)
