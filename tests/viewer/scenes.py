"""Launches that the viewer must draw well. The tests, the benchmark and the docs' picture all use them."""

import numpy as np

import simt
from simt import cuda
from simt.kernels import convolution, reduction, sort
from simt.tracing import Mismatch, Viewer

TILE = 8


@cuda.jit
def warp_sum(out, a):
    lane = cuda.threadIdx.x
    total = a[lane]
    distance = 16
    while distance > 0:
        total += cuda.shfl_down_sync(0xFFFFFFFF, total, distance)
        distance //= 2
    if lane == 0:
        out[0] = total


@cuda.jit
def block_sum(out, a):
    partial = cuda.shared.array(32, np.float32)
    t = cuda.threadIdx.x
    partial[t] = a[cuda.grid(1)]
    half = 16
    while half > 0:
        cuda.syncthreads()
        if t < half:
            partial[t] += partial[t + half]
        half //= 2
    if t == 0:
        out[cuda.blockIdx.x] = partial[0]


@cuda.jit
def tiled_matmul(c, a, b):
    a_tile = cuda.shared.array((TILE, TILE), np.float32)
    b_tile = cuda.shared.array((TILE, TILE), np.float32)
    col, row = cuda.grid(2)
    x, y = cuda.threadIdx.x, cuda.threadIdx.y
    total = np.float32(0)
    for start in range(0, a.shape[1], TILE):
        a_tile[y, x] = a[row, start + x]
        b_tile[y, x] = b[start + y, col]
        cuda.syncthreads()
        for k in range(TILE):
            total += a_tile[y, k] * b_tile[k, x]
        cuda.syncthreads()
    c[row, col] = total


@cuda.jit
def reverse(out, a):
    staged = cuda.shared.array(64, np.int32)
    t = cuda.threadIdx.x
    staged[t] = a[t]
    out[t] = staged[63 - t]


@cuda.jit
def transpose(out, a):
    tile = cuda.shared.array((16, 16), np.float32)
    x, y = cuda.threadIdx.x, cuda.threadIdx.y
    tile[y, x] = a[y, x]
    cuda.syncthreads()
    out[y, x] = tile[x, y]


@cuda.jit
def tickets(out, counter):
    old = cuda.atomic.add(counter, 0, 1)
    out[cuda.grid(1)] = old


@cuda.jit
def add(out, a, b):
    i = cuda.grid(1)
    if i < out.size:
        out[i] = a[i] + b[i]


@cuda.jit
def shift(out, a):
    i = cuda.grid(1)
    if i < out.size:
        out[i] = a[i + 1]


def steps_on(run, text):
    return [step for step in run.steps if text in step.text]


def texts(keys, values):
    return {int(key): f"{value:g}" for key, value in zip(keys, values, strict=True)}


def numbers(*shape, below=100):
    return np.random.default_rng(0).integers(1, below, shape).astype(np.float32)


def warp_reduction():
    return simt.trace(warp_sum[1, 32], cuda.device_array(1, np.float32), numbers(32, below=10))


def shared_reduction():
    return simt.trace(block_sum[2, 32], cuda.device_array(2, np.float32), numbers(64, below=10))


def block_reduction():
    outputs = cuda.device_array(1, np.float32), cuda.device_array(1, np.int32)
    launch = reduction.block_reduction[1, 512]
    return simt.trace(launch, numbers(1, 1024, 1, below=1000), *outputs, np.float32(-np.inf), True)


def bitonic_sort(length=64):
    a = np.random.default_rng(0).permutation(length).astype(np.float32).reshape(1, length, 1)
    launch = sort.sort_short_rows[1, length // 2, 0, length * sort.SHARED_BYTES_PER_ELEMENT]
    return simt.trace(launch, a, cuda.device_array_like(a), cuda.device_array(a.shape, np.int32), False)


def conv1d():
    a = numbers(600, below=10)
    launch = convolution.convolve[3, convolution.BLOCK]
    return simt.trace(launch, a, np.float32([1, 2, 3, 2, 1]), cuda.device_array_like(a), np.float32(0))


def matmul():
    a, b = numbers(2, 16, 16, below=5)
    return simt.trace(tiled_matmul[(2, 2), (TILE, TILE)], cuda.device_array_like(a), a, b)


def race():
    return simt.trace(reverse[1, 64], cuda.device_array(64, np.int32), np.arange(100, 164, dtype=np.int32))


def tile():
    return simt.trace(transpose[1, (16, 16)], cuda.device_array((16, 16), np.float32), numbers(16, 16))


def atomics():
    return simt.trace(tickets[10, 64], np.zeros(640, np.int32), np.zeros(1, np.int32), blocks=range(4))


def long_numbers():
    a = np.float32([9892.8, 0.5, 1 / 3, -1234567.9, 2e-9, 1e6])
    return simt.trace(add[1, 8], cuda.device_array_like(a), a, np.float32([7215.1, 2, 1, 3, 1e-9, 0]))


def overrun():
    return simt.trace(shift[40, 256], np.zeros(10_000, np.float32), numbers(10_000))


def failed_puzzle():
    """Two launches. The second has too few threads for the last cell, and was given a wrong number for the third."""
    a, b = numbers(2, 12)
    out, wrong_b = np.full(12, np.nan, np.float32), b + np.float32(np.arange(12) == 2)
    runs = [warp_reduction(), simt.trace(add[1, 11], out, a, wrong_b)]
    mismatch = Mismatch("out", out, a + b, out != a + b)
    failure = "out and the spec differ in 2 of 12 cells."
    return Viewer(runs, launch=1, failure=failure, mismatch=mismatch, is_poison=np.isnan, taught=())
