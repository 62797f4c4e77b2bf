"""The two strided loops visit each cell of the tile exactly once, so the corners need no code of their own.

One test covers all four edges of `a`. Its lower bounds matter as much as the upper ones, since a[-1] would quietly be
the far edge. The halo shifts the tile by one, so the window centred on a thread's cell starts at tile[ty, tx].
A block makes at most 100 global loads, where 64 threads fetching nine cells each would make 576.
"""

import numpy as np

from simt import cuda

TILE = 8
RINGED = TILE + 2


@cuda.jit
def box_sum(out, a):
    tile = cuda.shared.array((RINGED, RINGED), np.float32)
    tx, ty = cuda.threadIdx.x, cuda.threadIdx.y
    top, left = cuda.blockIdx.y * TILE, cuda.blockIdx.x * TILE
    for y in range(ty, RINGED, TILE):
        for x in range(tx, RINGED, TILE):
            row, column = top + y - 1, left + x - 1
            if 0 <= row < a.shape[0] and 0 <= column < a.shape[1]:
                tile[y, x] = a[row, column]
            else:
                tile[y, x] = 0
    cuda.syncthreads()
    if top + ty < out.shape[0] and left + tx < out.shape[1]:
        total = np.float32(0)
        for down in range(3):
            for right in range(3):
                total += tile[ty + down, tx + right]
        out[top + ty, left + tx] = total
