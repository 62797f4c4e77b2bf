"""Atomics: each with each type, in global and in shared memory."""

import numpy as np
from numba import cuda, float32, int32

from tests.hardware.programs.common import FLOATS, WORDS, edge_pairs, edges, for_each, numbers, run


def _on_every_pair_of_edges(update, dtype):
    """Rows: a global cell and its old value, a shared cell and its old value, and both with the result unused."""
    element = np.dtype(dtype).type

    def kernel(out, cells, values):
        t = cuda.threadIdx.x
        shared = cuda.shared.array((2, 144), element)
        out[0, t] = out[4, t] = shared[0, t] = shared[1, t] = cells[t]
        out[1, t] = update(out[0], t, values[t])
        out[3, t] = update(shared[0], t, values[t])
        update(out[4], t, values[t])
        update(shared[1], t, values[t])
        out[2, t], out[5, t] = shared[0, t], shared[1, t]

    return run(kernel, (1, 144), np.zeros((6, 144), dtype), *edge_pairs(dtype))[0]


_UPDATES = {
    "add": lambda a, i, v: cuda.atomic.add(a, i, v),
    "sub": lambda a, i, v: cuda.atomic.sub(a, i, v),
    "max": lambda a, i, v: cuda.atomic.max(a, i, v),
    "min": lambda a, i, v: cuda.atomic.min(a, i, v),
    "nanmax": lambda a, i, v: cuda.atomic.nanmax(a, i, v),
    "nanmin": lambda a, i, v: cuda.atomic.nanmin(a, i, v),
    "and": lambda a, i, v: cuda.atomic.and_(a, i, v),
    "or": lambda a, i, v: cuda.atomic.or_(a, i, v),
    "xor": lambda a, i, v: cuda.atomic.xor(a, i, v),
    "exch": lambda a, i, v: cuda.atomic.exch(a, i, v),
    "inc": lambda a, i, v: cuda.atomic.inc(a, i, v),
    "dec": lambda a, i, v: cuda.atomic.dec(a, i, v),
    "cas": lambda a, i, v: cuda.atomic.cas(a, i, v, 42),
}


@for_each(*(f"{name} {dtype}" for name in _UPDATES for dtype in WORDS + FLOATS))
def every_atomic(variant):
    name, dtype = variant.split()
    return _on_every_pair_of_edges(cuda.jit(device=True)(_UPDATES[name]), dtype)


@for_each("int8", "uint16", "float16", "complex64", "bool")
def add_to_an_unusual_type(dtype):
    def kernel(out):
        cuda.atomic.add(out, 0, 1)

    return run(kernel, (1, 3), np.zeros(4, dtype))


@for_each(*WORDS, "float32")
def the_operand_is_converted_to_the_cell(dtype):
    def kernel(out, wide, real):
        cuda.atomic.add(out, 0, wide[0])
        cuda.atomic.max(out, 1, wide[0])
        cuda.atomic.min(out, 2, wide[1])
        cuda.atomic.add(out, 3, real[0])
        cuda.atomic.sub(out, 4, True)

    return run(kernel, (1, 1), np.full(5, 9, dtype), np.int64([2**32 + 3, -1]), np.float64([2.75]))


@for_each(*WORDS, *FLOATS)
def the_type_of_the_old_value(dtype):
    def kernel(out, cells):
        out[0] = cuda.atomic.add(cells, 0, 1) - 8
        out[1] = cuda.atomic.max(cells, 1, 1) / 3
        out[2] = -cuda.atomic.min(cells, 2, 1)

    return run(kernel, (1, 1), np.zeros(3), np.full(3, 7, dtype))


def many_subnormals_in_one_cell():
    def kernel(out, tiny):
        shared = cuda.shared.array(1, float32)
        if cuda.threadIdx.x == 0:
            shared[0] = 0
        cuda.syncthreads()
        cuda.atomic.add(out, 0, tiny)
        cuda.atomic.add(shared, 0, tiny)
        cuda.syncthreads()
        if cuda.threadIdx.x == 0:
            out[1] = shared[0]

    return run(kernel, (1, 64), np.zeros(2, np.float32), np.float32(1e-40))


def normal_operands_with_a_subnormal_sum():
    def kernel(out, a):
        cuda.atomic.add(out, cuda.threadIdx.x, a[cuda.threadIdx.x])

    return run(kernel, (1, 2), np.float32([2e-38, -2e-38]), np.float32([-1.5e-38, 1.5e-38]))


