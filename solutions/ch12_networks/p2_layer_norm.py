"""The variance is found from the differences to the mean, in a second pass. They are small even where the cells are
large, so no digits are lost by subtracting two huge sums.

A lane with no cells offers 0 to both sums. All of a warp's lanes have the same row, so they agree on the guard.
"""

import math

import numpy as np

from simt import cuda

ALL_LANES = 0xFFFFFFFF
EPSILON = np.float32(1e-5)


@cuda.jit(device=True)
def warp_sum(value):
    """Returns to every lane the sum of the 32 lanes' values. All 32 must call it."""
    for distance in (16, 8, 4, 2, 1):
        value += cuda.shfl_xor_sync(ALL_LANES, value, distance)
    return value


@cuda.jit
def normalise_rows(out, x, gain, bias):
    row, lane, length = cuda.grid(1) // 32, cuda.laneid, x.shape[1]
    if row < x.shape[0]:
        total = np.float32(0)
        for i in range(lane, length, 32):
            total += x[row, i]
        mean = warp_sum(total) / np.float32(length)

        squares = np.float32(0)
        for i in range(lane, length, 32):
            difference = x[row, i] - mean
            squares += difference * difference
        variance = warp_sum(squares) / np.float32(length)

        scale = np.float32(1) / math.sqrt(variance + EPSILON)
        for i in range(lane, length, 32):
            out[row, i] = (x[row, i] - mean) * scale * gain[i] + bias[i]
