"""An undefined value is a fault once it decides something, and not before."""

import numpy as np
import pytest
from numba import float32, float64, int32, uint8

from simt import cuda
from tests.checks.verdicts import FULL, clean, findings_of, has, one_schedule, ramp, run, zeros


@cuda.jit(device=True)
def half_filled():
    s, t = cuda.shared.array(32, int32), cuda.threadIdx.x
    if t < 16:
        s[t] = t
    cuda.syncthreads()
    return s[t]


@has("uninitialized")
def test_multiplied_by_zero():
    def k(out):
        out[cuda.grid(1)] = half_filled() * 0

    run(k, (1, 32), zeros(32))


@has("uninitialized")
def test_decides_a_branch_with_an_empty_body():
    def k(out):
        if half_filled() > 3:
            pass

    run(k, (1, 32), zeros(32))


@has("uninitialized")
def test_decides_a_conditional_expression():
    def k(out):
        out[cuda.grid(1)] = 1 if half_filled() else 2

    run(k, (1, 32), zeros(32))


@has("uninitialized")
def test_is_an_index():
    def k(out, a):
        out[cuda.grid(1)] = a[half_filled()]

    run(k, (1, 32), zeros(32), ramp(32))


@has("uninitialized")
def test_bounds_a_slice():
    def k(out, a):
        out[cuda.grid(1)] = a[half_filled() :][0]

    run(k, (1, 32), zeros(32), ramp(32))


@has("uninitialized")
def test_indexes_a_tuple():
    def k(out):
        out[cuda.grid(1)] = (4, 5)[half_filled() % 2]

    run(k, (1, 32), zeros(32))


@has("uninitialized")
def test_counts_a_loop():
    def k(out):
        for _ in range(half_filled()):
            out[cuda.grid(1)] += 1

    run(k, (1, 32), zeros(32))


@has("uninitialized")
def test_is_added_atomically():
    def k(out):
        cuda.atomic.add(out, 0, half_filled())

    run(k, (1, 32), zeros(1))


@has("uninitialized")
def test_passes_through_max():
    def k(out):
        out[cuda.grid(1)] = max(half_filled(), 100)

    run(k, (1, 32), zeros(32))


@pytest.mark.parametrize("cut", [16, 17])
def test_selp_chooses_it_or_not(cut):
    def k(out):
        t = cuda.threadIdx.x
        out[t] = cuda.selp(t < cut, half_filled(), int32(0))

    assert len(findings_of(run, k, (1, 32), zeros(32))) == cut - 16


@pytest.mark.parametrize("part", [0, 1])
def test_only_its_part_of_a_tuple_is_undefined(part):
    @cuda.jit(device=True)
    def swapped(pair):
        return pair[1], pair[0]

    def k(out, part):
        t = cuda.threadIdx.x
        out[t] = swapped((half_filled(), t))[part]

    assert len(findings_of(run, k, (1, 32), zeros(32), part)) == part


@pytest.mark.parametrize("lane", [15, 16])
def test_a_shuffle_carries_it(lane):
    def k(out):
        out[cuda.grid(1)] = cuda.shfl_sync(FULL, half_filled(), lane)

    assert len(findings_of(run, k, (1, 32), zeros(32))) == lane - 15


@has("uninitialized")
def test_a_vote_carries_it():
    def k(out):
        votes = cuda.ballot_sync(FULL, half_filled() > 2)
        if cuda.laneid == 0:
            out[0] = votes

    run(k, (1, 32), zeros(1))


@has("uninitialized")
def test_a_counting_barrier_carries_it():
    def k(out):
        out[cuda.grid(1)] = cuda.syncthreads_or(half_filled())

    run(k, (1, 32), zeros(32))


@pytest.mark.parametrize("cell", [15, 16])
def test_local_and_shared_memory_carry_it(cell):
    def k(out):
        mine, copy = cuda.local.array(2, float32), cuda.shared.array(32, float64)
        mine[1] = half_filled()
        copy[cuda.threadIdx.x] = mine[1] + 1
        cuda.syncthreads()
        out[cuda.grid(1)] = copy[cell]

    findings = findings_of(run, k, (2, 32), zeros(64))
    assert [(finding.array, finding.index) for finding in findings] == [("s", (16,))] * (cell - 15)


