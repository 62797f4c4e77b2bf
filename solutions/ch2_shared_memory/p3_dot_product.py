"""Before each round the first 2 * stride cells add up to the block's sum, and the round folds them into `stride` cells.

Within a round, cells below `stride` are touched only by their own threads and the others are only read, so one
barrier a round is enough. None is needed at the end: thread 0 made the last addition itself. Threads past the end
put in 0, which changes no sum, so the tree need not know where the data stops.
"""

import numpy as np

from simt import cuda

MAX_THREADS = 256


@cuda.jit
def dot(out, a, b):
    tile = cuda.shared.array(MAX_THREADS, np.float32)
    t, i = cuda.threadIdx.x, cuda.grid(1)
    tile[t] = a[i] * b[i] if i < a.size else 0
    stride = cuda.blockDim.x // 2
    while stride > 0:
        cuda.syncthreads()
        if t < stride:
            tile[t] += tile[t + stride]
        stride //= 2
    if t == 0:
        out[cuda.blockIdx.x] = tile[0]
