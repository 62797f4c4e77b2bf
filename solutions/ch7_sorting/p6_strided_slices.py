"""Rows are numbered with the later axes running faster, so % and // peel the coordinates off from last to first.
Each coordinate times its stride is that axis's part of the row's start.

A slice is only an address, a length and a stride, so sort_slice reads the keys where they lie.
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


@cuda.jit(device=True)
def sort_slice(out, order, cells):
    """Sorts `cells` into `out`, with their indices in `order`. The whole block must call it."""
    keys, indices = cuda.shared.array(MAX_TILE, np.float32), cuda.shared.array(MAX_TILE, np.int32)
    for i in range(cuda.threadIdx.x, 2 * cuda.blockDim.x, cuda.blockDim.x):
        keys[i] = cells[i] if i < cells.size else np.float32(np.inf)
        indices[i] = i
    sort_tile(keys, indices)
    for i in range(cuda.threadIdx.x, cells.size, cuda.blockDim.x):
        out[i], order[i] = keys[i], indices[i]


@cuda.jit
def sort_view(out, order, memory, shape, strides):
    row = cuda.blockIdx.x
    start, rest = 0, row
    for axis in range(shape.size - 2, -1, -1):
        start += rest % shape[axis] * strides[axis]
        rest //= shape[axis]
    length, stride = shape[-1], strides[-1]
    sort_slice(out[row], order[row], memory[start : start + length * stride : stride])
