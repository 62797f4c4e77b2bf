"""A cell of `b` is the only thing that no other thread wants, so it is loaded once and used for all 8 rows: 16
operations for 4 bytes. `a` is the same for every thread, so the block fetches it once, and shared memory serves it
from then on.

That is still under the memory's roof, with an intensity of less than 4. Only more rows could raise it further, which
is why a server answers many requests in one batch.
"""

import numpy as np

from simt import cuda

ROWS = 8
MOST_DEPTH = 32


@cuda.jit
def few_rows(out, a, b):
    shared_a = cuda.shared.array((ROWS, MOST_DEPTH), np.float32)
    sums = cuda.local.array(ROWS, np.float32)
    column, depth = cuda.grid(1), a.shape[1]
    for cell in range(cuda.threadIdx.x, a.size, cuda.blockDim.x):
        shared_a[cell // depth, cell % depth] = a[cell // depth, cell % depth]
    cuda.syncthreads()

    if column < b.shape[1]:
        for row in range(ROWS):
            sums[row] = 0
        for k in range(depth):
            from_b = b[k, column]
            for row in range(ROWS):
                sums[row] += shared_a[row, k] * from_b
        for row in range(ROWS):
            out[row, column] = sums[row]
