"""Each stage adds the next TILE terms of every sum in the block, for two global loads a thread instead of 2 * TILE.

Cells outside `a` or `b` become 0, so a ragged last stage adds nothing extra. A thread outside `out` may still be the
one that fetches a cell which others need, so only the final store is guarded on `out`. The second barrier keeps a fast
warp from refilling the tiles while a slow one is still reading them.
"""

import numpy as np

from simt import cuda

TILE = 8


@cuda.jit
def matmul(out, a, b):
    a_tile = cuda.shared.array((TILE, TILE), np.float32)
    b_tile = cuda.shared.array((TILE, TILE), np.float32)
    tx, ty = cuda.threadIdx.x, cuda.threadIdx.y
    column, row = cuda.grid(2)
    total = np.float32(0)
    for start in range(0, a.shape[1], TILE):
        a_tile[ty, tx] = a[row, start + tx] if row < a.shape[0] and start + tx < a.shape[1] else np.float32(0)
        b_tile[ty, tx] = b[start + ty, column] if start + ty < b.shape[0] and column < b.shape[1] else np.float32(0)
        cuda.syncthreads()  # The tiles are full.
        for k in range(TILE):
            total += a_tile[ty, k] * b_tile[k, tx]
        cuda.syncthreads()  # The tiles are free.
    if row < out.shape[0] and column < out.shape[1]:
        out[row, column] = total
