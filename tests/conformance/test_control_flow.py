"""Branches, loops and calls. Each result is held against an H100's."""

import numpy as np
import pytest

from simt import cuda
from tests.checks.verdicts import run
from tests.conformance.recorded import as_recorded, ints, noise

WEIGHTS = (1, 4, 6, 4, 1)
TABLE = np.arange(10, dtype=np.int32) ** 2


@as_recorded()
def test_break_continue_else():
    def k(out):
        i = cuda.grid(1)
        total = 0
        for j in range(i):
            if j % 3 == 0:
                continue
            if j * i > 300:
                break
            total += j
        else:
            total = -total
        out[i] = total

    return run(k, (2, 24), np.zeros(48, np.int32))


@as_recorded()
def test_collatz():
    def k(out):
        i = cuda.grid(1)
        n, steps = i + 1, 0
        while True:
            if n == 1:
                out[i] = steps
                return
            n = n // 2 if n % 2 == 0 else 3 * n + 1
            steps += 1

    return run(k, (1, 64), np.zeros(64, np.int32))


@as_recorded()
def test_short_circuit_guards_a_load():
    def k(out, a):
        i = cuda.grid(1)
        out[i] = (i < a.size and a[i] > 0) + 2 * (i >= a.size or a[i] > 1) + 4 * (a[i] > 2 if 0 < i < a.size else False)

    return run(k, (1, 32), np.zeros(32, np.int32), noise(10))


@as_recorded()
def test_ranges():
    def k(out):
        i = cuda.grid(1)
        total = 0
        for j in range(i, -1, -2):
            for m in range(j, 20, i + 1):
                total += m
        out[i] = total

    return run(k, (1, 16), np.zeros(16, np.int32))


@as_recorded()
def test_device_functions():
    @cuda.jit(device=True)
    def order(a, b):
        if a < b:
            return a, b
        return b, a

    @cuda.jit(device=True)
    def swap(row, i, j):
        row[i], row[j] = order(row[i], row[j])

    def k(out):
        row = out[cuda.grid(1)]
        for i in range(len(row)):
            for j in range(i + 1, len(row)):
                swap(row, i, j)

    return run(k, (1, 6), ints((6, 5)))


@as_recorded()
def test_njit_function_called_from_kernel():
    @pytest.importorskip("numba").njit
    def clamp(x, low, high):
        return min(max(x, low), high)

    def k(out, a):
        i = cuda.grid(1)
        out[i] = clamp(a[i], -1, 1)

    return run(k, (1, 8), np.zeros(8, np.float32), noise(8))


@as_recorded()
def test_constants_and_iteration():
    radius = 2

    def k(out, a):
        i = cuda.grid(1)
        total = 0
        for j, w in enumerate(WEIGHTS):
            if 0 <= i + j - radius < a.size:
                total += w * a[i + j - radius]
        for x, y in zip(a, a[1:]):
            total += x < y
        out[i] = total + WEIGHTS[i % 5] + TABLE[i] + (i in (2, 5))

    return run(k, (1, 10), np.zeros(10, np.int32), ints(10))


@as_recorded()
def test_signature_casts_scalars():
    @cuda.jit("void(float64[:], float32, int32)")
    def k(out, x, n):
        out[0] = x
        out[1] = n

    out = np.zeros(2)
    k[1, 1](out, 0.1, 7)
    return out
