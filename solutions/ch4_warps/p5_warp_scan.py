"""After the step at distance d, a lane holds the sum of the 2d cells that end at its own, or of all that there are.

A shuffle reads every lane's total before any lane adds to it. That is why a scan in registers needs neither the second
buffer nor the second barrier of a scan in shared memory.
"""

from simt import cuda

ALL_LANES = 0xFFFFFFFF


@cuda.jit
def scan_each_warp(out, a):
    i, lane = cuda.grid(1), cuda.laneid
    total = a[i]
    for distance in (1, 2, 4, 8, 16):
        below = cuda.shfl_up_sync(ALL_LANES, total, distance)
        if lane >= distance:
            total += below
    out[i] = total
