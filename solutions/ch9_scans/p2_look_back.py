"""A tile's number is a ticket, so every earlier tile belongs to a block that has started. Each of those publishes its
total without waiting for anyone, so every wait ends, in whatever order the GPU starts the blocks.

The total and the prefix have a cell each. If the prefix replaced the total, a reader that had seen HAS_TOTAL could
then read the prefix, and count the earlier tiles twice.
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


NOTHING = 0
HAS_TOTAL = 1
HAS_PREFIX = 2


@cuda.jit(device=True)
def look_back(flags, totals, prefixes, tile, total):
    """One thread of each block calls it. Returns the sum of all the tiles before `tile`."""
    totals[tile] = total
    cuda.threadfence()
    cuda.atomic.exch(flags, tile, HAS_TOTAL)

    offset = 0
    for other in range(tile - 1, -1, -1):
        flag = NOTHING
        while flag == NOTHING:
            flag = cuda.atomic.add(flags, other, 0)
        cuda.threadfence()
        if flag == HAS_PREFIX:
            offset += prefixes[other]
            break
        offset += totals[other]

    prefixes[tile] = offset + total
    cuda.threadfence()
    cuda.atomic.exch(flags, tile, HAS_PREFIX)
    return offset


@cuda.jit
def scan_in_one_pass(out, tickets, flags, totals, prefixes, a):
    tile, offset = cuda.shared.array(1, np.int32), cuda.shared.array(1, np.int32)
    if cuda.threadIdx.x == 0:
        tile[0] = cuda.atomic.add(tickets, 0, 1)
    cuda.syncthreads()
    i = tile[0] * cuda.blockDim.x + cuda.threadIdx.x
    before, total = scan_block(a[i] if i < a.size else 0)
    if cuda.threadIdx.x == 0:
        offset[0] = look_back(flags, totals, prefixes, tile[0], total)
    cuda.syncthreads()
    if i < a.size:
        out[i] = offset[0] + before
