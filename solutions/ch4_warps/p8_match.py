"""All the lanes that hold one value get the same mask, so they agree on its lowest lane without another word.

A lane is always its own peer. The mask is never empty, and a value that occurs once leads a group of one.
"""

from simt import cuda

ALL_LANES = 0xFFFFFFFF


@cuda.jit
def count_peers(out, a):
    i = cuda.grid(1)
    value = a[i]
    peers = cuda.match_any_sync(ALL_LANES, value)
    is_leader = cuda.laneid == cuda.ffs(peers) - 1
    out[i] = cuda.popc(peers) if is_leader else 0
