"""numba's typing and arithmetic, which are neither Python's nor NumPy's. Each result is held against an H100's."""

import math

import numpy as np

from simt import cuda
from simt.cuda import float32, int32, uint8, uint32
from tests.checks.verdicts import FULL, run
from tests.conformance.recorded import as_recorded, noise


@as_recorded()
def test_int32_sum_widens():
    def k(out, a):
        out[0] = a[0] + a[0]
        out[1] = a[0] * a[0]
        out[2] = -a[1]

    return run(k, (1, 1), np.zeros(3, np.int64), np.array([2**31 - 1, -(2**31)], np.int32))


@as_recorded()
def test_uint8_arithmetic():
    def k(out, a):
        out[0] = a[0] + a[1]
        out[1] = a[0] * a[1]
        out[2] = a[1] - a[0]
        out[3] = ~a[0]
        out[4] = a[0] << 4

    return run(k, (1, 1), np.zeros(5, np.float64), np.array([200, 100], np.uint8))


@as_recorded()
def test_mixed_signedness():
    def k(out, u, s, w):
        out[0] = u[0] + s[0]
        out[1] = w[0] + s[0]
        out[2] = u[0] > s[0]
        out[3] = u[0] - u[1]

    return run(
        k, (1, 1), np.zeros(4), np.array([1, 2], np.uint32), np.array([-5], np.int32), np.array([2**60 + 1], np.uint64)
    )


@as_recorded()
def test_float32_with_literals():
    def k(out, a):
        i = cuda.grid(1)
        out[0, i] = a[i] * 0.1
        out[1, i] = a[i] * float32(0.1)
        out[2, i] = a[i] * 3
        out[3, i] = a[i] / a[0]
        out[4, i] = a[i] * cuda.threadIdx.x

    return run(k, (1, 8), np.zeros((5, 8)), noise(8))


@as_recorded()
def test_accumulator_unifies_to_float64():
    def k(out, a):
        wide = 0
        narrow = float32(0)
        for j in range(a.size):
            wide += a[j]
            narrow += a[j]
        out[0] = wide
        out[1] = narrow

    return run(k, (1, 1), np.zeros(2), noise(100))


@as_recorded()
def test_branches_unify():
    def k(out, a):
        i = cuda.grid(1)
        if i % 2:
            v = a[i]
        else:
            v = 1
        out[i] = v / 3

    return run(k, (1, 8), np.zeros(8), noise(8))


@as_recorded()
def test_reassignment_changes_type():
    def k(out, a):
        x = 7
        out[0] = x >> 1
        x = a[0]
        out[1] = x * x

    return run(k, (1, 1), np.zeros(2), noise(1))


@as_recorded()
def test_floor_division_and_modulo():
    def k(out, a, b):
        i = cuda.grid(1)
        out[0, i] = a[i] // b[i]
        out[1, i] = a[i] % b[i]
        out[2, i] = a[i] / b[i]

    return run(k, (1, 4), np.zeros((3, 4)), np.array([7, -7, 7, -7], np.int32), np.array([2, 2, -2, -2], np.int32))


@as_recorded()
def test_float_division_by_zero():
    def k(out, a):
        i = cuda.grid(1)
        out[i] = a[i] / a[1]

    return run(k, (1, 3), np.zeros(3, np.float32), np.array([1, 0, -1], np.float32))


@as_recorded()
def test_stores_narrow():
    def k(out, small, a):
        i = cuda.grid(1)
        out[i] = a[i]
        small[i] = 250 + 3 * i

    small = np.zeros(8, np.uint8)
    return run(k, (1, 8), np.zeros(8, np.int32), small, noise(8)), small


@as_recorded()
def test_casts():
    def k(out, a):
        i = cuda.grid(1)
        out[0, i] = int(a[i])
        out[1, i] = int32(a[i] * 1000)
        out[2, i] = uint8(i * 100)
        out[3, i] = np.float32(i) / np.float32(3)
        out[4, i] = uint32(-i)
        out[5, i] = round(a[i])
        out[6, i] = bool(i & 1)
        out[7, i] = float(i) / 7

    return run(k, (1, 8), np.zeros((8, 8)), noise(8))


@as_recorded()
def test_hash_wraps_in_64_bits():
    def k(out):
        i = cuda.grid(1)
        h = i + 1
        for _ in range(4):
            h = (h ^ (h >> 13)) * 0x5BD1E9955BD1E995
        out[i] = h

    return run(k, (1, 8), np.zeros(8, np.int64))


@as_recorded()
def test_min_max_with_nan():
    def k(out, a, b):
        i = cuda.grid(1)
        out[0, i] = max(a[i], b[i])
        out[1, i] = min(a[i], b[i])
        out[2, i] = max(a[i], 0, b[i])

    return run(
        k,
        (1, 3),
        np.zeros((3, 3), np.float32),
        np.array([np.nan, 1, -2], np.float32),
        np.array([1, np.nan, -3], np.float32),
    )


@as_recorded(rtol=1e-6)
def test_powers():
    def k(out, a):
        i = cuda.grid(1)
        out[0, i] = 2**i
        out[1, i] = a[i] ** 2
        out[2, i] = abs(a[i]) ** 0.5
        out[3, i] = (-1) ** i

    return run(k, (1, 8), np.zeros((4, 8)), noise(8))


@as_recorded()
def test_float16():
    def k(out, a):
        i = cuda.grid(1)
        out[0, i] = a[i] + a[0]
        out[1, i] = a[i] * a[1]
        out[2, i] = a[i] > a[0]

    return run(k, (1, 8), np.zeros((3, 8), np.float32), noise(8, np.float16))


@as_recorded(rtol=1e-5)
def test_math_functions():
    def k(out, a):
        i = cuda.grid(1)
        x = a[i]
        out[0, i] = math.exp(x) + math.sin(x) * math.cos(x)
        out[1, i] = math.sqrt(x)
        out[2, i] = math.log(abs(x)) + math.tanh(x) + math.erf(x)
        out[3, i] = math.floor(x) + math.ceil(x) * math.pi
        out[4, i] = math.atan2(x, 2) + math.hypot(x, 1)
        out[5, i] = math.isnan(math.sqrt(x)) + math.isinf(x / 0.0)

    return run(k, (1, 8), np.zeros((6, 8), np.float32), noise(8))


@as_recorded(rtol=1e-12)
def test_complex():
    def k(out, a):
        i = cuda.grid(1)
        z = complex(a[i], 1.0)
        z = z * z + 1j
        out[0, i] = z.real
        out[1, i] = z.imag
        out[2, i] = abs(z)

    return run(k, (1, 8), np.zeros((3, 8)), noise(8, np.float64))


@as_recorded()
def test_bit_intrinsics():
    def k(out, a):
        i = cuda.grid(1)
        out[0, i] = cuda.popc(a[i])
        out[1, i] = cuda.clz(a[i])
        out[2, i] = cuda.ffs(a[i])
        out[3, i] = cuda.brev(a[i])
        out[4, i] = cuda.selp(i > 1, 10, 20)

    return run(k, (1, 4), np.zeros((5, 4), np.int64), np.array([0, 1, 0xF0, FULL], np.uint32))
