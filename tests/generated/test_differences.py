"""The smallest kernels on which simt and an H100 have been seen to differ. Each expects what the H100 gave."""

import math

import numpy as np
import pytest

from simt import cuda


def result_of(function, dtype, *operands):
    compute = cuda.jit(device=True)(function)

    @cuda.jit
    def kernel(out, args):
        out[0] = compute(*args)

    out = np.zeros(1, dtype)
    kernel[1, 1](out, operands)
    return out[0]


def test_tanh_of_a_float16_is_a_float16():
    assert result_of(lambda x: math.tanh(x), np.float32, np.float16(1)) == 0.76171875


def test_the_lowest_int16_stays_negative_in_a_comparison():
    assert result_of(lambda x: -x < 0, np.int32, np.int16(-32768)) == 1
    assert result_of(lambda x: abs(x) < 0, np.int32, np.int16(-32768)) == 1


@pytest.mark.xfail(strict=True, reason="the card contradicts its PTX, and its own answer in the test above")
@pytest.mark.parametrize("function", [lambda x: -x, lambda x: abs(x)])
def test_the_lowest_int16_turns_positive_when_widened(function):
    assert result_of(function, np.int64, np.int16(-32768)) == 32768


def test_the_lowest_exponent_stops_the_thread():
    assert result_of(lambda x, n: x**n, np.float32, np.float32(1), np.int32(-(2**31))) == 0
