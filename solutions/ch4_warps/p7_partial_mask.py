"""The ballot and the if test the same condition, so the mask names exactly the lanes that reach the shuffle.

The source is the mask's lowest lane, which is certain to be there. In a warp with no readings the mask is 0, but then
no lane uses it.
"""

from simt import cuda

ALL_LANES = 0xFFFFFFFF


@cuda.jit(device=True)
def change_since_first(value):
    """This lane's reading less the warp's first, or 0 if this lane has none."""
    mask = cuda.ballot_sync(ALL_LANES, value != 0)
    change = 0
    if value != 0:
        change = value - cuda.shfl_sync(mask, value, cuda.ffs(mask) - 1)
    return change


@cuda.jit
def track_changes(out, steady, a):
    for i in range(cuda.grid(1), a.size, cuda.gridsize(1)):  # a.size is a multiple of 32, so warps stay whole.
        change = change_since_first(a[i])
        out[i] = change
        is_steady = cuda.all_sync(ALL_LANES, change == 0)
        if cuda.laneid == 0:
            steady[i // 32] = is_steady
