"""Small kernels that each call for a different verdict."""

import math

import numpy as np

from simt import cuda


@cuda.jit
def double(out, a):
    i = cuda.grid(1)
    out[i] = a[i] + a[i]


@cuda.jit
def square_plus(out, a):
    i = cuda.grid(1)
    out[i] = a[i] * a[i] + a[i]


@cuda.jit
def sine(out, a):
    i = cuda.grid(1)
    out[i] = math.sin(a[i])


@cuda.jit
def atomic_sum(out, a):
    cuda.atomic.add(out, 0, a[cuda.grid(1)])


@cuda.jit
def tickets(out, counter):
    out[cuda.grid(1)] = cuda.atomic.add(counter, 0, 1)


@cuda.jit
def lost_updates(out, a):
    out[0] += a[cuda.grid(1)]


@cuda.jit
def past_the_end(out, a):
    out[cuda.grid(1) + 1] = a[0]


@cuda.jit
def split_barrier(out, a):
    if cuda.threadIdx.x < 5:
        cuda.syncthreads()
        out[cuda.grid(1)] = 1
    else:
        out[cuda.grid(1)] = 2
        cuda.syncthreads()


@cuda.jit
def not_in_own_mask(out, a):
    out[cuda.grid(1)] = cuda.shfl_sync(1, a[0], 0)


@cuda.jit
def waits_for_ever(out, a):
    while cuda.atomic.add(out, 0, 0) == 0:
        pass


UNSAFE = (past_the_end, split_barrier, not_in_own_mask, waits_for_ever)


def floats(size=64):
    return np.zeros(size, np.float32), np.random.default_rng(0).uniform(0.5, 2, size).astype(np.float32)
