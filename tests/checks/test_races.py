"""Races that barriers and syncwarps prevent, or fail to."""

import numpy as np
import pytest
from numba import float64, int32

from simt import cuda
from tests.checks.verdicts import FULL, clean, findings_of, has, ramp, run, zeros


@has("race")
def test_a_shuffle_orders_nothing():
    def k(out):
        s, t = cuda.shared.array(32, int32), cuda.threadIdx.x
        s[t] = t
        v = cuda.shfl_xor_sync(FULL, t, 1)
        out[t] = s[v]

    run(k, (1, 32), zeros(32))


@has("race")
def test_a_fence_is_not_a_barrier():
    def k(out, a):
        t = cuda.threadIdx.x
        a[t] = t
        cuda.threadfence()
        out[t] = a[63 - t]

    run(k, (1, 64), zeros(64), zeros(64))


@pytest.mark.parametrize("masks", [(3, 6), (6, 3)])
def test_syncwarps_pass_order_on_only_forwards(masks):
    def k(out, a):
        t = cuda.threadIdx.x
        if t == 0:
            a[0] = 5
        for mask in masks:
            if mask >> t & 1:
                cuda.syncwarp(mask)
        if t == 2:
            out[0] = a[0]

    assert len(findings_of(run, k, (1, 4), zeros(1), zeros(1))) == (masks == (6, 3))


@clean
def test_syncwarps_meet_across_branches():
    def k(out, a):
        t = cuda.threadIdx.x
        if t == 31:
            a[0] = 5
            cuda.syncwarp()
        else:
            cuda.syncwarp()
            out[t] = a[0]

    assert run(k, (1, 32), zeros(31), zeros(1)).tolist() == [5] * 31


@clean
def test_a_thread_writes_and_exits_before_the_barrier():
    def k(out, a):
        t = cuda.threadIdx.x
        if t >= 32:
            a[t - 32] = t
            return
        cuda.syncthreads()
        out[t] = a[t]

    assert run(k, (1, 64), zeros(32), zeros(32))[0] == 32


@has("race")
def test_a_store_of_the_value_already_there():
    def k(out, a):
        t = cuda.threadIdx.x
        if t == 0:
            a[0] = 1
        out[t] = a[0]

    run(k, (1, 8), zeros(8), ramp(1))


@has("race")
def test_each_block_stores_its_own_number():
    def k(out):
        out[0] = cuda.blockIdx.x

    run(k, (2, 32), zeros(1))


@has("race")
def test_a_scatter_with_one_repeated_index():
    def k(out, where):
        out[where[cuda.grid(1)]] = cuda.grid(1)

    run(k, (4, 32), zeros(128), np.arange(128) % 127)


@clean
def test_a_scatter_by_a_permutation():
    def k(out, where):
        out[where[cuda.grid(1)]] += cuda.grid(1)

    run(k, (4, 32), zeros(128), np.random.default_rng(0).permutation(128))


@has("race")
def test_the_second_axis_of_the_block_is_forgotten():
    def k(out):
        out[cuda.threadIdx.x] += 1

    run(k, (1, (8, 2)), zeros(8))


@has("race")
def test_a_counter_is_read_while_others_add():
    def k(out):
        count = cuda.shared.array(1, int32)
        if cuda.threadIdx.x == 0:
            count[0] = 0
        cuda.syncthreads()
        slot = cuda.atomic.add(count, 0, 1)
        if cuda.threadIdx.x == 63:
            out[0] = count[0] + slot

    run(k, (1, 64), zeros(1))


@has("race")
def test_bins_are_cleared_without_a_barrier():
    def k(out):
        bins, t = cuda.shared.array(4, int32), cuda.threadIdx.x
        if t < 4:
            bins[t] = 0
        cuda.atomic.add(bins, t % 4, 1)
        cuda.syncthreads()
        if t < 4:
            out[t] = bins[t]

    run(k, (1, 64), zeros(4))


@pytest.mark.parametrize("offset", [8, 16])
def test_dynamic_shared_arrays_overlap_unless_sliced_apart(offset):
    def k(out):
        t = cuda.threadIdx.x
        wide, narrow = cuda.shared.array(0, float64), cuda.shared.array(0, int32)[offset:]
        wide[t] = t + 0.1
        narrow[t] = t

    assert len(findings_of(run, k, (1, 8, 0, 96), zeros(1))) == (offset == 8)


