"""Conversions, powers and built-in functions at the edges of each type."""

import cmath
import math

import numpy as np
from numba import cuda, float32, int32, uint64

from tests.hardware.programs.common import FLOATS, INTEGERS, edge_pairs, edges, for_each, fractions, rounds, run


def _copy(out, a):
    out[cuda.threadIdx.x] = a[cuda.threadIdx.x]


@for_each(*(f"{source} {target}" for source in ("float16", *FLOATS) for target in (*INTEGERS, "bool")))
def a_float_stored_as_an_integer(variant):
    source, target = variant.split()
    beyond = [-0.9, 127.9, 128, -129, 255.5, 256, 300, 32768, -40_000, 65_536, 2**31, -3e9, 2**32, 2.0**63, 2e19]
    with np.errstate(over="ignore"):
        a = np.concatenate([edges(source), np.array(beyond).astype(source)])
    return run(_copy, (1, a.size), np.zeros(a.size, target), a)


@for_each(*(f"{source} {target}" for source in ("int64", "uint64", "float64") for target in ("float16", "float32")))
def a_wide_number_is_rounded_once(variant):
    source, target = variant.split()
    near_ties = [1 + 2**-11 + 2**-30, 65519.99] if source == "float64" else [2**60 + 2**36 + 1, 2049, 2051, 65520]
    a = np.concatenate([edges(source), np.array(near_ties, source)])
    return run(_copy, (1, a.size), np.zeros(a.size, target), a)


@for_each("int32 int32", "int64 int64", "uint64 uint64", "int64 int32", "uint8 uint8", "int64 uint64", "uint32 int32")
def large_integer_powers(variant):
    def kernel(out, bases, exponents):
        t = cuda.threadIdx.x
        out[0, t] = bases[t] ** exponents[t]
        out[1, t] = pow(bases[t], exponents[t])
        out[2, t] = bases[t] ** 19
        out[3, t] = bases[t] ** 39
        out[4, t] = 3 ** exponents[t]

    base, exponent = variant.split()
    bases = np.int64([3, 3, 7, -3, 5, 2, 2, 2, 11, 127, 10, 0, 1, -1]).astype(base)
    exponents = np.array([34, 39, 22, 39, 27, 62, 63, 64, 30, 9, 19, 0, 200, 201], exponent)
    return run(kernel, (1, 14), np.zeros((5, 14), np.uint64 if base == "uint64" else np.int64), bases, exponents)


def huge_integer_exponents():
    def kernel(out, bases, exponents):
        t = cuda.threadIdx.x
        out[0, t], out[1, t] = bases[t] ** exponents[t], bases[t] ** 70_001

    exponents = np.int64([65_536, 65_537, 65_537, 65_538, 2**40 + 1, 2**53 + 1, -70_001, -70_001])
    return run(kernel, (1, 8), np.zeros((2, 8), np.int64), np.int64([3, 3, -3, -3, -1, -1, -1, 0]), exponents)


@for_each(*FLOATS)
def a_float_to_an_integer_power(dtype):
    def kernel(out, a, exponents):
        t = cuda.threadIdx.x
        out[0, t], out[1, t], out[2, t], out[3, t] = a[t] ** 2, a[t] ** 7, a[t] ** -3, a[t] ** 0
        out[4, t] = a[t] ** exponents[t]
        out[5, t] = a[t] ** int32(exponents[t])

    a = np.concatenate([edges(dtype), fractions(12, dtype)])
    return run(kernel, (1, 24), np.zeros((6, 24)), a, np.arange(24) % 9 - 4)


@for_each(*FLOATS, "int32", "uint32", "int64")
def division_at_the_edges(dtype):
    def kernel(out, a, b):
        t = cuda.threadIdx.x
        out[0, t], out[1, t] = a[t] // b[t], a[t] % b[t]
        out[2, t], out[3, t] = divmod(a[t], b[t])

    return run(kernel, (1, 144), np.zeros((4, 144), dtype), *edge_pairs(dtype))[0]


@for_each(*FLOATS, "float16")
def extremes_of_zeros_and_nan(dtype):
    def kernel(out, a, b):
        t = cuda.threadIdx.x
        out[0, t], out[1, t] = max(a[t], b[t]), min(a[t], b[t])
        out[2, t] = a[t] if a[t] > b[t] else b[t]
        out[3, t] = float32(a[t]) and float32(b[t])
        out[4, t] = float32(-a[t]) or float32(abs(b[t]))

    return run(kernel, (1, 144), np.zeros((5, 144), dtype), *edge_pairs(dtype))[0]


