"""The first syncwarp keeps a lane from reading a seat before it is filled. The second keeps a lane from filling a seat
for the next row while another is still reading it for this one.

Warps share no cell of `tables`, so nothing has to order one warp against another.
"""

import numpy as np

from simt import cuda

MAX_WARPS = 4  # In a block.


@cuda.jit
def round_table(out, a, seats):
    tables = cuda.shared.array((MAX_WARPS, 32), np.int32)
    table, lane = tables[cuda.threadIdx.x // 32], cuda.laneid
    for row in range(cuda.grid(1) // 32, a.shape[0], cuda.gridsize(1) // 32):
        table[seats[row, lane]] = a[row, lane]
        cuda.syncwarp()
        out[row, lane] = table[lane] + table[(lane + 1) % 32]
        cuda.syncwarp()
