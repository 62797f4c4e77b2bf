"""16 blocks of 4 warps fill a multiprocessor. Each may then take 228 / 16 KiB, less the 1 KiB that CUDA keeps: 13,568
bytes, or 26 floats for each of 128 rows. A stage of 16 columns and one of padding fits, and is a whole number of
sectors.

A thread's total stays in its register from one stage to the next. Threads with no row still help to fetch, and reach
both barriers.
"""

import numpy as np

from simt import cuda

THREADS = 128
STAGE = 16
WIDTH = 17  # STAGE + 1, against bank conflicts


@cuda.jit
def matrix_times_vector(out, a, x):
    tile = cuda.shared.array((THREADS, WIDTH), np.float32)
    t, top = cuda.threadIdx.x, cuda.blockIdx.x * THREADS
    rows, depth = a.shape
    total = np.float32(0)
    for start in range(0, depth, STAGE):
        steps = min(STAGE, depth - start)
        for cell in range(t, THREADS * steps, THREADS):
            i, k = cell // steps, cell % steps
            if top + i < rows:
                tile[i, k] = a[top + i, start + k]
        cuda.syncthreads()  # The tile is full.
        for k in range(steps):
            total += tile[t, k] * x[start + k]
        cuda.syncthreads()  # The tile is free.
    if top + t < rows:
        out[top + t] = total