@clean
def test_neighbouring_bytes_and_fields_do_not_race():
    def k(small, points):
        t = cuda.threadIdx.x
        small[t] += 1
        if t % 2:
            points[t // 2].x = t
        else:
            points[t // 2].n = t

    run(k, (1, 8), zeros(8, np.uint8), zeros(4, np.dtype([("x", np.float32), ("n", np.int16)], align=True)))


@has("race")
def test_a_view_of_bytes_made_in_the_kernel():
    def k(out, a):
        t = cuda.threadIdx.x
        a[t] = t
        out[t] = a.view(np.uint8)[t]

    run(k, (1, 8), zeros(8), zeros(8))


@pytest.mark.parametrize("start", [7, 8])
def test_slices_of_one_device_array(start):
    def k(out, a):
        out[cuda.grid(1)] = a[cuda.grid(1)]

    a = cuda.to_device(ramp(16))
    assert len(findings_of(run, k, (1, 8), a[:8], a[start:])) == 8 - start


@has("race")
def test_a_transpose_in_place():
    def k(a):
        x, y = cuda.grid(2)
        v = a[x, y]
        cuda.syncthreads()
        a[y, x] = v

    run(k, ((2, 2), (4, 4)), ramp(64).reshape(8, 8))


@pytest.mark.parametrize("synced", [False, True])
def test_buffers_that_swap_roles(synced):
    def k(a, b):
        i, grid = cuda.grid(1), cuda.cg.this_grid()
        for _ in range(3):
            b[i] = a[(i + 1) % a.size]
            a, b = b, a
            if synced:
                grid.sync()
            else:
                cuda.syncthreads()

    assert len(findings_of(run, k, (2, 8), ramp(16), zeros(16))) == (not synced)


@clean
def test_double_buffering_needs_one_barrier_a_trip():
    def k(out):
        s, t = cuda.shared.array((2, 64), int32), cuda.threadIdx.x
        for trip in range(4):
            s[trip % 2, t] = trip
            cuda.syncthreads()
            out[t] += s[trip % 2, 63 - t]

    assert run(k, (1, 64), zeros(64))[0] == 6


@has("race")
def test_a_device_function_reuses_its_shared_array():
    @cuda.jit(device=True)
    def broadcast(v):
        s = cuda.shared.array(1, int32)
        if cuda.threadIdx.x == 0:
            s[0] = v
        cuda.syncthreads()
        return s[0]

    def k(out):
        out[cuda.grid(1)] = broadcast(cuda.blockIdx.x + 1) + broadcast(cuda.blockIdx.x + 2)

    run(k, (1, 64), zeros(64))


@has("race")
def test_only_one_block_skips_its_barrier():
    def k(out):
        s, t = cuda.shared.array(64, int32), cuda.threadIdx.x
        s[t] = t
        if cuda.blockIdx.x != 5:
            cuda.syncthreads()
        out[cuda.grid(1)] = s[63 - t]

    run(k, (7, 64), zeros(7 * 64))


@clean
def test_every_thread_stores_the_same_nan():
    def k(out):
        out[0] = np.nan

    run(k, (2, 8), zeros(1, np.float32))


@clean
def test_every_thread_stores_the_same_sum_in_a_loop():
    def k(out):
        for _ in range(3):
            out[0] = 4

    run(k, (2, 8), zeros(1))


@has("race")
def test_every_thread_stores_the_same_series_of_values():
    def k(out):
        for j in range(3):
            out[0] = j

    run(k, (1, 8), zeros(1))


@clean
def test_a_launch_boundary_orders_everything():
    def k(out, a):
        out[cuda.grid(1)] = a[63 - cuda.grid(1)]

    a, b = cuda.to_device(ramp(64)), cuda.to_device(zeros(64))
    run(k, (2, 32), b, a)
    run(k, (2, 32), a, b)


@has("race", "race")
def test_two_missing_barriers_on_two_arrays_are_two_findings():
    def k(out, a, b):
        t = cuda.threadIdx.x
        a[t] = t
        v = a[7 - t]
        cuda.syncthreads()
        b[t] = v
        out[t] = b[7 - t]

    run(k, (1, 8), zeros(8), zeros(8), zeros(8))


@has("race")
def test_one_missing_barrier_for_two_arrays_is_one_finding():
    def k(out, a, b):
        t = cuda.threadIdx.x
        a[t] = t
        b[t] = t
        v = a[7 - t]
        out[t] = v + b[7 - t]

    run(k, (1, 8), zeros(8), zeros(8), zeros(8))
