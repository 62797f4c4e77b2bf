"""After the step at distance d, lane k < d holds the sum of the cells k, k + d, k + 2d and so on of its warp.

At d = 1 that is all of them, in lane 0. The upper lanes add their own value to themselves, but a lane below d only
ever reads from a lane below 2d, which was still right after the step before.
"""

from simt import cuda

ALL_LANES = 0xFFFFFFFF


@cuda.jit
def sum_each_warp(out, a):
    i = cuda.grid(1)
    total = a[i]
    for distance in (16, 8, 4, 2, 1):
        total += cuda.shfl_down_sync(ALL_LANES, total, distance)
    if cuda.laneid == 0:
        out[i // 32] = total
