"""Pair a rising half with a falling half, and the left key is the smaller up to some point and the larger after it. So
the step swaps one stretch at the end, which leaves the small keys on the left and the large on the right, both bitonic.
The same holds for a rotated row, so it can be repeated down to halves of one key.

The barrier in the loop follows the copy or the step before. The last one precedes copying out other threads' cells.
"""

import numpy as np

from simt import cuda

MAX_TILE = 512


@cuda.jit(device=True)
def left_of(pair, distance):
    """The left cell of the pair-th two cells that lie `distance` apart."""
    return pair // distance * 2 * distance + pair % distance


@cuda.jit(device=True)
def order_keys(keys, left, right, backwards):
    """Puts the lower key on the left, or on the right if `backwards`."""
    a, b = keys[left], keys[right]
    if (b < a) != backwards:
        keys[left], keys[right] = b, a


@cuda.jit
def merge_rows(out, a):
    keys = cuda.shared.array(MAX_TILE, np.float32)
    row, thread, length = cuda.blockIdx.x, cuda.threadIdx.x, a.shape[1]
    for i in range(thread, length, cuda.blockDim.x):
        keys[i] = a[row, i]
    distance = length // 2
    while distance > 0:
        cuda.syncthreads()
        left = left_of(thread, distance)
        order_keys(keys, left, left + distance, False)
        distance //= 2
    cuda.syncthreads()
    for i in range(thread, length, cuda.blockDim.x):
        out[row, i] = keys[i]
