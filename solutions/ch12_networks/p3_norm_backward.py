"""The two gradients sum in different directions, so each gets the layout that suits it.

`d_x` needs two sums along a row, which a warp finds together in one pass. `d_gain` and `d_bias` are sums down a column.
With a thread for each column, a warp's loads are neighbours, and the rows are added in the same order in every run.
"""

import numpy as np

from simt import cuda

ALL_LANES = 0xFFFFFFFF


@cuda.jit(device=True)
def warp_sum(value):
    """Returns to every lane the sum of the 32 lanes' values. All 32 must call it."""
    for distance in (16, 8, 4, 2, 1):
        value += cuda.shfl_xor_sync(ALL_LANES, value, distance)
    return value


@cuda.jit
def input_gradient(d_x, d_out, normal, scales, gain):
    row, lane, length = cuda.grid(1) // 32, cuda.laneid, d_x.shape[1]
    if row < d_x.shape[0]:
        total, weighted = np.float32(0), np.float32(0)
        for i in range(lane, length, 32):
            g = d_out[row, i] * gain[i]
            total += g
            weighted += g * normal[row, i]
        shift = warp_sum(total) / np.float32(length)
        stretch = warp_sum(weighted) / np.float32(length)

        scale = scales[row]
        for i in range(lane, length, 32):
            g = d_out[row, i] * gain[i]
            d_x[row, i] = scale * (g - shift - normal[row, i] * stretch)


@cuda.jit
def weight_gradients(d_gain, d_bias, d_out, normal):
    column = cuda.grid(1)
    if column < d_gain.size:
        for_gain, for_bias = np.float32(0), np.float32(0)
        for row in range(d_out.shape[0]):
            gradient = d_out[row, column]
            for_gain += gradient * normal[row, column]
            for_bias += gradient
        d_gain[column], d_bias[column] = for_gain, for_bias
