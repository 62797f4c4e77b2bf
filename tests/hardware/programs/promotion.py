"""Which type a value has after paths meet or types mix, shown by what its arithmetic then gives."""

import math

import numpy as np
from numba import cuda, float32, int32, uint32

from tests.hardware.programs.common import FULL, INTEGERS, edge_pairs, edges, for_each, fractions, numbers, run


@for_each(*INTEGERS, "bool", "float16")
def a_float32_times_another_type(dtype):
    def kernel(out, a, other):
        t = cuda.threadIdx.x
        out[0, t], out[1, t], out[2, t] = a[t] * other[0], other[0] / a[t], max(a[t], other[0]) * a[t]
        out[3, t] = (a[t] if t % 2 else other[0]) * a[t]

    return run(kernel, (1, 4), np.zeros((4, 4)), fractions(4), np.array([3], dtype))


@for_each(*INTEGERS, "float32", "bool")
def a_variable_that_starts_as_a_literal(dtype):
    def kernel(out, a):
        best, product, found, bits = -1, 1, False, 0
        for value in a:
            if value > best:
                best = value
            product *= value
            found = found or value
            bits = bits * 2 + (value > 2)
        out[0], out[1], out[2], out[3] = best / 7, product, -found, bits

    return run(kernel, (1, 1), np.zeros(4), np.array([3, 101, 2, 7]).astype(dtype))


def types_change_in_nested_loops():
    def kernel(out, a):
        t = cuda.threadIdx.x
        x = a[t]
        for outer in range(t):
            y = x
            for inner in range(outer):
                if inner == 1:
                    y = y * 0.5
                    break
                y = y * a[inner]
            else:
                out[1, t] = y * a[0]
                continue
            x = float32(y)
        out[0, t] = x * a[1]

    return run(kernel, (1, 6), np.zeros((2, 6)), fractions(6))


def a_path_that_returns_does_not_widen():
    def kernel(out, a):
        t = cuda.threadIdx.x
        x = a[t]
        if t == 0:
            x = 0.1
            out[t] = x
            return
        out[t] = x * x

    return run(kernel, (1, 4), np.zeros(4), fractions(4))


def a_value_that_is_overwritten_does_not_widen():
    def kernel(out, a):
        x = 0.0
        for k in range(a.size):
            x = a[k]
            out[k] = x * x
        out[0] = x * x

    return run(kernel, (1, 1), np.zeros(4), fractions(4))


def a_while_loop_has_a_first_test_of_its_own():
    def kernel(out, a):
        x = a[0]
        while x * x != out[1] and out[0] < 2:
            out[0] += 1
            x = x * 1.0

    a = fractions(1)
    return run(kernel, (1, 1), np.float64([0, a[0] * a[0]]), a)


def an_argument_that_is_assigned_to():
    def kernel(out, x, n):
        out[0] = x * x
        if n > 5:
            x = 0.5
        out[1] = x * x
        n //= 2
        out[2] = cuda.clz(n)

    return run(kernel, (1, 1), np.zeros(3), np.float32(0.1), np.int32(4))


def tuples_meet_cell_by_cell():
    def kernel(out, a):
        t = cuda.threadIdx.x
        best = (a[0], int32(0))
        for k in range(t):
            if a[k] > best[0]:
                best = (a[k], k)
        out[0, t], out[1, t] = best[0] * best[0], cuda.clz(best[1])

    return run(kernel, (1, 6), np.zeros((2, 6)), fractions(6))


def a_shuffled_value_widens_round_a_loop():
    def kernel(out, a):
        t = cuda.threadIdx.x
        value = a[t]
        for step in range(5):
            value += cuda.shfl_down_sync(FULL, value, 1 << step)
        out[t] = value

    return run(kernel, (1, 32), np.zeros(32, np.int64), numbers(32, low=2**30, high=2**31 - 1))


def indices_of_threads_in_arithmetic():
    def kernel(out, a):
        t, lane = cuda.threadIdx.x, cuda.laneid
        out[0, t], out[1, t], out[2, t], out[3, t] = t - 2, ~t, cuda.clz(t), cuda.clz(lane)
        out[4, t], out[5, t], out[6, t] = t * 2**31, uint32(t) - uint32(2), cuda.clz(cuda.warpsize)
        out[7, t], out[8, t] = a[0] * lane, cuda.clz(cuda.gridsize(1))

    return run(kernel, (1, 4), np.zeros((9, 4)), fractions(1))


@for_each("int8", "int32", "uint32", "int64", "uint64")
def division_by_constants(dtype):
    def kernel(out, a):
        t = cuda.threadIdx.x
        out[0, t], out[1, t], out[2, t], out[3, t] = a[t] // 4, a[t] % 4, a[t] // -4, a[t] % -4
        out[4, t], out[5, t], out[6, t], out[7, t] = a[t] // 7, a[t] % 7, a[t] / 8, -7 // a[t]

    return run(kernel, (1, 12), np.zeros((8, 12)), edges(dtype))


@for_each("float32", "float64")
def identities_that_do_not_hold_for_floats(dtype):
    def kernel(out, a, b):
        t = cuda.threadIdx.x
        x, y = a[t], b[t]
        out[0, t], out[1, t], out[2, t], out[3, t] = x + 0, x * 0, x - x, 0 - x
        out[4, t], out[5, t], out[6, t], out[7, t] = x / x, (x + y) - y, not x < y, -x + y
        out[8, t], out[9, t], out[10, t] = math.fmod(x, y), math.sqrt(x), x % 1

    return run(kernel, (1, 144), np.zeros((11, 144), dtype), *edge_pairs(dtype))[0]


def catching_an_exception():
    @cuda.jit(device=True)
    def positive(x):
        if x <= 0:
            raise ValueError
        return x

    def kernel(out):
        t = cuda.threadIdx.x
        try:
            out[t] = positive(t - 1)
        except Exception:
            out[t] = -1

    return run(kernel, (1, 4), np.zeros(4, np.int32))
