"""With NaN above every number and level with itself, any two candidates are ranked again, as the tie-break first made
them. So the order of the comparisons still does not matter, and the kernel needs no change.
"""

import math

import numpy as np

from simt import cuda

ALL_LANES = 0xFFFFFFFF
NOBODY = (np.float32(-np.inf), 2**31 - 1)  # Loses to every real candidate.


@cuda.jit(device=True)
def better(ours, theirs):
    """The (value, index) with the larger value or, on a tie, with the lower index."""
    value, index = ours
    rival, rival_index = theirs
    ahead = rival > value or (math.isnan(rival) and not math.isnan(value))
    level = rival == value or (math.isnan(rival) and math.isnan(value))
    if ahead or (level and rival_index < index):
        return theirs
    return ours


@cuda.jit(device=True)
def best_of_share(cells, first, step):
    """The best of cells[first], cells[first + step] and so on, or NOBODY if there are none."""
    best = NOBODY
    for i in range(first, cells.size, step):
        best = better(best, (cells[i], i))
    return best


@cuda.jit(device=True)
def best_of_warp(best):
    """Returns to lane 0 the best of the 32 lanes' candidates. All 32 must call it."""
    for distance in (16, 8, 4, 2, 1):
        value = cuda.shfl_down_sync(ALL_LANES, best[0], distance)
        index = cuda.shfl_down_sync(ALL_LANES, best[1], distance)
        best = better(best, (value, index))
    return best


@cuda.jit
def argmax_with_nan(values, indices, a):
    for row in range(cuda.grid(1) // 32, a.shape[0], cuda.gridsize(1) // 32):
        best = best_of_warp(best_of_share(a[row], cuda.laneid, 32))
        if cuda.laneid == 0:
            values[row], indices[row] = best
