"""Values that nothing wrote, beside correct programs that look alike."""

import numpy as np

from simt import cuda
from simt.cuda import float32, int32
from tests.checks.verdicts import clean, has, ramp, run


def convolution(fill, guard):
    def k(out, a, taps):
        s = cuda.shared.array(8 + 3, float32)
        t, i = cuda.threadIdx.x, cuda.grid(1)
        for slot in range(t, 11, 8):
            source = i - t + slot
            if source < a.size:
                s[slot] = a[source]
            elif fill:
                s[slot] = 0
        cuda.syncthreads()
        if i < a.size:
            total = float32(0)
            for j in range(4):
                if not guard or i + j < a.size:
                    total += s[t + j] * taps[j]
            out[i] = total

    run(k, (2, 8), ramp(15, np.float32), ramp(15, np.float32), ramp(4, np.float32))


@clean
def test_convolution_guarded_not_filled():
    convolution(False, True)


@clean
def test_convolution_filled_not_guarded():
    convolution(True, False)


@has("uninitialized")
def test_convolution_neither_filled_nor_guarded():
    convolution(False, False)


@has("uninitialized")
def test_shared_histogram_not_cleared():
    def k(out):
        bins = cuda.shared.array(4, int32)
        t = cuda.threadIdx.x
        cuda.atomic.add(bins, t % 4, 1)
        cuda.syncthreads()
        if t < 4:
            out[t] = bins[t]

    run(k, (1, 32), ramp(4))


@has("uninitialized")
def test_accumulates_into_device_array():
    def k(out):
        out[cuda.grid(1)] += 1

    out = cuda.device_array(32, np.int32)
    run(k, (1, 32), out)
    out.copy_to_host()


@has("uninitialized")
def test_variable_set_on_one_branch():
    def k(out):
        t = cuda.threadIdx.x
        if t < 4:
            v = out[t]
        out[t] = v + 1

    run(k, (1, 8), ramp(8))


@clean
def test_unwritten_value_loaded_and_dropped():
    def k(out):
        s = cuda.shared.array(33, int32)
        t = cuda.threadIdx.x
        s[t] = t
        cuda.syncthreads()
        right = s[t + 1]
        out[t] = right if t < 31 else 0

    run(k, (1, 32), ramp(32))
