"""Indices are checked against each axis of the very array or slice that they index."""

import numpy as np
import pytest
from numba import float32, float64, int32

from simt import cuda
from tests.checks.verdicts import clean, findings_of, has, one_schedule, ramp, run, zeros


@has("out-of-bounds")
def test_past_a_slice_but_inside_its_array():
    def k(out, a):
        window = a[4:8]
        out[cuda.grid(1)] = window[cuda.grid(1)]

    run(k, (1, 5), ramp(5), ramp(16))


@has("out-of-bounds")
def test_past_a_slice_whose_length_differs_by_thread():
    def k(out, a):
        t = cuda.threadIdx.x
        out[t] = a[t:][2]

    run(k, (1, 8), ramp(8), ramp(9))


@clean
def test_slices_are_clipped_and_may_be_empty():
    def k(out, a):
        t = cuda.threadIdx.x
        for x in a[t * 4 : t * 4 + 4]:
            out[t] += x

    assert run(k, (1, 4), zeros(4), ramp(6)).tolist() == [10, 11, 0, 0]


@has("out-of-bounds")
def test_past_a_device_array_sliced_on_the_host():
    def k(out):
        out[cuda.grid(1)] = 1

    run(k, (1, 9), cuda.to_device(ramp(32))[8:16])


@has("out-of-bounds")
def test_past_a_strided_and_reversed_view():
    def k(out, a):
        out[cuda.grid(1)] = a[::-3][cuda.grid(1)]

    run(k, (1, 5), ramp(5), ramp(12))


@has("out-of-bounds")
def test_a_row_that_does_not_exist_is_used_in_a_device_function():
    @cuda.jit(device=True)
    def first(row):
        return row[0]

    def k(out, a):
        out[cuda.grid(1)] = first(a[cuda.grid(1)])

    run(k, (1, 5), ramp(5), zeros((4, 4)))


@clean
def test_a_row_that_does_not_exist_is_never_used():
    def k(out, a):
        i = cuda.grid(1)
        row = a[i]
        if i < a.shape[0]:
            out[i] = row[0]

    run(k, (1, 8), ramp(8), zeros((4, 4)))


@has("out-of-bounds")
def test_axes_swapped():
    def k(out):
        x, y = cuda.grid(2)
        out[x, y] = 1

    run(k, (1, (8, 4)), zeros((4, 8)))


@pytest.mark.parametrize("index", [-9, 8, 2**32, -(2**62)])
@has("out-of-bounds")
def test_atomic(index):
    def k(bins, index):
        cuda.atomic.add(bins, index, 1)

    run(k, (2, 8), zeros(8), index)


@has("out-of-bounds")
def test_atomic_on_the_second_axis_of_shared_memory():
    def k(out):
        s, t = cuda.shared.array((4, 4), int32), cuda.threadIdx.x
        s[t // 4, t % 4] = 0
        cuda.syncthreads()
        cuda.atomic.max(s, (0, t % 5), t)

    run(k, (1, 16), zeros(1))


@has("out-of-bounds")
def test_an_unsigned_index_that_went_below_zero():
    def k(out, a, index):
        out[0] = a[index[0] - index[1]]

    run(k, (1, 1), zeros(1), ramp(4), np.uint64([0, 1]))


@has("out-of-bounds")
def test_constant_memory():
    table = ramp(4)

    def k(out):
        out[cuda.grid(1)] = cuda.const.array_like(table)[cuda.grid(1)]

    run(k, (1, 5), zeros(5))


@has("out-of-bounds")
def test_a_load_whose_value_is_dropped():
    def k(out, a):
        t = cuda.threadIdx.x
        right = a[t + 1]
        out[t] = right if t < 7 else 0

    run(k, (1, 8), zeros(8), ramp(8))


@has("out-of-bounds")
def test_the_guard_comes_after_the_load():
    def k(out, a):
        i = cuda.grid(1)
        if a[i] > 0 and i < a.size:
            out[i] = 1

    run(k, (2, 8), zeros(10), ramp(10))


@has("out-of-bounds")
def test_one_missing_guard_over_several_lines_and_arrays():
    def k(out, a, b):
        i = cuda.grid(1)
        x = a[i]
        y = b[i]
        out[i] = x + y

    run(k, (2, 8), zeros(10), ramp(10), ramp(10))


@has("out-of-bounds", "out-of-bounds")
def test_two_unrelated_mistakes_are_two_findings():
    def k(out, a, b):
        i = cuda.grid(1)
        x = a[i + 1]
        out[i] = x + b[i - 20]

    run(k, (1, 8), zeros(8), ramp(8), ramp(16))


@has("out-of-bounds")
def test_one_part_of_dynamic_shared_memory_runs_into_the_next():
    def k(out):
        s, t = cuda.shared.array(0, float32), cuda.threadIdx.x
        keys, values = s[:8], s[8:]
        keys[t], values[t] = t, t
        cuda.syncthreads()
        out[t] = keys[t + 1]

    run(k, (1, 8, 0, 64), zeros(8))


@has("out-of-bounds")
def test_dynamic_shared_memory_sized_for_a_narrower_type():
    def k(out):
        cuda.shared.array(0, float64)[cuda.threadIdx.x] = 1

    run(k, (1, 8, 0, 32), zeros(8))


@has("out-of-bounds")
def test_an_empty_array():
    def k(out, a):
        out[0] = a[-1]

    run(k, (1, 1), zeros(1), zeros(0))


@has("out-of-bounds")
def test_a_field_of_a_record_past_the_end():
    def k(points):
        points[cuda.grid(1)].x = 1

    run(k, (1, 5), zeros(4, np.dtype([("x", np.float32), ("n", np.int32)])))


@has("out-of-bounds")
def test_a_search_that_runs_off_the_end_does_not_hang():
    def k(out, a):
        j = 0
        while a[j] != 99:
            j += 1
        out[0] = j

    run(k, (1, 1), zeros(1), ramp(8))


@one_schedule
@has("out-of-bounds")
def test_only_the_last_thread_of_a_large_grid():
    def k(out):
        i = cuda.grid(1)
        if i <= out.size:
            out[i] = i

    run(k, (1200, 256), zeros(300_000))


def test_a_bad_store_touches_nothing_and_the_next_launch_works():
    @cuda.jit
    def k(out):
        out[cuda.grid(1)] = 7

    whole = cuda.to_device(zeros(8))
    assert findings_of(k[1, 8], whole[:4])[0].count == 4
    assert not whole.copy_to_host()[4:].any()
    k[1, 8](whole)
    assert whole.copy_to_host().tolist() == [7] * 8