@clean
def test_overwritten_before_use():
    def k(out):
        t, v = cuda.threadIdx.x, half_filled()
        for j in range(2):
            if t >= 16 and j:
                v = 0
        out[t] = v

    run(k, (1, 32), zeros(32))


@clean
def test_a_tree_sum_adds_padding_that_never_reaches_the_result():
    def k(out):
        s, t = cuda.shared.array(64, int32), cuda.threadIdx.x
        s[t] = 1
        for step in range(5):
            cuda.syncwarp()
            v = s[t] + s[t + (16 >> step)]
            cuda.syncwarp()
            s[t] = v
        if t == 0:
            out[0] = s[0]

    assert run(k, (1, 32), zeros(1)) == 32


@has("uninitialized")
def test_a_local_accumulator_is_not_cleared():
    def k(out, a):
        sums = cuda.local.array(2, float32)
        for j in range(a.size):
            sums[j % 2] += a[j]
        out[cuda.grid(1)] = sums[0] + sums[1]

    run(k, (1, 4), zeros(4), ramp(6))


@one_schedule
@has("uninitialized")
def test_shared_memory_does_not_survive_from_earlier_blocks():
    def k(out):
        s, t = cuda.shared.array(256, int32), cuda.threadIdx.x
        if cuda.blockIdx.x < 299:
            s[t] = t
        out[cuda.grid(1)] = s[t]

    run(k, (300, 256), zeros(300 * 256))


@pytest.mark.parametrize("written", [3, 4])
def test_a_word_is_defined_only_if_all_its_bytes_are(written):
    def k(out):
        small, words = cuda.shared.array(0, uint8), cuda.shared.array(0, int32)
        for j in range(written):
            small[j] = 1
        out[0] = words[0]

    assert len(findings_of(run, k, (1, 1, 0, 8), zeros(1))) == 4 - written


@pytest.mark.parametrize("trips", [0, 1])
def test_a_variable_set_in_a_loop(trips):
    def k(out, trips):
        for j in range(trips):
            last = j
        out[0] = last

    assert len(findings_of(run, k, (1, 1), zeros(1), trips)) == 1 - trips


@clean
def test_a_variable_set_and_used_under_the_same_condition():
    def k(out):
        t = cuda.threadIdx.x
        if t == 0:
            v = 5
        first = cuda.shfl_sync(FULL, v, 0)
        out[t] = first + v if t == 0 else first

    run(k, (1, 32), zeros(32))


@has("uninitialized")
def test_a_shuffle_reads_a_lane_that_the_block_lacks():
    def k(out):
        out[cuda.grid(1)] = cuda.shfl_xor_sync(FULL, 1, 16)

    run(k, (1, 40), zeros(40))


@has("uninitialized")
def test_a_shuffle_reads_a_lane_outside_its_mask():
    def k(out):
        t = cuda.threadIdx.x
        out[t] = cuda.shfl_down_sync(0xFFFF << (t & 16), t, 1)

    run(k, (1, 32), zeros(32))


@pytest.mark.parametrize("filled", [7, 8])
def test_a_device_array_remembers_across_launches(filled):
    def fill(out):
        out[cuda.grid(1)] = 1

    def copy(out, a):
        out[cuda.grid(1)] = a[cuda.grid(1)]

    scratch = run(fill, (1, filled), cuda.device_array(8, np.int32))
    assert len(findings_of(run, copy, (1, 8), zeros(8), scratch)) == 8 - filled


@has("uninitialized")
def test_an_atomic_adds_to_a_device_array():
    def k(out):
        cuda.atomic.add(out, 0, 1)

    run(k, (2, 8), cuda.device_array(1, np.int32))


