"""With 33 cells to a row, tile[t, column] is in bank (t + column) % 32, which differs in all 32 lanes.

Filling the tile goes along its rows, and was free of conflicts already. Any odd width works, as it shares no factor
with 32. The spare column is never touched, and costs 3% more shared memory. Another cure needs none: let thread t
begin at column t and wrap round, since a sum may be taken in any order. Padding mends the transpose's tile too.
"""

import numpy as np

from simt import cuda

ROWS = 64
COLUMNS = 32
TILE_WIDTH = COLUMNS + 1


@cuda.jit
def row_sums(out, a):
    tile = cuda.shared.array((ROWS, TILE_WIDTH), np.float32)
    t, top = cuda.threadIdx.x, cuda.blockIdx.x * ROWS
    for cell in range(t, ROWS * COLUMNS, ROWS):
        row, column = cell // COLUMNS, cell % COLUMNS
        if top + row < a.shape[0]:
            tile[row, column] = a[top + row, column]
    cuda.syncthreads()
    if top + t < out.size:
        total = np.float32(0)
        for column in range(COLUMNS):
            total += tile[t, column]
        out[top + t] = total
