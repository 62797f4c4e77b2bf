"""Barriers and warp masks that do not match, and kernels that never end."""

import numpy as np

from simt import cuda
from tests.checks.verdicts import FULL, clean, has, ramp, run


@has("barrier")
def test_two_barriers_in_two_branches():
    def k(out):
        t = cuda.threadIdx.x
        if t < 32:
            out[t] = 1
            cuda.syncthreads()
            out[t] += 2
        else:
            cuda.syncthreads()
            out[t] = 5

    run(k, (1, 64), ramp(64))


@has("barrier")
def test_barrier_inside_the_guard():
    def k(out):
        t = cuda.threadIdx.x
        if t < 20:
            out[t] = 0
            cuda.syncthreads()
        cuda.syncthreads()
        out[t] += 1

    run(k, (1, 32), ramp(32))


@clean
def test_uniform_branch_around_a_barrier():
    def k(out):
        if cuda.blockIdx.x % 2:
            cuda.syncthreads()
        out[cuda.grid(1)] = 0

    run(k, (4, 64), ramp(256))


@has("warp-sync")
def test_caller_missing_from_its_mask():
    def k(out):
        t = cuda.threadIdx.x
        out[t] = cuda.shfl_xor_sync(0xFFFF, t, 1)

    run(k, (1, 32), ramp(32))


@has("warp-sync")
def test_masked_lanes_wait_at_a_barrier():
    def k(out):
        t = cuda.threadIdx.x
        if t < 16:
            out[t] = cuda.shfl_xor_sync(FULL, t, 1)
        cuda.syncthreads()

    run(k, (1, 32), ramp(32))


@has("uninitialized")
def test_sum_reads_lanes_that_exited():
    def k(out, a):
        t = cuda.threadIdx.x
        if t >= a.size:
            return
        v = a[t]
        for step in range(5):
            v += cuda.shfl_down_sync(FULL, v, 16 >> step)
        if t == 0:
            out[0] = v

    run(k, (1, 32), ramp(1), ramp(20))


@has("deadlock")
def test_lock_never_released():
    def k(lock):
        while cuda.atomic.cas(lock, 0, 0, 1) != 0:
            pass

    run(k, (1, 2), np.zeros(1, np.int32))


@has("deadlock")
def test_stride_never_reaches_the_end():
    def k(out):
        t = cuda.threadIdx.x
        d = 0
        while d < out.size:
            d *= 2
        out[t] = d

    run(k, (1, 8), ramp(8))
