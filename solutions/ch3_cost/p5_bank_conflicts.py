"""With 65 cells to a row, tile[column, row] is in bank (column + row) % 32, which differs in all 32 lanes.

Adding up goes along the tile's rows, and was free of conflicts already. Any odd width works, as it shares no factor
with 32. The spare cells are never touched, and cost under 2% more shared memory. Another cure needs none: keep each
cell at `row ^ column` in place of `row`. Padding mends the transpose's tile too.
"""

import numpy as np

from simt import cuda

ROWS = 64
COLUMNS = 32
TILE_WIDTH = ROWS + 1


@cuda.jit
def row_sums(out, a):
    tile = cuda.shared.array((COLUMNS, TILE_WIDTH), np.float32)
    t, top = cuda.threadIdx.x, cuda.blockIdx.x * ROWS
    column = t % COLUMNS
    for row in range(t // COLUMNS, min(ROWS, a.shape[0] - top), ROWS // COLUMNS):
        tile[column, row] = a[top + row, column]
    cuda.syncthreads()
    if top + t < out.size:
        total = np.float32(0)
        for k in range(COLUMNS):
            total += tile[k, t]
        out[top + t] = total
