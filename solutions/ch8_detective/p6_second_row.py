"""The bug: while warp 0 was still reading `partial` for one row, the other warps went on and reset it for the next.

The reset was never needed, since every warp writes its cell before the cell is read. Without it, the barrier at the top
of the loop does a real job: no warp writes the next row's result until warp 0 has read the last. A barrier at the end
of the loop mends it too, but that makes three for each row.
"""

import numpy as np

from simt import cuda

WARPS = 4


@cuda.jit(device=True)
def largest_in_warp(value):
    """Lane 0 gets the maximum of all 32 lanes' values."""
    for distance in (16, 8, 4, 2, 1):
        value = max(value, cuda.shfl_down_sync(0xFFFFFFFF, value, distance))
    return value


@cuda.jit
def row_maxima(out, a):
    partial = cuda.shared.array(WARPS, np.float32)
    t, warp, lane = cuda.threadIdx.x, cuda.threadIdx.x // 32, cuda.laneid
    nothing = np.float32(-np.inf)
    for row in range(cuda.blockIdx.x, a.shape[0], cuda.gridDim.x):
        cuda.syncthreads()  # Warp 0 has read the last row's results.
        best = nothing
        for column in range(t, a.shape[1], cuda.blockDim.x):
            best = max(best, a[row, column])
        best = largest_in_warp(best)
        if lane == 0:
            partial[warp] = best
        cuda.syncthreads()  # Every warp has written this row's.
        if warp == 0:
            best = largest_in_warp(partial[lane] if lane < WARPS else nothing)
            if lane == 0:
                out[row] = best
