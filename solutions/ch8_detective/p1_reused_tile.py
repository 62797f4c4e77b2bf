"""The bug: a warp that finished counting went on to refill the tile, while a slower warp was still reading it.

A tile that is used more than once needs two barriers a stage: one when it is full, and one when it is free. With no
more rivals than threads there is one stage, so the short tests could not show it.
"""

import numpy as np

from simt import cuda

MAX_THREADS = 128


@cuda.jit
def count_better(out, scores, rivals):
    tile = cuda.shared.array(MAX_THREADS, np.float32)
    t, i, width = cuda.threadIdx.x, cuda.grid(1), cuda.blockDim.x
    mine = scores[i] if i < scores.size else np.float32(0)
    better = 0
    for start in range(0, rivals.size, width):
        if start + t < rivals.size:
            tile[t] = rivals[start + t]
        cuda.syncthreads()
        for k in range(min(width, rivals.size - start)):
            better += tile[k] > mine
        cuda.syncthreads()  # The tile is free.
    if i < out.size:
        out[i] = better
