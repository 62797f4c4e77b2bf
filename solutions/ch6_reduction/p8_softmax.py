"""exp(x - peak) is exp(x) times a factor that is the same for the whole row, so the factor cancels in the division.
No term exceeds 1, so nothing overflows, and one term is 1, so the sum is never 0.

A lane with no cells offers -inf to the maximum and 0 to the sum, which change neither.
"""

import math

import numpy as np

from simt import cuda

ALL_LANES = 0xFFFFFFFF


@cuda.jit(device=True)
def warp_max(value):
    """Returns to every lane the largest of the 32 lanes' values. All 32 must call it."""
    for distance in (16, 8, 4, 2, 1):
        value = max(value, cuda.shfl_xor_sync(ALL_LANES, value, distance))
    return value


@cuda.jit(device=True)
def warp_sum(value):
    """Returns to every lane the sum of the 32 lanes' values. All 32 must call it."""
    for distance in (16, 8, 4, 2, 1):
        value += cuda.shfl_xor_sync(ALL_LANES, value, distance)
    return value


@cuda.jit
def softmax_rows(out, a):
    lane, length = cuda.laneid, a.shape[1]
    for row in range(cuda.grid(1) // 32, a.shape[0], cuda.gridsize(1) // 32):
        peak = np.float32(-np.inf)
        for i in range(lane, length, 32):
            peak = max(peak, a[row, i])
        peak = warp_max(peak)

        total = np.float32(0)
        for i in range(lane, length, 32):
            total += math.exp(a[row, i] - peak)
        total = warp_sum(total)

        for i in range(lane, length, 32):
            out[row, i] = math.exp(a[row, i] - peak) / total