@for_each(*FLOATS)
def contended_extremes_with_nan(dtype):
    def kernel(out, a):
        value = a[cuda.grid(1) % a.size]
        for start in range(2):
            cuda.atomic.max(out, (0, start), value)
            cuda.atomic.min(out, (1, start), value)
            cuda.atomic.nanmax(out, (2, start), value)
            cuda.atomic.nanmin(out, (3, start), value)

    return run(kernel, (3, 50), np.array([[0.5, np.nan]] * 4, dtype), edges(dtype))


@for_each(0.0, -0.0, np.nan)
def the_first_zero_keeps_its_sign(start):
    def kernel(out, a):
        for value in a:
            cuda.atomic.nanmax(out, 0, value)
            cuda.atomic.nanmin(out, 1, value)
            cuda.atomic.max(out, 2, value)
            cuda.atomic.min(out, 3, value)
            cuda.syncthreads()

    return run(kernel, (1, 40), np.full(4, start), np.float64([-0.0, 0.0, np.nan, 0.0]))


def indices_of_every_form():
    def kernel(cube, small):
        t = cuda.threadIdx.x
        cuda.atomic.add(cube, (t % 2, t % 3, t % 4), 1)
        cuda.atomic.add(cube, (-1, -1, -2), 100)
        cuda.atomic.add(cube[1, :, 2], small[t], 10_000)
        cuda.atomic.add(cube[0, 0, ::-1], t % 4, t * 1_000_000)
        cuda.atomic.add(cube.T[3], (small[t], 0), 7)

    return run(kernel, (1, 40), np.zeros((2, 3, 4), np.int64), numbers(40, "uint8", high=3))


def a_tuple_of_one_index():
    def kernel(out):
        cuda.atomic.add(out, (1,), 5)

    return run(kernel, (1, 3), np.zeros(2, np.int32))


def increments_wrap_under_contention():
    def kernel(tickets, cells):
        i = cuda.grid(1)
        tickets[0, i] = cuda.atomic.inc(cells, 0, 6)
        tickets[1, i] = cuda.atomic.dec(cells, 1, 6)

    tickets, cells = run(kernel, (3, 33), np.zeros((2, 99), np.int64), np.uint64([50, 50]))
    return np.sort(tickets), cells


def exchanges_lose_nothing():
    def kernel(out):
        i = cuda.grid(1)
        out[i + 1] = cuda.atomic.exch(out, 0, i + 1)

    return np.sort(run(kernel, (3, 40), np.zeros(121, np.int64))[0])


def one_thread_wins_a_compare_and_swap():
    def kernel(winners, cell):
        if cuda.atomic.compare_and_swap(cell, -1, 5) == -1:
            cuda.atomic.add(winners, 0, 1)

    return run(kernel, (4, 64), np.zeros(1, np.int32), np.int32([-1]))


def a_float_maximum_by_compare_and_swap_on_its_bits():
    def kernel(best, a):
        bits = best.view(np.int32)
        mine, seen = a[cuda.grid(1)], cuda.atomic.add(bits, 0, 0)
        while int32(seen).view(np.float32) < mine:
            seen = cuda.atomic.cas(bits, 0, seen, float32(mine).view(np.int32))

    return run(kernel, (2, 48), np.float32([-np.inf]), numbers(96, "float32", -500, -3))


def a_hash_set_by_linear_probing():
    def kernel(table, keys):
        key = keys[cuda.grid(1)]
        slot = key * 2654435761 % table.size
        while cuda.atomic.cas(table, slot, -1, key) not in (-1, key):
            slot = (slot + 1) % table.size

    return np.sort(run(kernel, (2, 64), np.full(101, -1, np.int64), numbers(128, "int64", high=90))[0])


def atomics_on_a_field_and_on_dynamic_shared_memory():
    def kernel(cells):
        counts = cuda.shared.array(0, np.uint64)[1:]
        t = cuda.threadIdx.x
        if t < 3:
            counts[t] = 0
        cuda.syncthreads()
        cuda.atomic.sub(counts, t % 3, t)
        cuda.syncthreads()
        cuda.atomic.xor(cells[t % 2].bits, t % 3, counts[t % 3] >> np.uint64(t % 7))

    return run(kernel, (1, 50, 0, 32), np.zeros(2, np.dtype([("n", "i4"), ("bits", "u8", 3)], align=True)))[0]["bits"]
