"""On each trip the 32 lanes read 32 neighbouring entries, so the loads of `values` and `columns` are coalesced.

All of a warp's lanes have the same row, so they agree on the guard. They may leave the loop after different numbers of
trips, but each then comes to `warp_sum`, even one that had no entry at all.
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
def multiply_by_warps(out, starts, columns, values, x):
    row, lane = cuda.grid(1) // 32, cuda.laneid
    if row < out.size:
        total = np.float32(0)
        for entry in range(starts[row] + lane, starts[row + 1], 32):
            total += values[entry] * x[columns[entry]]
        total = warp_sum(total)
        if lane == 0:
            out[row] = total
