"""The sum before a cell is the sum before it in its own tile, plus the totals of all the earlier tiles. The first
kernel finds the former. The latter is an exclusive scan of the totals, which is the same problem, but shorter.

A thread past the end offers 0 and stays, because `scan_block` has barriers. The end of each launch orders its stores
before the next launch's loads, so nothing needs a fence.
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
def scan_tiles(out, totals, a):
    i = cuda.grid(1)
    before, total = scan_block(a[i] if i < a.size else 0)
    if i < a.size:
        out[i] = before
    if cuda.threadIdx.x == 0:
        totals[cuda.blockIdx.x] = total


@cuda.jit
def add_offsets(out, offsets):
    i = cuda.grid(1)
    if i < out.size:
        out[i] += offsets[cuda.blockIdx.x]
