"""What a finding says: the right fix, and the user's text kept as text in every format."""

import json
import pickle

import numpy as np
import pytest
from numba import int32

import simt
from simt import cuda
from simt.machine.events import Observer
from tests.checks.verdicts import findings_of, one_schedule, ramp, run, zeros


def fix_of(kernel, config, *args):
    """With lines counted from the kernel's `def`, which is line 0."""
    (finding,) = findings_of(run, kernel, config, *args)
    fix, first = finding.fix, kernel.__code__.co_firstlineno
    for offset in range(20):
        fix = fix.replace(f"line {first + offset}", f"line +{offset}")
    return fix


def test_a_barrier_goes_between_the_last_write_and_the_first_read():
    def k(out, a, b):
        t = cuda.threadIdx.x
        a[t] = t
        b[t] = t
        v = a[63 - t]
        out[t] = v + b[63 - t]

    assert "syncthreads() between line +3 and line +4" in fix_of(k, (1, 64), zeros(64), zeros(64), zeros(64))


def test_a_reused_tile_needs_a_barrier_at_the_end_of_the_loop():
    def k(out):
        s, t = cuda.shared.array(64, int32), cuda.threadIdx.x
        for j in range(3):
            s[t] = j
            cuda.syncthreads()
            out[t] += s[63 - t]

    assert "syncthreads() after line +5, before line +3 runs again" in fix_of(k, (1, 64), zeros(64))


@one_schedule
def test_a_tree_sum_needs_a_barrier_after_each_level():
    def k(s):
        t = cuda.threadIdx.x
        for step in range(5):
            if t < 16 >> step:
                s[t] += s[t + (16 >> step)]

    assert fix_of(k, (1, 32), ramp(32)).startswith("Call cuda.syncthreads() after line +4, before it runs again")


def test_a_scan_in_place_is_split():
    def k(s):
        t = cuda.threadIdx.x
        for step in range(5):
            if t >= 1 << step:
                s[t] += s[t - (1 << step)]
            cuda.syncthreads()

    assert fix_of(k, (1, 32), ramp(32)).startswith("Split line +4: read into a variable")


@pytest.mark.parametrize("config", [(1, 32), (4, 1), (2, 64)])
def test_lost_updates_need_an_atomic(config):
    def count(out):
        for _ in range(2):
            out[0] += 1

    def in_two_steps(out):
        v = out[0]
        out[0] = v + 1

    def maximum(out):
        if cuda.grid(1) >= out[0]:
            out[0] = cuda.grid(1) + 1

    for kernel in (count, in_two_steps):
        assert "cuda.atomic.add" in fix_of(kernel, config, zeros(1))
    assert "its own cell" in fix_of(maximum, (1, 32), zeros(1))


def test_no_barrier_is_suggested_if_the_race_also_crosses_blocks():
    def k(a):
        i = cuda.grid(1)
        a[i] = a[(i + 1) % a.size]

    assert fix_of(k, (2, 32), ramp(64)).startswith("Write to a separate array")


@one_schedule
def test_a_sorting_network_needs_a_barrier_between_rounds_and_not_inside_a_swap():
    def k(a):
        for turn in range(8):
            i = 2 * cuda.threadIdx.x + turn % 2
            if a[i] < a[i + 1]:
                a[i], a[i + 1] = a[i + 1], a[i]

    fix = fix_of(k, (1, 4), ramp(9))
    assert fix.startswith("Call cuda.syncthreads() after line +4, before line +3") and fix.count("syncthreads") == 1


def test_dynamic_shared_arrays_that_overlap():
    def k(out):
        keys, values = cuda.shared.array(0, np.int64), cuda.shared.array(0, int32)
        keys[cuda.threadIdx.x] = -1
        values[cuda.threadIdx.x] = 2

    assert fix_of(k, (1, 8, 0, 96), zeros(1)).startswith("Slice them")


