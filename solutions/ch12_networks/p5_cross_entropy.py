"""-log(exp(score - peak) / total) is log(total) + peak - score. The total is between 1 and the row's length, so its
logarithm is safe, however small the label's probability is.

A whole warp has the same label, so all its lanes come to `summarise` or none do.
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


IGNORED = -1


@cuda.jit
def loss_and_gradient(losses, gradient, scores, labels):
    row, lane, length = cuda.grid(1) // 32, cuda.laneid, scores.shape[1]
    if row >= scores.shape[0]:
        return
    label = labels[row]
    if label == IGNORED:
        for i in range(lane, length, 32):
            gradient[row, i] = 0
        if lane == 0:
            losses[row] = 0
        return

    peak, total = summarise(scores[row])
    for i in range(lane, length, 32):
        probability = math.exp(scores[row, i] - peak) / total
        gradient[row, i] = probability - np.float32(1) if i == label else probability
    if lane == 0:
        losses[row] = math.log(total) + (peak - scores[row, label])
