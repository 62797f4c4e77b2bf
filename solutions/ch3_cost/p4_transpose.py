"""In both global accesses, tx is in the last index, so a warp touches 32 adjacent cells each time.

The transposing is done in two parts: the square moves from (top, left) to (left, top), and its cells are turned round
in the tile. The guard on the store is the guard on the load with tx and ty exchanged, so just the cells that were
written are read. Reading the tile by columns has a cost of its own, which the next puzzle removes.
"""

import numpy as np

from simt import cuda

TILE = 32


@cuda.jit
def transpose(out, a):
    tile = cuda.shared.array((TILE, TILE), np.float32)
    tx, ty = cuda.threadIdx.x, cuda.threadIdx.y
    top, left = cuda.blockIdx.y * TILE, cuda.blockIdx.x * TILE
    if top + ty < a.shape[0] and left + tx < a.shape[1]:
        tile[ty, tx] = a[top + ty, left + tx]
    cuda.syncthreads()
    if left + ty < out.shape[0] and top + tx < out.shape[1]:
        out[left + ty, top + tx] = tile[tx, ty]
