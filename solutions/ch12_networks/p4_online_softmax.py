"""exp(x - peak) * exp(peak - higher) is exp(x - higher), so one factor brings a whole total to a new peak. No exponent
is ever positive, so nothing overflows.

Where both peaks are -inf, their difference would be NaN. Such parts have nothing to add, so their total is 0.
"""

import math

import numpy as np

from simt import cuda

ALL_LANES = 0xFFFFFFFF


@cuda.jit(device=True)
def combine(peak, total, other_peak, other_total):
    """Returns the peak and total of two parts of a row together. Either peak, or both, may be -inf."""
    higher = max(peak, other_peak)
    if higher == -np.inf:
        return higher, np.float32(0)
    return higher, total * math.exp(peak - higher) + other_total * math.exp(other_peak - higher)


@cuda.jit(device=True)
def summarise(cells):
    """Returns to every lane the peak of `cells`, and the total of exp(cell - peak). All 32 lanes must call it."""
    peak, total = np.float32(-np.inf), np.float32(0)
    for i in range(cuda.laneid, cells.size, 32):
        peak, total = combine(peak, total, cells[i], np.float32(1))
    for distance in (16, 8, 4, 2, 1):
        other_peak = cuda.shfl_xor_sync(ALL_LANES, peak, distance)
        other_total = cuda.shfl_xor_sync(ALL_LANES, total, distance)
        peak, total = combine(peak, total, other_peak, other_total)
    return peak, total


@cuda.jit
def softmax_in_two_passes(out, a):
    row = cuda.grid(1) // 32
    if row < a.shape[0]:
        peak, total = summarise(a[row])
        for i in range(cuda.laneid, a.shape[1], 32):
            out[row, i] = math.exp(a[row, i] - peak) / total
