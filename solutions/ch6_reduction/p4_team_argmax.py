"""Each warp posts in a cell of its own, and the barrier puts all the posts before all the reads. A team reads only its
own four cells, so it never sees the unwritten cells of a team with no row.

The guard is the same for all lanes of a warp, which keeps the shuffles whole, and the barrier stands outside it.
"""

import numpy as np

from simt import cuda

ALL_LANES = 0xFFFFFFFF
NOBODY = (np.float32(-np.inf), 2**31 - 1)  # Loses to every real candidate.
TEAM = 128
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
def argmax_by_teams(values, indices, a):
    posted_values = cuda.shared.array(MAX_WARPS, np.float32)
    posted_indices = cuda.shared.array(MAX_WARPS, np.int32)
    row, member, warp = cuda.grid(1) // TEAM, cuda.threadIdx.x % TEAM, cuda.threadIdx.x // 32
    if row < a.shape[0]:
        best = best_of_warp(best_of_share(a[row], member, TEAM))
        if cuda.laneid == 0:
            posted_values[warp], posted_indices[warp] = best
    cuda.syncthreads()
    if row < a.shape[0] and member == 0:
        best = NOBODY
        for other in range(warp, warp + TEAM // 32):
            best = better(best, (posted_values[other], posted_indices[other]))
        values[row], indices[row] = best
