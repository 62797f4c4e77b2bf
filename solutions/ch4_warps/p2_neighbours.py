"""Two shuffles serve 62 of a warp's 64 neighbours, and two loads serve the rest: 34 loads in place of 96.

The shuffles stand outside the ifs, because lane 1 reads from lane 0 even though lane 0 has no use for its own result.
"""

from simt import cuda

ALL_LANES = 0xFFFFFFFF


@cuda.jit
def sum_of_three(out, a):
    i, lane = cuda.grid(1), cuda.laneid
    value = a[i]
    left = cuda.shfl_up_sync(ALL_LANES, value, 1)
    right = cuda.shfl_down_sync(ALL_LANES, value, 1)
    if lane == 0:
        left = a[i - 1] if i > 0 else 0
    if lane == 31:
        right = a[i + 1] if i + 1 < a.size else 0
    out[i] = left + value + right
