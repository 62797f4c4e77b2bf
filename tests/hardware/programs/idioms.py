"""Python and NumPy as people really write them inside kernels."""

import math

import numba
import numpy as np
from numba import cuda, float32, int32, int64, uint8, uint32

from tests.hardware.programs.common import FLOATS, FULL, edges, for_each, fractions, numbers, rounds, run

_SCALE, _LIMIT, _MIXED = np.float32(0.1), np.uint8(200), (1, 2.5, np.float32(0.1))
_OFFSETS = ((0, 1), (1, 0), (0, -1), (-1, 0))


@for_each("int8", "uint8", "int32", "uint32", "uint64", "float32")
def updating_a_cell_in_place(dtype):
    def kernel(out):
        t = cuda.threadIdx.x
        out[0, t] += 100
        out[1, t] -= 3
        out[2, t] *= 1.5
        out[3, t] //= 2
        out[4, t] %= -3
        out[5, t] **= 2

    return run(kernel, (1, 6), np.tile(np.array([3, 4, 7, 10, 11, 81], dtype), (6, 1)))


def dividing_an_integer_in_place():
    def kernel(out, a):
        x = a[0]
        x /= 4
        out[0] = x
        a[1] /= 4

    return run(kernel, (1, 1), np.zeros(1), np.int32([7, 7]))


@for_each("int8", "uint8", "int32", "uint32", "bool", "float32")
def built_ins_over_an_array(dtype):
    def kernel(out, a):
        out[0], out[1], out[2] = min(a), max(a), sum(a)
        out[3] = sum(a, float32(0.5))

    return run(kernel, (1, 1), np.zeros(4), (fractions(50) * 15 + 62).astype(dtype))


@for_each("sum", "min", "max", "mean", "prod", "any", "all", "argmax", "var")
def methods_of_an_array(method):
    take = cuda.jit(device=True)(
        {
            "sum": lambda a: a.sum(),
            "min": lambda a: a.min(),
            "max": lambda a: a.max(),
            "mean": lambda a: a.mean(),
            "prod": lambda a: a.prod(),
            "any": lambda a: a.any(),
            "all": lambda a: a.all(),
            "argmax": lambda a: a.argmax(),
            "var": lambda a: a.var(),
        }[method]
    )

    def kernel(out, a):
        out[cuda.threadIdx.x] = take(a[cuda.threadIdx.x])

    return run(kernel, (1, 3), np.zeros(3), numbers((3, 4), "int8"))


def ufuncs_that_write_to_an_array():
    def kernel(out, a):
        t = cuda.threadIdx.x
        np.maximum(a[t], 0.5, out[t, 0])
        np.greater(a[t], a[0], out[t, 1])

    return run(kernel, (1, 3), np.zeros((3, 2, 4), np.float32), fractions((3, 4)))


def numpy_scalars_as_globals():
    def kernel(out, a):
        out[0], out[1], out[2], out[3] = a[0] * _SCALE, _LIMIT + _LIMIT, a[0] * _MIXED[2], a[0] * np.pi
        out[4], out[5], out[6] = np.finfo(np.float32).eps * a[0], np.iinfo(np.int32).max + 1, min(a[0], math.inf) * a[0]
        out[7] = a.dtype.type(0.1) * a[0]

    return run(kernel, (1, 1), np.zeros(8), fractions(1))


def a_stencil_over_a_tuple_of_offsets():
    def kernel(out, a):
        r, c = cuda.grid(2)
        for k, (dr, dc) in enumerate(_OFFSETS, 1):
            out[r, c] += k * a[(r + dr) % a.shape[0], c + dc - (c + dc == a.shape[1])]

    return run(kernel, ((2, 1), (2, 5)), np.zeros((4, 5), np.int32), numbers((4, 5)))


def a_tuple_of_arrays_indexed_by_lane():
    def kernel(out, arrays):
        t = cuda.threadIdx.x
        out[t] = arrays[t % 3][-1] + len(arrays[t % 3])
        for each in arrays:
            out[t] += each[0]

    return run(kernel, (1, 6), np.zeros(6, np.int32), (numbers(2), numbers(3), numbers(5)))


def a_loop_sees_stores_to_the_array_that_it_walks():
    def kernel(a):
        for i, value in enumerate(a[:-1]):
            a[i + 1] += value
        for x, y in zip(a[::2], a[::-1]):  # noqa: B905
            a[0] += x - y

    return run(kernel, (1, 1), numbers(7))


@for_each(*FLOATS)
def casts_that_are_written_out(dtype):
    def kernel(out, a):
        t = cuda.threadIdx.x
        out[0, t], out[1, t], out[2, t], out[3, t] = int(a[t]), int32(a[t]), uint32(a[t]), np.uint16(a[t])
        out[4, t], out[5, t], out[6, t] = np.int16(a[t]), int(math.floor(a[t])), round(a[t])  # noqa: RUF046
        out[7, t] = int32(a[t]) + 1 > int32(a[t])

    a = np.concatenate([edges(dtype), np.array([-200.5, 300.5, 3e9, -3e9, 1e19], dtype)])
    return run(kernel, (1, 17), np.zeros((8, 17), np.int64), a)


def a_float_beyond_a_byte():
    def kernel(out, a):
        out[0] = uint8(a[0])

    return run(kernel, (1, 1), np.zeros(1, np.int64), np.float32([300.5]))


