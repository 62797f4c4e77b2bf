"""Each workload as a plain compiled loop with no checks: the least time it could take, and its right output."""

import numpy as np
from numba import njit


@njit
def add(out, a):
    for i in range(a.size):
        out[i] = a[i] + a[i]


@njit
def tree_sum(out, a):
    for i in range(a.size):
        out[i // 256] += a[i]


@njit
def matmul(out, a):
    for row in range(len(a)):
        for k in range(len(a)):
            for column in range(len(a)):
                out[row, column] += a[row, k] * a[k, column]


@njit
def bitonic(out, a):
    for start in range(0, a.size, 256):
        out[start : start + 256] = np.sort(a[start : start + 256])


@njit
def histogram(out, a):
    for value in a:
        out[value] += 1


@njit
def collatz(out, a):
    for i in range(a.size):
        n = np.int64(a[i])
        while n > 1:
            n = 3 * n + 1 if n & 1 else n >> 1
            out[i] += 1


@njit
def shuffle_scan(out, a):
    for i in range(a.size):
        out[i] = a[i] + (out[i - 1] if i % 256 else 0)


@njit
def sparse(out, starts, columns, values, x):
    for row in range(out.size):
        for k in range(starts[row], starts[row + 1]):
            out[row] += values[k] * x[columns[k]]


@njit
def count(out, threads):
    for _ in range(threads):
        out[0] += 1


@njit
def long_loop(out, a):
    for i in range(a.size):
        out[i % 32] = (out[i % 32] * 31 + a[i]) & 0xFFFFFF


@njit
def row_maxima(out, a):
    for row in range(out.size):
        out[row] = a[row].argmax()


@njit
def sorted_rows(out, a):
    for row in range(len(a)):
        out[row, :, 0] = a[row, :, 0][np.argsort(a[row, :, 0])]


@njit
def convolve(out, a, taps):
    for i in range(a.size):
        for j in range(min(taps.size, a.size - i)):
            out[i] += a[i + j] * taps[j]
