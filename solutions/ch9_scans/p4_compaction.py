"""A kept value's place is the number of kept values before it: those of earlier tiles, which is the tile's offset, plus
those before it in its own tile, which is a scan of ones and zeros.

Both kernels ask the same question of each cell, so the places fit the counts exactly. A thread past the end counts 0.
"""

import numpy as np

from simt import cuda

MAX_THREADS = 64


@cuda.jit(device=True)
def scan_block(value):
    """Returns two sums of the threads' values: of the threads before this one, and of the whole block.
    Every thread of the block must call it, and only once."""
    sums = cuda.shared.array(MAX_THREADS, np.int32)
    t = cuda.threadIdx.x
    sums[t] = value
    cuda.syncthreads()
    distance = 1
    while distance < cuda.blockDim.x:
        below = sums[t - distance] if t >= distance else 0
        cuda.syncthreads()
        sums[t] += below
        cuda.syncthreads()
        distance *= 2
    return sums[t] - value, sums[cuda.blockDim.x - 1]


@cuda.jit
def count_evens(counts, a):
    i = cuda.grid(1)
    keeps = 1 if i < a.size and a[i] % 2 == 0 else 0
    _, total = scan_block(keeps)
    if cuda.threadIdx.x == 0:
        counts[cuda.blockIdx.x] = total


@cuda.jit
def place_evens(out, offsets, a):
    i = cuda.grid(1)
    keeps = 1 if i < a.size and a[i] % 2 == 0 else 0
    before, _ = scan_block(keeps)
    if keeps:
        out[offsets[cuda.blockIdx.x] + before] = a[i]