def test_accesses_on_two_branches():
    def k(out, a):
        if cuda.threadIdx.x == 0:
            a[0] = 1
        else:
            out[cuda.threadIdx.x] = a[0]

    assert "are on different branches" in fix_of(k, (1, 8), zeros(8), zeros(1))


@pytest.mark.parametrize(
    ("before", "after", "fix"),
    [
        (0, 2, "Call cuda.threadfence() between line +2 and line +7."),
        (2, 0, "Call cuda.threadfence() between line +9 and line +13."),
        (1, 2, "Call cuda.threadfence() instead on line +4."),
    ],
)
def test_the_missing_fence_is_named(before, after, fix):
    def k(out, data, flag):
        if cuda.blockIdx.x == 0:
            data[0] = 1
            if before == 1:
                cuda.threadfence_block()
            if before == 2:
                cuda.threadfence()
            cuda.atomic.exch(flag, 0, 1)
        else:
            while cuda.atomic.add(flag, 0, 0) == 0:
                pass
            if after:
                cuda.threadfence()
            out[0] = data[0]

    assert fix_of(k, (2, 1), zeros(1), zeros(1), zeros(1)) == fix


@pytest.mark.parametrize("blocks", [1, 2])
def test_a_lock_without_fences_needs_both(blocks):
    def k(total, lock):
        while cuda.atomic.cas(lock, 0, 0, 1):
            pass
        total[0] += 1
        cuda.atomic.exch(lock, 0, 0)

    fix = "Call cuda.threadfence() between line +3 and line +4, and between line +1 and line +3."
    assert fix_of(k, (blocks, 4), zeros(1), zeros(1)) == fix


def test_a_total_cleared_by_the_kernel_that_adds_to_it():
    def k(out):
        if cuda.grid(1) == 0:
            out[0] = 0
        cuda.syncthreads()
        cuda.atomic.add(out, 0, 1)

    assert fix_of(k, (2, 8), zeros(1)).startswith("Set the cell before the launch")


def test_a_flag_polled_with_plain_loads():
    def k(flag):
        if cuda.blockIdx.x:
            cuda.atomic.exch(flag, 0, 1)
        else:
            while flag[0] == 0:
                pass

    assert fix_of(k, (2, 1), zeros(1)).startswith("Read the flag on line +4 with an atomic")


@one_schedule
def test_every_format_keeps_hostile_source_as_text():
    def k(größe):
        größe[cuda.grid(2)] = 1  # </pre><script>alert("{0} %s")</script>

    with pytest.raises(simt.KernelFault) as caught:
        run(k, ((1, 2), (2, 20)), zeros((2, 39)))
    fault = caught.value
    source, carets = str(fault).splitlines()[4:6]
    assert carets.index("^") == source.index("größe") and carets.count("^") == len("größe[cuda.grid(2)]")
    assert carets.endswith("block (0, 1), thread (0, 19) (warp 1, lane 6) writes größe[0, 39]")
    assert "<script>" not in fault._repr_html_() and "&lt;script&gt;" in fault._repr_html_()
    (record,) = json.loads(json.dumps(fault.to_json()))["findings"]
    assert (record["kind"], record["array"], record["index"], record["count"]) == ("out-of-bounds", "größe", [0, 39], 2)
    assert "<script>" in record["sites"][0]["source"]
    assert str(pickle.loads(pickle.dumps(fault))) == str(fault)


def test_an_interrupt_shows_where_the_lanes_are_and_the_next_launch_works(schedule):
    class Keyboard(Observer):
        def progress(self, progress):
            raise KeyboardInterrupt

    @cuda.jit
    def k(out, laps):
        if cuda.threadIdx.x == 5:
            for _ in range(laps):
                out[0] += 1
        cuda.syncthreads()

    with pytest.raises(KeyboardInterrupt) as caught:
        k[1, 8].run((zeros(1), 10**12), schedule, [Keyboard()])
    (note,) = caught.value.__notes__
    assert "thread 5 of block 0: running here" in note and "threads 0-4, 6-7 of block 0" in note
    assert run(k, (1, 8), np.zeros(1, np.int32), 3) == 3
