"""Views, slices, records, and shared, local and constant arrays."""

import numpy as np
from numba import cuda, float32, float64, int32, uint8

from tests.hardware.programs.common import for_each, fractions, numbers, run

_PARTICLE = [("tag", "u1"), ("mass", "f8"), ("count", "i2"), ("place", "f4", 3), ("grid", "i4", (2, 2))]
_TABLE = np.asfortranarray(np.arange(12, dtype=np.int16).reshape(3, 4))


def slices_with_any_bounds_and_step():
    def kernel(out, a, bounds):
        i = cuda.grid(1)
        start, stop, step = bounds[i]
        for row, part in enumerate((a[start:stop:step], a[start::step], a[:stop:step], a[::-1][start:stop:step])):
            for value in part:
                out[row, i] = out[row, i] * 11 + value
            out[4 + row, i] = len(part)

    ends = (-12, -7, -1, 0, 3, 6, 7, 12)
    bounds = np.array([(start, stop, step) for start in ends for stop in ends for step in (-9, -2, -1, 1, 3)])
    return run(kernel, (5, 64), np.zeros((8, 320), np.int64), np.arange(1, 8), bounds)[0]


def attributes_of_views():
    def kernel(out, a):
        view = a[::-2, 1:, 3]
        out[0], out[1] = view.shape
        out[2], out[3] = view.strides
        out[4], out[5], out[6] = view.size, view.ndim, view.itemsize
        out[7], out[8], out[9] = view.T[1, 2], a[..., 1][2, 1], a[1, ..., -1][2]
        out[10], out[11] = a.T.strides[0], a[2:2].size

    return run(kernel, (1, 1), np.zeros(12, np.int64), numbers((5, 4, 6), "int16"))


def assigning_to_slices():
    def kernel(out):
        t = cuda.threadIdx.x
        out[t, :] = t
        out[t, ::-3] = -1.9
        out[t, 1:3] = (7, 8)
        out[t][4:][t:] = 9

    return run(kernel, (1, 4), np.zeros((4, 9), np.int32))


def copying_one_slice_to_another():
    def kernel(out, a):
        t = cuda.threadIdx.x
        out[t, :] = a[t, ::-1]

    return run(kernel, (1, 4), np.zeros((4, 5), np.int32), fractions((4, 5)))


@for_each("int8", "uint8", "int16", "uint32", "uint64", "bool")
def an_index_of_another_type(dtype):
    def kernel(out, a, indices):
        t = cuda.threadIdx.x
        out[t] = a[indices[t]]

    indices = np.int64([0, 1, 127, -1 if dtype.startswith("int") else 200]).astype(dtype)
    return run(kernel, (1, 4), np.zeros(4, np.int64), np.arange(256), indices)[0]


def dynamic_shared_memory_carved_into_types():
    def kernel(out):
        t = cuda.threadIdx.x
        doubles = cuda.shared.array(0, float64)[:8]
        words = cuda.shared.array(0, int32)[16:24]
        octets = cuda.shared.array(0, uint8)
        doubles[t], words[t] = t / 3, -t
        cuda.syncthreads()
        for k in range(12):
            out[t, k] = octets[95 - 12 * t - k]

    return run(kernel, (1, 8, 0, 96), np.zeros((8, 12), np.uint8))


@for_each(0, 7, 100, 4096)
def the_size_of_dynamic_shared_memory(size):
    def kernel(out):
        words, doubles = cuda.shared.array(0, int32), cuda.shared.array(0, float64)
        out[0], out[1], out[2], out[3] = words.size, len(doubles), words[3:].size, doubles[::-2].shape[0]

    return run(kernel, (1, 1, 0, size), np.zeros(4, np.int64))


def dynamic_shared_memory_beside_static():
    @cuda.jit(device=True)
    def last_word():
        return cuda.shared.array(0, int32)[-1]

    def kernel(out):
        t = cuda.threadIdx.x
        fixed, loose = cuda.shared.array(8, int32), cuda.shared.array(0, int32)
        fixed[t], loose[t] = t, 100 + t + cuda.blockIdx.x
        cuda.syncthreads()
        out[cuda.grid(1)] = fixed[7 - t] + 1000 * last_word() + loose[::-1][t]

    return run(kernel, (2, 8, 0, 32), np.zeros(16, np.int32))


def a_device_function_has_one_shared_array():
    @cuda.jit(device=True)
    def exchange(value):
        kept = cuda.shared.array(1, int32)
        old = kept[0] if value else 0
        kept[0] = value
        return old

    def kernel(out):
        for value in range(3):
            out[value] = exchange(5 * value) + 100 * exchange(value + 1)

    return run(kernel, (1, 1), np.zeros(3, np.int32))


def calls_with_other_literals_have_shared_arrays_of_their_own():
    @cuda.jit(device=True)
    def cell(writing, value):
        kept = cuda.shared.array(1, int32)
        if writing:
            kept[0] = value
        return kept[0]

    def kernel(out, yes, no):
        cell(yes, 1)
        cell(yes, 2)
        cell(yes, out[0] + 3)
        out[0], out[1] = cell(no, 1), cell(no, out[0] + 4)

    return run(kernel, (1, 1), np.zeros(2, np.int32), True, False)


