"""The barrier splits the kernel in two: before it the tile is only written, and after it the tile is only read.

So no thread can look at a cell too early, whatever order the warps run in. Writing `a` in place is safe, since each
thread is the only one to touch its cell of `a`. The mirror is taken in blockDim.x, the length of the row, as the rest
of the tile is never written.
"""

import numpy as np

from simt import cuda

MAX_THREADS = 256


@cuda.jit
def reverse_rows(a):
    tile = cuda.shared.array(MAX_THREADS, np.float32)
    row, t = cuda.blockIdx.x, cuda.threadIdx.x
    tile[t] = a[row, t]
    cuda.syncthreads()
    a[row, t] = tile[cuda.blockDim.x - 1 - t]
