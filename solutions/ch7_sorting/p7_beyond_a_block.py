"""Together the launches take the steps of the bitonic network, in its order. Only what separates two steps differs: the
end of a launch where blocks exchange cells, and syncthreads where they do not.

A tile starts at a multiple of its size, so a pair less than a tile apart lies within one tile. start + left is its
place in the row, which decides its direction.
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
def step_across_tiles(keys, run, distance):
    left = left_of(cuda.grid(1), distance)
    order_keys(keys, left, left + distance, left & run != 0)


@cuda.jit
def finish_in_tiles(keys, run, distance):
    tile = cuda.shared.array(MAX_TILE, np.float32)
    thread, size = cuda.threadIdx.x, 2 * cuda.blockDim.x
    start = cuda.blockIdx.x * size
    for i in range(thread, size, cuda.blockDim.x):
        tile[i] = keys[start + i]
    while distance > 0:
        cuda.syncthreads()
        left = left_of(thread, distance)
        order_keys(tile, left, left + distance, (start + left) & run != 0)
        distance //= 2
    cuda.syncthreads()
    for i in range(thread, size, cuda.blockDim.x):
        keys[start + i] = tile[i]
