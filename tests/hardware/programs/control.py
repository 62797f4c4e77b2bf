"""Loops, the types that variables take where paths meet, device functions, and exceptions."""

import collections
import enum

import numpy as np
from numba import cuda, float32, int32, uint8, uint32

from tests.hardware.programs.common import INTEGERS, for_each, fractions, numbers, run

_Span = collections.namedtuple("_Span", "low high")


class _Colour(enum.IntEnum):
    RED = 1
    BLUE = 4


@for_each(*INTEGERS)
def the_type_of_a_loop_variable(dtype):
    def kernel(out, bounds):
        start, stop, step = bounds[0], bounds[1], bounds[2]
        for i in range(stop):
            out[0], out[1], out[2] = i - stop, ~i, -i
        for i in range(start, stop):
            out[3], out[4] = i - stop, cuda.clz(i)
        for i in range(start, stop, step):
            out[5], out[6] = ~i, cuda.clz(i)
        for i in range(1, stop):
            out[7], out[8] = ~i, cuda.clz(i)
        for i in range(stop, start, -2):
            out[9] += i

    return run(kernel, (1, 1), np.zeros(10), np.array([2, 9, 3], dtype))


@for_each("int8", "uint8", "int32", "uint32", "int64", "uint64")
def ranges_near_the_end_of_a_type(dtype):
    def kernel(out, bounds):
        for i in range(bounds[0], bounds[1], bounds[2]):
            out[0] += 1
            out[1] = i & 0xFFF
            if out[0] > 20:
                break
        for _ in range(bounds[1], bounds[0]):
            out[2] += 1
            if out[2] > 20:
                break
        out[3] = len(range(bounds[0], bounds[1], bounds[2]))

    top = np.iinfo(dtype).max
    return run(kernel, (1, 1), np.zeros(4, np.int64), np.array([top - 10, top, 4], dtype))


@for_each("float32", "bool")
def a_range_of_something_else(dtype):
    def kernel(out, a):
        for i in range(a[0]):
            out[0] += i + 1

    return run(kernel, (1, 1), np.zeros(1), np.array([3.7], dtype))


def a_loop_variable_after_its_loop():
    def kernel(out):
        t, i = cuda.threadIdx.x, -1
        stop = t
        for i in range(stop):
            stop -= 1
            i *= 2
        out[0, t], out[1, t] = i, stop
        j = 0.5
        for j in range(t):  # noqa: B007
            pass
        out[2, t] = j

    return run(kernel, (1, 6), np.zeros((3, 6)))


def types_widen_round_a_loop():
    def kernel(out, a):
        x, y, z, small = float32(0.1), float32(0.1), float32(0.1), uint8(200)
        for k in range(3):
            out[k, 0], out[k, 1] = x * x, small + small
            x, y, z = y, z, z / 3
            small = uint8(small + 100)
        count = uint32(1)
        while count < 9:
            count = count * 2 - a[0]
        out[0, 2] = count / 3

    return run(kernel, (1, 1), np.zeros((3, 3)), np.int32([-1]))


def a_signed_and_an_unsigned_sum_meet_as_a_float():
    def kernel(out, a):
        total = 0
        for value in a:
            total += value
        best = a[0]
        for k in range(a.size):
            best = k if k > 5 else best
        out[0], out[1] = total, best

    return run(kernel, (1, 1), np.zeros(2, np.uint64), np.uint64([2**60 + 1, 2, 4]))


def a_branch_on_a_constant_does_not_widen():
    wide = False

    @cuda.jit(device=True)
    def scaled(z, scale):
        if scale is not None:
            z = z * 0.5
        return z

    def kernel(out, a):
        x = a[0]
        if wide:
            x = 0.5
        y = a[0]
        if a.ndim == 2:
            y = 0.5
        out[0], out[1], out[2] = x * x, y * y, scaled(a[0], None) * a[0]

    return run(kernel, (1, 1), np.zeros(3), fractions(1))


def none_as_an_argument():
    def kernel(out, scale):
        out[0] = 1 if scale is None else 2

    return run(kernel, (1, 1), np.zeros(1), None)


