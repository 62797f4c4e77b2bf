"""Indices outside an array, beside one that only looks it."""

from simt import cuda
from simt.cuda import float32, int32
from tests.checks.verdicts import clean, has, ramp, run


@has("out-of-bounds")
def test_no_guard():
    def k(out):
        out[cuda.grid(1)] = 1

    run(k, (1, 32), ramp(20))


@has("out-of-bounds")
def test_column_spills_into_next_row():
    def k(out, a):
        t = cuda.threadIdx.x
        out[t] = a[0, t + 1]

    run(k, (1, 4), ramp(4), ramp(16).reshape(4, 4))


@has("out-of-bounds")
def test_shared_halo_too_small():
    def k(out):
        s, other = cuda.shared.array(8, int32), cuda.shared.array(8, int32)
        t = cuda.threadIdx.x
        s[t] = t
        other[t] = out[t]
        cuda.syncthreads()
        out[t] = s[t + 1] + other[7 - t]

    run(k, (1, 8), ramp(8))


@has("out-of-bounds")
def test_local_array_overrun():
    def k(out):
        mine = cuda.local.array(4, int32)
        t = cuda.threadIdx.x
        for j in range(out[t]):
            mine[j] = j
        out[t] = mine[t // 2]

    run(k, (1, 5), ramp(5))


@has("out-of-bounds")
def test_dynamic_shared_bytes_forgotten():
    def k(out):
        s = cuda.shared.array(0, float32)
        t = cuda.threadIdx.x
        s[t] = t
        cuda.syncthreads()
        out[t] = s[31 - t]

    run(k, (1, 32, 0, 32), ramp(32))


@clean
def test_negative_index_wraps():
    def k(out, a):
        out[cuda.threadIdx.x] = a[-1]

    run(k, (1, 4), ramp(4), ramp(4))