@one_schedule
@pytest.mark.parametrize(
    ("name", "reader", "kinds"),
    [
        *[(name, reader, []) for name in ("add", "exch") for reader in (0, 2, 3, 5)],
        *[("add", 4, ["uninitialized"]), ("add", 6, ["uninitialized"])],
        *[("exch", 4, ["uninitialized"]), ("exch", 6, [])],
    ],
)
def test_an_atomic_hands_an_undefined_operand_to_later_turns_at_its_cell(name, reader, kinds):
    adds = name == "add"

    def k(out):
        s, t = cuda.shared.array(3, int32), cuda.threadIdx.x
        if t < 2:
            s[t] = 0
        cuda.syncthreads()
        given = s[2] if t == 2 else int32(1)
        old = cuda.atomic.add(s, t % 2, given) if adds else cuda.atomic.exch(s, t % 2, given)
        if t == reader:
            out[0] = old

    assert [finding.kind for finding in findings_of(run, k, (1, 8), zeros(1))] == kinds


@clean
def test_an_exchange_defines_a_cell():
    def k(out, scratch):
        cuda.atomic.exch(scratch, 0, 3)
        cuda.syncthreads()
        out[cuda.grid(1)] = scratch[0]

    run(k, (1, 8), zeros(8), cuda.device_array(1, np.int32))


@has("uninitialized")
def test_a_shared_lock_is_not_cleared():
    def k(out):
        lock = cuda.shared.array(1, int32)
        while cuda.atomic.cas(lock, 0, 0, 1):
            pass
        cuda.atomic.exch(lock, 0, 0)

    run(k, (1, 4), zeros(1))


@has("race")
def test_a_missing_barrier_is_a_race_even_when_the_reader_comes_first():
    def k(out):
        s, t = cuda.shared.array(64, int32), cuda.threadIdx.x
        s[t] = t
        out[t] = s[63 - t]

    run(k, (1, 64), zeros(64))


@clean
def test_a_record_is_copied_with_its_padding():
    pair = np.dtype([("small", np.int8), ("large", np.int64)], align=True)

    def k(out, scratch):
        i = cuda.grid(1)
        scratch[i].small, scratch[i].large = 1, 2
        out[i] = scratch[i]

    assert run(k, (1, 4), zeros(4, pair), cuda.device_array(4, pair))["large"].tolist() == [2] * 4


@clean
def test_a_short_circuit_never_looks_at_it():
    def k(out):
        t, v = cuda.threadIdx.x, half_filled()
        if t < 16 and v > 3:
            out[t] = 1
        out[t] += t >= 16 or v == 2

    assert run(k, (1, 32), zeros(32)).sum() == 12 + 16 + 1


@clean
def test_a_block_sum_reads_only_the_partial_sums_that_exist():
    def k(out):
        sums, t = cuda.shared.array(32, int32), cuda.threadIdx.x
        if cuda.laneid == 0:
            sums[t // 32] = 1
        cuda.syncthreads()
        v = sums[cuda.laneid]
        for offset in (2, 1):
            v += cuda.shfl_down_sync(FULL, v, offset)
        if t == 0:
            out[0] = v

    assert run(k, (1, 128), zeros(1)) == 4


@clean
def test_a_vote_leaves_out_the_lanes_that_hold_it():
    def k(out):
        t, v = cuda.threadIdx.x, half_filled()
        if t < 16:
            out[t] = cuda.ballot_sync(0xFFFF, v > 13)

    assert run(k, (1, 32), zeros(16))[0] == 0xC000


@clean
def test_an_undefined_cell_is_overwritten_by_a_defined_value():
    def k(out):
        mine = cuda.local.array(2, int32)
        mine[0] = mine[1]
        mine[0] = 3
        out[cuda.grid(1)] = mine[0]

    assert run(k, (2, 2), zeros(4)).tolist() == [3] * 4


@has("uninitialized")
def test_a_device_functions_local_array_does_not_outlive_its_call():
    @cuda.jit(device=True)
    def remember(first):
        memo = cuda.local.array(1, int32)
        if first:
            memo[0] = 1
        return memo[0]

    def k(out):
        for turn in range(2):
            out[cuda.grid(1)] = remember(turn == 0)

    run(k, (2, 4), zeros(8))