def signatures_convert_arguments_and_results():
    @cuda.jit("int32(float32, uint8)", device=True)
    def scaled(x, n):
        return x * n

    @cuda.jit("float32(float64)", device=True)
    def third(x):
        return x / 3

    def kernel(out, a):
        t = cuda.threadIdx.x
        out[0, t], out[1, t] = scaled(a[t], 254 + t), third(t)

    return run(kernel, (1, 8), np.zeros((2, 8)), fractions(8, "float64"))


def a_signature_does_not_stop_other_types():
    @cuda.jit(["int32(int32)", "float32(float32)"], device=True)
    def doubled(x):
        return x + x

    def kernel(out, a, wide):
        out[0], out[1], out[2], out[3] = doubled(a[0]), doubled(int32(2**30)), doubled(uint8(200)), doubled(wide)

    return run(kernel, (1, 1), np.zeros(4), fractions(1), 0.1)


def returns_of_different_types_are_unified():
    @cuda.jit(device=True)
    def pick(k, a):
        if k == 0:
            return a[0], True
        if k == 1:
            return int32(16_777_217), 2
        return a[1], 3

    def kernel(out, a):
        t = cuda.threadIdx.x
        value, tag = pick(t, a)
        out[0, t], out[1, t] = value * value, tag

    return run(kernel, (1, 3), np.zeros((2, 3)), fractions(2))


def an_optional_result():
    @cuda.jit(device=True)
    def find(a, wanted):
        for i in range(a.size):
            if a[i] == wanted:
                return i

    def kernel(out, a):
        t = cuda.threadIdx.x
        place = find(a, t)
        out[0, t] = -1 if place is None else place
        if place is not None:
            out[1, t] = a[place] + place * 2

    return run(kernel, (1, 12), np.zeros((2, 12), np.int32), numbers(8, high=12))


def comparing_with_what_starts_as_none():
    def kernel(out, a):
        best = None
        for value in a:
            if best is None or value > best:
                best = value
        out[0] = best

    return run(kernel, (1, 1), np.zeros(1, np.int32), numbers(8))


def defaults_keywords_and_inner_functions():
    @cuda.jit(device=True)
    def line(x, slope=2, offset=0.5):
        return x * slope + offset

    def kernel(out):
        t = cuda.threadIdx.x

        def shifted(x):
            return x + t

        out[0, t], out[1, t], out[2, t] = line(t), line(t, 3), line(*(t, 4, 1))
        t += 1
        out[3, t - 1] = shifted(10)

    return run(kernel, (1, 4), np.zeros((4, 4)))


def recursion_with_a_signature():
    @cuda.jit("int64(int64)", device=True)
    def fibonacci(n):
        return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)

    def kernel(out):
        out[cuda.threadIdx.x] = fibonacci(cuda.threadIdx.x)

    return run(kernel, (1, 7), np.zeros(7, np.int64))


def tuples_and_enumerations():
    def kernel(out, span, mixed):
        t = cuda.threadIdx.x
        joined = (t, 2) + (span.high,)  # noqa: RUF005
        out[0, t], out[1, t] = joined[-1] + joined[::-1][1], (t, 1) < (2, t)
        out[2, t], out[3, t] = span[t % 2], mixed[0] + mixed[1][1]
        out[4, t] = (_Colour.RED if t % 2 else _Colour.BLUE) + (t == _Colour.BLUE)
        out[5, t], out[6, t] = max((t, 3, 1)), _Span(high=t, low=7).high

    return run(kernel, (1, 6), np.zeros((7, 6)), _Span(3, 9), (1.5, (2, np.float32(0.1))))


def the_order_of_side_effects():
    @cuda.jit(device=True)
    def tick(clock):
        clock[0] += 1
        return clock[0]

    def kernel(out, clock):
        out[tick(clock)] = tick(clock)
        out[tick(clock)] += tick(clock)
        out[0] = clock[0] + tick(clock) * clock[0]
        out[5] = 0 < tick(clock) < 3 < tick(clock)
        i = 6
        i, out[i] = 7, 50

    return run(kernel, (1, 1), np.zeros(8, np.int64), np.zeros(1, np.int64))
