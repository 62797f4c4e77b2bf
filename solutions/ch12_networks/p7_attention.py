"""The lanes share the keys while they make the weights, and share the columns while they use them. Until the barrier,
each lane touches only its own weights. After it, each reads them all.

Later keys are never visited, so they need no mask. The weights are divided by their total once, at the end.
"""

import math

import numpy as np

from simt import cuda

ALL_LANES = 0xFFFFFFFF
MAX_KEYS = 64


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
def attend(out, queries, keys, values):
    weights = cuda.shared.array(MAX_KEYS, np.float32)
    row, lane, width = cuda.blockIdx.x, cuda.threadIdx.x, queries.shape[1]
    peak = np.float32(-np.inf)
    for key in range(lane, row + 1, 32):
        score = np.float32(0)
        for column in range(width):
            score += queries[row, column] * keys[key, column]
        weights[key] = score / math.sqrt(np.float32(width))
        peak = max(peak, weights[key])
    peak = warp_max(peak)

    total = np.float32(0)
    for key in range(lane, row + 1, 32):
        weights[key] = math.exp(weights[key] - peak)
        total += weights[key]
    total = warp_sum(total)
    cuda.syncthreads()

    for column in range(lane, width, 32):
        mixed = np.float32(0)
        for key in range(row + 1):
            mixed += weights[key] * values[key, column]
        out[row, column] = mixed / total