def casts_of_constants():
    def kernel(out):
        out[0], out[1], out[2], out[3], out[4] = int32(0xFFFFFFFF), uint8(-1), int32(-2.9), uint32(2**32 + 7), int(2.9)
        out[5], out[6], out[7], out[8] = 1 << 40, -7 // 2, 2**-1, float32(16_777_217)

    return run(kernel, (1, 1), np.zeros(9))


@for_each("int32", "uint32", "int64", "uint8")
def shifts_by_a_cell(dtype):
    def kernel(out, a, counts):
        r, c = cuda.threadIdx.x, cuda.threadIdx.y
        out[0, r, c], out[1, r, c], out[2, r, c] = a[r] << counts[c], a[r] >> counts[c], 1 << counts[c]

    counts = np.array([0, 1, 7, 8, 31, 32, 33, 63], dtype)
    return run(kernel, (1, (12, 8)), np.zeros((3, 12, 8), np.int64), edges(dtype), counts)[0]


def a_32_bit_generator():
    def kernel(out):
        t = cuda.threadIdx.x
        cast, loose = uint32(t + 1), uint32(t + 1)
        for _ in range(5):
            cast = uint32(cast ^ (cast << 13))
            cast = uint32(cast * uint32(1664525) + uint32(1013904223))
            loose ^= loose << 13
            loose ^= loose >> 17
        out[0, t], out[1, t] = cast, loose

    return run(kernel, (1, 8), np.zeros((2, 8), np.int64))


def compensated_sums_are_not_optimised_away():
    def kernel(out, a):
        total, lost = float32(0), float32(0)
        for value in a:
            term = value - lost
            grown = total + term
            total, lost = grown, (grown - total) - term
        out[0], out[1] = total, lost

    return run(kernel, (1, 1), np.zeros(2, np.float32), fractions(300))


@rounds
def the_math_of_integers():
    def kernel(out, a):
        t = cuda.threadIdx.x
        out[0, t], out[1, t], out[2, t], out[3, t] = math.sqrt(a[t]), math.log2(a[t]), a[t] ** 0.5, math.pow(a[t], 2)
        out[4, t], out[5, t], out[6, t] = math.ceil(a[t] / 3), math.fabs(-a[t]), math.copysign(a[t], -1)

    return run(kernel, (1, 4), np.zeros((7, 4)), np.int32([1, 8, 1000, 4097]))


@for_each("njit", "always", "forceinline", "plain kernel")
def functions_of_other_kinds(kind):
    decorate = {
        "njit": numba.njit,
        "always": cuda.jit(device=True, inline="always"),
        "forceinline": cuda.jit(device=True, forceinline=True),
        "plain kernel": cuda.jit,
    }[kind]

    @decorate
    def ratio(x, n):
        x = x * x
        return x // n

    def kernel(out, a):
        t = cuda.threadIdx.x
        x = a[t]
        out[0, t] = ratio(x, t)
        out[1, t] = x + 1

    return run(kernel, (1, 4), np.zeros((2, 4)), numbers(4))


def an_inlined_function_has_a_shared_array_for_each_call():
    @cuda.jit(device=True, inline="always")
    def fill(value):
        cell = cuda.shared.array(1, int64)
        cell[0] = value
        return cell

    def kernel(out):
        first, second = fill(out[0] + 1), fill(out[0] + 2)
        out[0], out[1] = first[0], second[0]

    return run(kernel, (1, 1), np.zeros(2, np.int64))


def asking_for_types():
    def kernel(out, a):
        out[0], out[1] = isinstance(a[0], float), isinstance(a[0], np.float32)
        out[2], out[3] = isinstance(a.size, int), type(a[0])(0.1)

    return run(kernel, (1, 1), np.zeros(4), fractions(1))


def unrolling_a_mixed_tuple():
    def kernel(out, a):
        k = 0
        for factor in numba.literal_unroll(_MIXED):
            out[k] = a[0] * factor
            k += 1  # noqa: SIM113

    return run(kernel, (1, 1), np.zeros(3), fractions(1))


def parts_of_complex_arrays():
    def kernel(a):
        t = cuda.threadIdx.x
        cuda.atomic.add(a.real, 0, t)
        cuda.atomic.add(a.imag, 1, 0.5)

    return run(kernel, (1, 8), np.zeros(2, np.complex64))


@for_each("m8[D]", "m8[h]")
def dates_and_durations(unit):
    def kernel(out, days):
        t = cuda.threadIdx.x
        out[t] = days[t] - days[0]

    return run(kernel, (1, 3), np.zeros(3, unit), np.array(["2020-02-28", "2020-03-01", "NaT"], "M8[D]"))[0].view("i8")


def a_reduction_with_every_kind_of_synchronisation():
    def kernel(out, sums, a):
        t, partial = cuda.threadIdx.x + 8 * cuda.threadIdx.y, cuda.shared.array(2, float32)
        block, value = cuda.blockIdx.x + 2 * cuda.blockIdx.y, a[cuda.grid(2)]
        for distance in (16, 8, 4, 2, 1):
            value += cuda.shfl_xor_sync(FULL, value, distance)
        if cuda.laneid == 0:
            partial[t >> 5] = value
        cuda.syncthreads()
        if not t:
            sums[block] = partial[0] + partial[1]
        cuda.cg.this_grid().sync()
        out[cuda.grid(2)] = sums[3 - block]

    return run(kernel, ((2, 2), (8, 8)), np.zeros((16, 16)), np.zeros(4, np.float32), fractions((16, 16)))
