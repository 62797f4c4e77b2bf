"""At the start of a round, a thread's total covers the `distance` cells that end at its own, or as many as exist.

The total `distance` to its left covers the ones just before those, so adding it doubles the reach. The first barrier
keeps reads from coming too early. The second keeps the next round's writes from coming too early. Two tiles, used in
turn, would need only one barrier a round.
"""

import numpy as np

from simt import cuda

MAX_THREADS = 256


@cuda.jit
def running_totals(out, a):
    tile = cuda.shared.array(MAX_THREADS, np.float32)
    row, t = cuda.blockIdx.x, cuda.threadIdx.x
    total = a[row, t]
    distance = 1
    while distance < cuda.blockDim.x:
        tile[t] = total
        cuda.syncthreads()  # All have written.
        if t >= distance:
            total += tile[t - distance]
        cuda.syncthreads()  # All have read.
        distance *= 2
    out[row, t] = total
