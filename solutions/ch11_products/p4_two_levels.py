"""A cell comes from global memory once for the block, and from shared memory once for each thread that needs it, and is
then used four times from a register.

Who fetches a cell has nothing to do with who uses it: the threads just count through each tile. Cells outside the
matrices become 0 in both tiles, so a ragged last stage adds nothing. A thread's columns are SIDE apart, so
neighbouring threads store neighbouring cells.
"""

import numpy as np

from simt import cuda

SIDE = 8
EACH = 4
TILE = 32  # SIDE * EACH
STAGE = 4


@cuda.jit(device=True)
def fetch_tile(tile, matrix, top, left):
    """Fills `tile` with the cells of `matrix` from [top, left] on, and with 0 outside it. The whole block calls it."""
    for cell in range(cuda.threadIdx.y * SIDE + cuda.threadIdx.x, tile.size, SIDE * SIDE):
        i, j = cell // tile.shape[1], cell % tile.shape[1]
        if top + i < matrix.shape[0] and left + j < matrix.shape[1]:
            tile[i, j] = matrix[top + i, left + j]
        else:
            tile[i, j] = 0


@cuda.jit
def product_in_two_levels(out, a, b):
    a_tile = cuda.shared.array((TILE, STAGE), np.float32)
    b_tile = cuda.shared.array((STAGE, TILE), np.float32)
    sums = cuda.local.array((EACH, EACH), np.float32)
    from_b = cuda.local.array(EACH, np.float32)
    tx, ty = cuda.threadIdx.x, cuda.threadIdx.y
    top, left = cuda.blockIdx.y * TILE, cuda.blockIdx.x * TILE
    for i in range(EACH):
        for j in range(EACH):
            sums[i, j] = 0

    for start in range(0, a.shape[1], STAGE):
        fetch_tile(a_tile, a, top, start)
        fetch_tile(b_tile, b, start, left)
        cuda.syncthreads()  # The tiles are full.
        for k in range(STAGE):
            for j in range(EACH):
                from_b[j] = b_tile[k, tx + j * SIDE]
            for i in range(EACH):
                from_a = a_tile[ty + i * SIDE, k]
                for j in range(EACH):
                    sums[i, j] += from_a * from_b[j]
        cuda.syncthreads()  # The tiles are free.

    for i in range(EACH):
        for j in range(EACH):
            row, column = top + ty + i * SIDE, left + tx + j * SIDE
            if row < out.shape[0] and column < out.shape[1]:
                out[row, column] = sums[i, j]
