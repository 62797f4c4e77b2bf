"""After the step at distance d, a thread's pair describes the 2d cells that end at its own: whether they hold a head,
and their sum from the last head on. A thread that has seen a head is finished, and adds nothing more.

A value is never added and then taken away again, so a huge or infinite cell cannot spoil a later segment.
"""

import numpy as np

from simt import cuda

MAX_THREADS = 128


@cuda.jit
def scan_segments(out, heads, a):
    sums = cuda.shared.array(MAX_THREADS, np.float32)
    closed = cuda.shared.array(MAX_THREADS, np.int32)
    row, t = cuda.blockIdx.x, cuda.threadIdx.x
    total, is_closed = a[row, t], heads[row, t]
    distance = 1
    while distance < cuda.blockDim.x:
        sums[t], closed[t] = total, is_closed
        cuda.syncthreads()  # Every pair is there.
        if t >= distance and not is_closed:
            total += sums[t - distance]
            is_closed = closed[t - distance]
        cuda.syncthreads()  # Every pair has been read.
        distance *= 2
    out[row, t] = total
