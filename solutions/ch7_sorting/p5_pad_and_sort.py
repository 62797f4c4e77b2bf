"""A dummy is (inf, i) with i past the end of the row. It sorts after a finite key by its key, and after a real inf by
its index. So the first `length` entries of the sorted tile are exactly the real ones.
"""

import numpy as np

from simt import cuda

MAX_TILE = 512


@cuda.jit(device=True)
def left_of(pair, distance):
    """The left cell of the pair-th two cells that lie `distance` apart."""
    return pair // distance * 2 * distance + pair % distance


@cuda.jit(device=True)
def order_entries(keys, indices, left, right, backwards):
    """Puts the lower (key, index) on the left, or on the right if `backwards`."""
    a, b = (keys[left], indices[left]), (keys[right], indices[right])
    if (b < a) != backwards:
        keys[left], indices[left] = b
        keys[right], indices[right] = a


@cuda.jit(device=True)
def sort_tile(keys, indices):
    """Sorts the first 2 * blockDim.x entries of two shared arrays. It begins and ends with a barrier."""
    run = 2
    while run <= 2 * cuda.blockDim.x:
        distance = run // 2
        while distance > 0:
            cuda.syncthreads()
            left = left_of(cuda.threadIdx.x, distance)
            order_entries(keys, indices, left, left + distance, left & run != 0)
            distance //= 2
        run *= 2
    cuda.syncthreads()


@cuda.jit
def sort_any_length(out, order, a):
    keys, indices = cuda.shared.array(MAX_TILE, np.float32), cuda.shared.array(MAX_TILE, np.int32)
    row, length = cuda.blockIdx.x, a.shape[1]
    for i in range(cuda.threadIdx.x, 2 * cuda.blockDim.x, cuda.blockDim.x):
        keys[i] = a[row, i] if i < length else np.float32(np.inf)
        indices[i] = i
    sort_tile(keys, indices)
    for i in range(cuda.threadIdx.x, length, cuda.blockDim.x):
        out[row, i], order[row, i] = keys[i], indices[i]
