"""Barriers, atomics and grid syncs. Each result is held against an H100's."""

import numpy as np

from simt import cuda
from simt.cuda import int32
from simt.cuda.random import create_xoroshiro128p_states, xoroshiro128p_uniform_float32
from tests.checks.verdicts import run
from tests.conformance.recorded import as_recorded, ints


@as_recorded()
def test_counting_barriers():
    def k(out):
        t = cuda.threadIdx.x
        out[0, t] = cuda.syncthreads_count(int32(t % 3 == 0))
        out[1, t] = cuda.syncthreads_and(int32(t < 69))
        out[2, t] = cuda.syncthreads_or(int32(t == 69))

    return run(k, (1, 70), np.zeros((3, 70), np.int32))


@as_recorded()
def test_threads_exit_before_a_barrier():
    def k(out, a):
        t = cuda.threadIdx.x
        s = cuda.shared.array(96, int32)
        if t >= a.size:
            return
        s[t] = a[t]
        cuda.syncthreads()
        out[t] = s[a.size - 1 - t]

    return run(k, (1, 96), np.zeros(50, np.int32), ints(50))


@as_recorded()
def test_atomics():
    def k(out, unsigned, a):
        v = a[cuda.grid(1)]
        cuda.atomic.add(out, 0, v)
        cuda.atomic.sub(out, 1, v)
        cuda.atomic.max(out, 2, v)
        cuda.atomic.min(out, 3, v - 50)
        cuda.atomic.or_(out, 4, v)
        cuda.atomic.xor(out, 5, v)
        cuda.atomic.inc(unsigned, 0, 9)
        cuda.atomic.dec(unsigned, 1, 9)

    unsigned = np.zeros(2, np.uint32)
    return run(k, (3, 47), np.zeros(6, np.int32), unsigned, ints(141)), unsigned


@as_recorded()
def test_atomic_tickets_are_unique():
    def k(out, counter):
        out[cuda.grid(1)] = cuda.atomic.add(counter, 0, 1)

    return np.sort(run(k, (3, 50), np.zeros(150, np.int32), np.zeros(1, np.int32)))


@as_recorded()
def test_spin_lock_inside_a_warp():
    def k(out, lock):
        while cuda.atomic.cas(lock, 0, 0, 1) != 0:
            pass
        cuda.threadfence()
        out[0] += 1
        cuda.threadfence()
        cuda.atomic.exch(lock, 0, 0)

    return run(k, (2, 40), np.zeros(1, np.int32), np.zeros(1, np.int32))


@as_recorded()
def test_last_block_finishes_the_sum():
    def k(out, partial, done):
        if cuda.threadIdx.x == 0:
            partial[cuda.blockIdx.x] = cuda.blockIdx.x + 1
            cuda.threadfence()
            if cuda.atomic.add(done, 0, 1) == cuda.gridDim.x - 1:
                cuda.threadfence()
                total = 0
                for b in range(cuda.gridDim.x):
                    total += partial[b]
                out[0] = total

    return run(k, (9, 32), np.zeros(1, np.int32), np.zeros(9, np.int32), np.zeros(1, np.int32))


@as_recorded()
def test_grid_sync():
    def k(out):
        i = cuda.grid(1)
        grid = cuda.cg.this_grid()
        for row in range(1, out.shape[0]):
            out[row, i] = out[row - 1, out.shape[1] - 1 - i] + i
            grid.sync()

    return run(k, (3, 32), np.zeros((4, 96), np.int32))


@as_recorded()
def test_random_numbers():
    def k(out, states):
        i = cuda.grid(1)
        for j in range(3):
            out[j, i] = xoroshiro128p_uniform_float32(states, i)

    return run(k, (1, 8), np.zeros((3, 8), np.float32), create_xoroshiro128p_states(8, seed=1))