@for_each(*FLOATS)
def rounding_to_digits(dtype):
    def kernel(out, a):
        t = cuda.threadIdx.x
        out[0, t], out[1, t], out[2, t], out[3, t] = round(a[t]), round(a[t], 0), round(a[t], 2), round(a[t], -1)

    a = np.array([0.5, 1.5, 2.5, -0.5, -2.5, 2.675, 0.125, 25, 35, -1e10, 1234.5678, 1e-9], dtype)
    return run(kernel, (1, 12), np.zeros((4, 12)), a)


@for_each("int64 uint64", "int32 uint32", "int64 float32", "uint64 float64", "int8 uint64")
def comparisons_across_types(variant):
    def kernel(out, a, b):
        t = cuda.threadIdx.x
        out[0, t], out[1, t] = a[t] < b[t], a[t] == b[t]
        out[2, t], out[3, t] = max(a[t], b[t]), a[t] if t % 2 else b[t]

    left, right = variant.split()
    return run(kernel, (1, 144), np.zeros((4, 144)), edge_pairs(left)[0], edge_pairs(right)[1])[0]


def arithmetic_on_booleans():
    def kernel(out):
        t = cuda.threadIdx.x
        p, q = t & 1 == 1, t & 2 == 2
        out[0, t], out[1, t], out[2, t], out[3, t], out[4, t] = p + q, p - q, ~p, -p, p ^ q
        out[5, t], out[6, t], out[7, t], out[8, t] = p * 2.5, p << 3, p > q, max(p, q)

    return run(kernel, (1, 4), np.zeros((9, 4)))


def hashes_with_large_constants():
    def kernel(out, mixed):
        t = cuda.threadIdx.x
        z = uint64(t) + uint64(0x9E3779B97F4A7C15)
        z = (z ^ (z >> uint64(30))) * uint64(0xBF58476D1CE4E5B9)
        out[0, t] = z ^ (z >> 31)
        out[1, t] = z & 0xFFFFFFFF00000000
        out[2, t] = z << 7 | z >> 57
        mixed[0, t], mixed[1, t], mixed[2, t] = z + 1, z % 1000, t * 0x9E3779B97F4A7C15

    return run(kernel, (1, 8), np.zeros((3, 8), np.uint64), np.zeros((3, 8)))


@for_each(*INTEGERS)
def counting_bits(dtype):
    def kernel(out, a):
        t = cuda.threadIdx.x
        out[0, t], out[1, t], out[2, t] = cuda.popc(a[t]), cuda.clz(a[t]), a[t] >> 1

    return run(kernel, (1, 12), np.zeros((3, 12), np.int64), edges(dtype))


@for_each("bool", "int32", "int64")
def the_predicate_of_a_selection(dtype):
    def kernel(out, a):
        out[cuda.threadIdx.x] = cuda.selp(a[cuda.threadIdx.x], 1.5, 2.5)

    return run(kernel, (1, 3), np.zeros(3), np.arange(3).astype(dtype))


def float16_arithmetic_rounds_at_each_step():
    def kernel(out, a, b):
        t = cuda.threadIdx.x
        out[0, t], out[1, t], out[2, t] = a[t] + b[t], a[t] * b[t], cuda.fp16.hfma(a[t], b[t], a[t])
        out[3, t], out[4, t], out[5, t] = a[t] * 3, a[t] + float32(0.1), a[t] / b[t]

    return run(kernel, (1, 144), np.zeros((6, 144)), *edge_pairs("float16"))[0]


def tanh_of_a_float16():
    def kernel(out, a):
        out[cuda.threadIdx.x] = math.tanh(a[cuda.threadIdx.x])

    return run(kernel, (1, 44), np.zeros(44), np.concatenate([edges("float16"), fractions(32, "float16")]))


@rounds
@for_each("complex64", "complex128")
def the_exponential_of_an_infinite_complex_number(dtype):
    def kernel(out, signs, a):
        t = cuda.threadIdx.x
        out[t] = cmath.exp(a[t])
        signs[t] = math.copysign(1, out[t].imag) if out[t].imag == 0 else 0

    parts = (-np.inf, -1, 0, 2, np.inf, np.nan)
    a = np.array([complex(real, imag) for real in parts for imag in parts], dtype)
    return run(kernel, (1, 36), np.zeros(36, dtype), np.zeros(36, np.int8), a)


@for_each(True, 3, 2**63, 0.1, 1 + 2j, np.float32(0.1), np.uint8(200), np.int32(-7), np.float16(0.1))
def the_type_of_a_scalar_argument(value):
    def kernel(out, x):
        out[0], out[1], out[2] = x * x, x * float32(0.7), x - 201

    return run(kernel, (1, 1), np.zeros(3, np.complex128), value)
