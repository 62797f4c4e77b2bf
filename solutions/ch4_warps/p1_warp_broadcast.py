"""Every lane offers the cell that it read, and all ask for the same lane's.

A lane number means a lane of the caller's own warp, so each warp gets its own reference value from the one line.
"""

from simt import cuda

ALL_LANES = 0xFFFFFFFF


@cuda.jit
def relative_to_lane(out, a, source):
    i = cuda.grid(1)
    value = a[i]
    out[i] = value - cuda.shfl_sync(ALL_LANES, value, source)
