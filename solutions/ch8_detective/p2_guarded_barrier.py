"""The bug: the first barrier was under the guard, so the spare threads went by it and waited at the tree's instead.

CUDA allows a barrier under a condition only if the whole block agrees on that condition. With a row as long as the
block it did, and so the tests passed. The barrier in the loop is fine: `stride` is the same in every thread.
"""

import numpy as np

from simt import cuda

MAX_THREADS = 128


@cuda.jit
def below_the_peak(out, a):
    tile = cuda.shared.array(MAX_THREADS, np.float32)
    row, t = cuda.blockIdx.x, cuda.threadIdx.x
    mine = np.float32(-np.inf)
    if t < a.shape[1]:
        mine = a[row, t]
    tile[t] = mine
    cuda.syncthreads()  # Outside the guard.
    stride = cuda.blockDim.x // 2
    while stride > 0:
        if t < stride:
            tile[t] = max(tile[t], tile[t + stride])
        cuda.syncthreads()
        stride //= 2
    if t < a.shape[1]:
        out[row, t] = mine - tile[0]
