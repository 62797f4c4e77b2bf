"""Shuffles, votes and masks. Each result is held against an H100's."""

import numpy as np

from simt import cuda
from simt.cuda import int32
from tests.checks.verdicts import FULL, run
from tests.conformance.recorded import as_recorded, ints, noise


@as_recorded()
def test_shuffles():
    def k(out):
        t = cuda.threadIdx.x
        v = 100 + t
        out[0, t] = cuda.shfl_down_sync(FULL, v, 5)
        out[1, t] = cuda.shfl_up_sync(FULL, v, 5)
        out[2, t] = cuda.shfl_xor_sync(FULL, v, 9)
        out[3, t] = cuda.shfl_sync(FULL, v, 3)
        out[4, t] = cuda.shfl_sync(FULL, v, t * 7)
        out[5, t] = cuda.shfl_down_sync(FULL, v, t % 4)
        out[6, t] = cuda.shfl_sync(-1, v, t - 1)

    return run(k, (1, 64), np.zeros((7, 64), np.int32))


@as_recorded()
def test_shuffle_reduction_in_float32():
    def k(out, a):
        v = a[cuda.grid(1)]
        offset = 16
        while offset:
            v += cuda.shfl_down_sync(FULL, v, offset)
            offset //= 2
        out[cuda.grid(1)] = v

    return run(k, (2, 32), np.zeros(64), noise(64))


@as_recorded()
def test_half_warp_masks():
    def k(out):
        t = cuda.threadIdx.x
        mask = 0xFFFF if t < 16 else 0xFFFF0000
        out[0, t] = cuda.shfl_xor_sync(mask, t, 8)
        out[1, t] = cuda.ballot_sync(mask, t % 3 == 0) & mask

    return run(k, (1, 32), np.zeros((2, 32), np.int64))


@as_recorded()
def test_shuffle_meets_across_branches():
    def k(out):
        t = cuda.threadIdx.x
        if t % 2:
            out[0, t] = cuda.shfl_xor_sync(FULL, t * 10, 1)
        else:
            out[1, t] = cuda.shfl_xor_sync(FULL, t + 500, 1)

    return run(k, (1, 32), np.zeros((2, 32), np.int32))


@as_recorded()
def test_unused_value_from_absent_lane():
    def k(out, a):
        t = cuda.threadIdx.x
        mask = cuda.ballot_sync(FULL, t < a.size)
        if t < a.size:
            v = a[t]
            for step in range(5):
                offset = 16 >> step
                other = cuda.shfl_down_sync(mask, v, offset)
                if t + offset < a.size:
                    v += other
            if t == 0:
                out[0] = v

    return run(k, (1, 32), np.zeros(1, np.int32), ints(21))


@as_recorded()
def test_votes():
    def k(out):
        t = cuda.threadIdx.x
        out[0, t] = cuda.ballot_sync(FULL, t % 2)
        out[1, t] = cuda.any_sync(FULL, t == 40)
        out[2, t] = cuda.all_sync(FULL, t < 40)
        out[3, t] = cuda.eq_sync(FULL, t < 40)
        out[4, t] = cuda.lanemask_lt()
        out[5, t] = cuda.match_any_sync(FULL, t % 3)
        same, everyone = cuda.match_all_sync(FULL, t // 40)
        out[6, t] = same
        out[7, t] = everyone

    return run(k, (1, 64), np.zeros((8, 64), np.int64))


@as_recorded()
def test_partial_last_warp():
    def k(out):
        t = cuda.threadIdx.x
        out[t] = cuda.ballot_sync(FULL, True)

    return run(k, (1, 40), np.zeros(40, np.int64))


@as_recorded()
def test_syncwarp_orders_shared_memory():
    def k(out, a):
        t = cuda.threadIdx.x
        s = cuda.shared.array(32, int32)
        s[t] = a[t]
        cuda.syncwarp()
        out[t] = s[(t + 1) % 32]

    return run(k, (1, 32), np.zeros(32, np.int32), ints(32))
