"""The first barrier puts this row's posts before warp 0's reads. The second puts those reads before the next row's
posts. Both are legal in the loop, because all threads of a block have the same rows.

Lanes of warp 0 with no post hold NOBODY, so the same five folds serve a block of any number of warps.
"""

import numpy as np

from simt import cuda

ALL_LANES = 0xFFFFFFFF
NOBODY = (np.float32(-np.inf), 2**31 - 1)  # Loses to every real candidate.
MAX_WARPS = 16  # In a block.


@cuda.jit(device=True)
def better(ours, theirs):
    """The (value, index) with the larger value or, on a tie, with the lower index."""
    value, index = ours
    rival, rival_index = theirs
    if rival > value or (rival == value and rival_index < index):
        return theirs
    return ours


@cuda.jit(device=True)
def best_of_share(cells, first, step):
    """The best of cells[first], cells[first + step] and so on, or NOBODY if there are none."""
    best = NOBODY
    for i in range(first, cells.size, step):
        best = better(best, (cells[i], i))
    return best


@cuda.jit(device=True)
def best_of_warp(best):
    """Returns to lane 0 the best of the 32 lanes' candidates. All 32 must call it."""
    for distance in (16, 8, 4, 2, 1):
        value = cuda.shfl_down_sync(ALL_LANES, best[0], distance)
        index = cuda.shfl_down_sync(ALL_LANES, best[1], distance)
        best = better(best, (value, index))
    return best


@cuda.jit
def argmax_by_blocks(values, indices, a):
    posted_values = cuda.shared.array(MAX_WARPS, np.float32)
    posted_indices = cuda.shared.array(MAX_WARPS, np.int32)
    warp, lane = cuda.threadIdx.x // 32, cuda.laneid
    for row in range(cuda.blockIdx.x, a.shape[0], cuda.gridDim.x):
        best = best_of_warp(best_of_share(a[row], cuda.threadIdx.x, cuda.blockDim.x))
        if lane == 0:
            posted_values[warp], posted_indices[warp] = best
        cuda.syncthreads()
        if warp == 0:
            best = NOBODY
            if lane < cuda.blockDim.x // 32:
                best = (posted_values[lane], posted_indices[lane])
            best = best_of_warp(best)
            if lane == 0:
                values[row], indices[row] = best
        cuda.syncthreads()  # Nobody may post for the next row while this row's posts are being read.
