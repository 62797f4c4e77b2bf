"""A kept value's place is the number of kept values before it, and those are the ballot's bits below its lane.

Each kept lane counts one more than the kept lane before it, so no two write the same cell and no cell is skipped.
"""

from simt import cuda

ALL_LANES = 0xFFFFFFFF


@cuda.jit
def pack_positives(out, counts, a):
    i = cuda.grid(1)
    warp, value = i // 32, a[i]
    votes = cuda.ballot_sync(ALL_LANES, value > 0)
    if value > 0:
        out[warp, cuda.popc(votes & cuda.lanemask_lt())] = value
    if cuda.laneid == 0:
        counts[warp] = cuda.popc(votes)