def views_of_another_type():
    def kernel(out, a):
        t = cuda.threadIdx.x
        out[0, t] = a.view(np.uint32)[t]
        out[1, t] = a.view(np.int8)[4 * t + 3]
        out[2, t] = a.view(np.int64)[t // 2]
        mine = cuda.local.array(2, float32)
        mine[0], mine[1] = a[t], -a[t]
        out[3, t] = mine.view(np.int64)[0]

    return run(kernel, (1, 8), np.zeros((4, 8), np.int64), fractions(8))


@for_each("C", "F")
def iterating_over_a_matrix(order):
    def kernel(out, a):
        for k, value in enumerate(a.flat):
            out[0, k] = value
        for r, row in enumerate(a):
            out[1, r] = row[-1]
        for (r, c), value in np.ndenumerate(a):
            out[2, r + 3 * c] = value
        for k, index in enumerate(np.ndindex(a.shape)):
            out[3, k] = a[index] + a.flat[k]

    return run(kernel, (1, 1), np.zeros((4, 12), np.int32), np.asarray(numbers((3, 4)), order=order))


def swapping_two_buffers():
    def kernel(out, a):
        t = cuda.threadIdx.x
        old, new = cuda.shared.array(32, int32), cuda.shared.array(32, int32)
        old[t] = a[t]
        for step in range(5):
            cuda.syncthreads()
            new[t] = old[t] + (old[t - (1 << step)] if t >= 1 << step else 0)
            old, new = new, old
        out[t] = old[t]

    return run(kernel, (1, 32), np.zeros(32, np.int32), numbers(32))


def lanes_choose_among_memory_spaces():
    def kernel(out, a):
        t = cuda.threadIdx.x
        shared, mine = cuda.shared.array(32, int32), cuda.local.array(32, int32)
        shared[t], mine[t] = 1000, 2000
        chosen = shared if t % 3 == 0 else mine if t % 3 == 1 else a[::-1]
        chosen[t] += t
        out[t] = chosen[t] + shared[t] + mine[t]

    return run(kernel, (1, 32), np.zeros(32, np.int32), numbers(32))


def a_constant_array_in_fortran_order():
    def kernel(out):
        table, t = cuda.const.array_like(_TABLE), cuda.threadIdx.x
        out[0, t] = table[t % 3, t // 3] + 100 * _TABLE[::-1][t % 3, -1]
        out[1, t] = table.strides[0] + 100 * _TABLE.strides[1]

    return run(kernel, (1, 12), np.zeros((2, 12), np.int32))


def fields_narrow_what_is_stored_in_them():
    def kernel(particles):
        t = cuda.threadIdx.x
        mine = particles[t]
        mine.tag, mine.mass, mine["count"] = 250 + 2 * t, t / 7, 20_000 * t
        mine.place[t % 3] = mine.mass
        mine.grid[t % 2, 1] = mine.tag + mine.count

    (particles,) = run(kernel, (1, 6), np.zeros(6, np.dtype(_PARTICLE, align=True)))
    return [particles[name] for name in particles.dtype.names]


def a_record_is_a_reference():
    def kernel(pairs):
        pairs[0], pairs[1] = pairs[1], pairs[0]
        kept = pairs[2]
        pairs[2].key = 99
        pairs[3] = kept
        pairs.value[4] = pairs["key"][3]

    return run(kernel, (1, 1), np.array([(k, k / 2) for k in range(5)], [("key", "i4"), ("value", "f4")]))


def records_in_shared_and_local_memory():
    pair = np.dtype([("key", "i2"), ("value", "f8")], align=True)

    def kernel(out):
        t = cuda.threadIdx.x
        shared, mine = cuda.shared.array(8, pair), cuda.local.array(1, pair)
        mine[0].key, mine[0].value = t, t / 4
        shared[t] = mine[0]
        cuda.syncthreads()
        out[t] = shared[7 - t].key + shared[t].value

    return run(kernel, (1, 8), np.zeros(8))


def booleans_and_complex_numbers_in_shared_memory():
    def kernel(out, flags):
        t = cuda.threadIdx.x
        seen, roots = cuda.shared.array(8, np.bool_), cuda.shared.array(8, np.complex64)
        seen[t], roots[t] = t & 6, complex(t, -t / 2)
        cuda.syncthreads()
        out[t] = roots[7 - t].conjugate() * seen[t]
        flags[t] = seen[7 - t] + seen[t]

    return run(kernel, (1, 8), np.zeros(8, np.complex128), np.zeros(8, np.int8))


def arrays_with_no_axis_and_with_no_cell():
    def kernel(out, single, empty):
        single[()] += 2
        out[0], out[1], out[2], out[3] = single.size, single.ndim, empty.size, empty.shape[1]

    return run(kernel, (1, 1), np.zeros(4, np.int64), np.array(5.5), np.zeros((0, 3)))


def vector_types():
    def kernel(out, a):
        pair = cuda.float32x2(a[0], a[1])
        four = cuda.float32x4(pair, 1, a[2])
        small = cuda.uint8x3(300, -1, 2.9)
        out[0], out[1], out[2], out[3], out[4], out[5] = four.x, four.z, four.w, small.x, small.y, small.z

    return run(kernel, (1, 1), np.zeros(6), fractions(3, "float64"))
