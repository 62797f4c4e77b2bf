"""Each cell is fetched once, and up to `window` threads then read it from the tile.

The two guards are the same test, kept apart so that the spare threads reach the barrier too. A window lies between
cell 0 and the thread's own, so it never touches the part of the tile that nobody wrote. The maximum starts at a real
cell, which is right for negative rows as well.
"""

import numpy as np

from simt import cuda

MAX_THREADS = 256


@cuda.jit
def pool(out, a, window):
    tile = cuda.shared.array(MAX_THREADS, np.float32)
    row, t = cuda.blockIdx.x, cuda.threadIdx.x
    if t < a.shape[1]:
        tile[t] = a[row, t]
    cuda.syncthreads()
    if t < a.shape[1]:
        best = tile[t]
        for c in range(max(0, t - window + 1), t):
            best = max(best, tile[c])
        out[row, t] = best
