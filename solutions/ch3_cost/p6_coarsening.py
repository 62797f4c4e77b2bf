"""With the loop over shops outside, one load of a shop serves four totals. The arithmetic is just what it was.

A thread's homes are a whole grid apart, not side by side, so each load and store is still coalesced. A home that does
not exist is taken as 0 and its total is thrown away, which keeps guards out of the inner loop. Coarser is not always
better: each result takes more registers, and the GPU needs enough threads to have some to run while others wait.
"""

import numpy as np

from simt import cuda

PER_THREAD = 4


@cuda.jit
def total_distances(out, homes, shops):
    first, stride = cuda.grid(1), cuda.gridsize(1)
    mine = cuda.local.array(PER_THREAD, np.float32)
    totals = cuda.local.array(PER_THREAD, np.float32)
    for k in range(PER_THREAD):
        i = first + k * stride
        mine[k] = homes[i] if i < homes.size else 0
        totals[k] = 0
    for j in range(shops.size):
        shop = shops[j]
        for k in range(PER_THREAD):
            totals[k] += abs(mine[k] - shop)
    for k in range(PER_THREAD):
        i = first + k * stride
        if i < out.size:
            out[i] = totals[k]
