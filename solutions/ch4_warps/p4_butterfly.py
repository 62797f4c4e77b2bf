"""Before the swap at distance d, a lane knows the maximum of its aligned group of d, and its partner knows that of the
group beside it. Afterwards both know the maximum of the 2d.

A distance below width flips only a low bit of the lane's number, so no value ever leaves its group.
"""

from simt import cuda

ALL_LANES = 0xFFFFFFFF


@cuda.jit
def below_the_peak(out, a, width):
    i = cuda.grid(1)
    value = a[i]
    peak, distance = value, 1
    while distance < width:
        peak = max(peak, cuda.shfl_xor_sync(ALL_LANES, peak, distance))
        distance *= 2
    out[i] = value - peak
