"""A block takes its ticket only after its sum is stored and fenced. So when a thread draws the last ticket, every sum
has been stored, and the second fence keeps its reads from coming any earlier than that.

No block waits for another, so this works however few blocks the GPU runs at a time. Whichever block is last, it adds
the same numbers in the same order.
"""

import numpy as np

from simt import cuda

ALL_LANES = 0xFFFFFFFF


@cuda.jit(device=True)
def block_sum(value):
    """Returns to thread 0 the sum of its block's values. Every thread of the block must call it, and only once."""
    warp_sums = cuda.shared.array(32, np.float32)
    for distance in (16, 8, 4, 2, 1):
        value += cuda.shfl_down_sync(ALL_LANES, value, distance)
    if cuda.laneid == 0:
        warp_sums[cuda.threadIdx.x // 32] = value
    cuda.syncthreads()
    if cuda.threadIdx.x == 0:
        for warp in range(1, cuda.blockDim.x // 32):
            value += warp_sums[warp]
    return value


@cuda.jit
def sum_in_one_launch(out, partials, done, a):
    i = cuda.grid(1)
    total = block_sum(a[i] if i < a.size else np.float32(0))
    if cuda.threadIdx.x == 0:
        partials[cuda.blockIdx.x] = total
        cuda.threadfence()
        ticket = cuda.atomic.add(done, 0, 1)
        if ticket == cuda.gridDim.x - 1:
            cuda.threadfence()
            grand_total = np.float32(0)
            for block in range(cuda.gridDim.x):
                grand_total += partials[block]
            out[0] = grand_total
