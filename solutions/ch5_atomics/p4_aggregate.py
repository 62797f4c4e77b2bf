"""Adding n to the counter reserves the n places from its old value on, which no other warp can get. Within the warp,
the n lanes that voted yes have the ranks 0 to n - 1.

A lane past the end of a votes no and stays for the shuffle, so the full mask is right for both calls.
"""

from simt import cuda

ALL_LANES = 0xFFFFFFFF


@cuda.jit
def collect_by_warps(out, count, a):
    i = cuda.grid(1)
    value = a[i] if i < a.size else 0
    votes = cuda.ballot_sync(ALL_LANES, value > 0)
    start = 0
    if cuda.laneid == 0:
        start = cuda.atomic.add(count, 0, cuda.popc(votes))
    start = cuda.shfl_sync(ALL_LANES, start, 0)
    if value > 0:
        out[start + cuda.popc(votes & cuda.lanemask_lt())] = value
