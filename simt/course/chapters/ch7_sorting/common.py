"""The rows, spec and limits that this chapter's puzzles share."""

import numpy as np

from simt.course.authoring import Case, Limit, Output, whole


def spec(a):
    return np.sort(a, axis=1), np.argsort(a, axis=1, kind="stable")  # Equal keys stay in their first order.


def tied_keys(rng, shape, spread):
    """Whole numbers from -spread to spread, and a few infinities of each sign."""
    keys = whole(rng, shape, -spread, spread)
    keys.flat[rng.integers(keys.size, size=6)] = [np.inf, -np.inf] * 3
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
