"""Before each merge, every stretch of `run` lanes is a forwards half and a backwards half, so it is bitonic, and the
merge sorts it in the direction that the next merge needs. lane & 32 is always 0, so the last run goes forwards.

Partners agree on the direction and differ on who is left. So one keeps the min and one the max, and no key is lost,
even on a tie.
"""

from simt import cuda

ALL_LANES = 0xFFFFFFFF


@cuda.jit
def sort_each_warp(out, a):
    i, lane = cuda.grid(1), cuda.laneid
    key = a[i]
    for run in (2, 4, 8, 16, 32):
        backwards = lane & run != 0
        distance = run // 2
        while distance > 0:
            other = cuda.shfl_xor_sync(ALL_LANES, key, distance)
            is_left = lane & distance == 0
            key = min(key, other) if is_left != backwards else max(key, other)
            distance //= 2
    out[i] = key
