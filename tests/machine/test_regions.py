"""A region does just what the machine would have: the same accesses by the same lanes, in the same order."""

import gc
import random
from types import SimpleNamespace

import numpy as np
import pytest

import simt
from simt import cuda
from simt.ir.instructions import Exit, Jump
from simt.ir.loops import find_loops
from simt.ir.program import BasicBlock
from simt.ir.values import Unusual
from simt.machine import registers
from simt.machine.events import Observer
from simt.machine.watchdog import Watchdog
from simt.shortcuts import entrances, source, subsets
from simt.shortcuts.region import Region
from simt.shortcuts.stretches import Stretches
from tests.machine.branching import TELLING, branching


class Diary(Observer):
    def __init__(self, hears_accesses):
        self.entries, self._hears_accesses = [], hears_accesses

    def watches(self, buffer, number, atomics):
        return self._hears_accesses

    def access(self, access):
        lanes = access.lanes
        values = None if access.values is None else lanes.each(access.values)
        self.entries.append((access.instruction, lanes.ids.tolist(), lanes.each(access.position), values))

    def fence(self, event):
        self.entries.append(event.lanes.ids.tolist())

    def printed(self, text):
        self.entries.append(text)


def story(launch, args, hears_accesses):
    out, diary = args[0].copy(), Diary(hears_accesses)
    outcome = launch.run((out, *args[1:]), observers=[diary], quiet=True)
    return [str(each) for each in (*outcome.findings, *outcome.advice)], out.tolist(), diary.entries


def executable_of(launch, args):
    return launch.kernel.bind(args, launch.geometry)[0].quick


def open_regions(executable, rng):
    stretches, blocks = Stretches(executable.analysis), range(len(executable.code))
    for pc in rng.sample(blocks, rng.choice([1, len(blocks) // 3, len(blocks)])):
        executable.open(rng.choice([stretches.around, stretches.onward_from])(pc))


def hand_back_at_random(monkeypatch, rng):
    def sometimes(function):
        def unreliable(*args):
            if rng.random() < 0.1:
                raise Unusual
            return function(*args)

        return unreliable

    monkeypatch.setitem(source._TOOLS, "sides", sometimes(subsets.sides))
    monkeypatch.setitem(source._TOOLS, "leave", sometimes(source.leave))
    monkeypatch.setattr(Watchdog, "count_lap", sometimes(Watchdog.count_lap))


@pytest.mark.parametrize("seed", range(120))
def test_random_kernels(seed, monkeypatch):
    monkeypatch.setattr(entrances, "_WARM", np.inf)
    monkeypatch.setattr(entrances, "_STILL_WARM", np.inf)
    monkeypatch.setattr(registers, "_WORTH_NARROWING", 0 if seed % 3 else np.inf)
    rng, data = random.Random(seed), np.random.default_rng(seed)
    blocks, threads = rng.choice([(1, 1), (1, 9), (3, 4), (2, 33), (5, 1), (9, 70)])
    launch = branching(seed, TELLING * (seed % 2))[blocks, threads]
    args = np.zeros((blocks * threads, 4), np.int64), data.integers(0, 50, 60), data.integers(0, 9, (30, 2)), 3
    wanted = [story(launch, args, hears_accesses) for hears_accesses in (True, False)]
    if seed % 4 > 1:
        hand_back_at_random(monkeypatch, rng)
    open_regions(executable_of(launch, args), rng)
    assert [story(launch, args, hears_accesses) for hears_accesses in (True, False)] == wanted


@cuda.jit(device=True)
def steps_to_one(value):
    steps = 0
    while value != 1:
        if value % 2:
            value = 3 * value + 1
            continue
        value //= 2
        steps += 1
    return steps


@pytest.fixture
def runs(monkeypatch):
    """Counts the times that lanes come into a region."""
    regions, run = [], Region.run
    monkeypatch.setattr(Region, "run", lambda region, group: regions.append(region) or run(region, group))
    return regions


def test_a_loop_in_which_lanes_often_part_becomes_one(runs):
    @cuda.jit
    def k(out):
        out[cuda.grid(1)] = steps_to_one(cuda.grid(1) + 1)

    out = np.zeros(200, np.int64)
    k[2, 100](out)
    assert out[[0, 1, 2, 26]].tolist() == [0, 1, 5, 70]
    assert 0 < len(runs) < 5


def test_lanes_that_part_into_rectangles_stay_with_the_machine(runs):
    @cuda.jit
    def k(out, a):
        for j in range(a.shape[1]):
            if a[cuda.grid(1), j]:
                out[cuda.grid(1)] += 1
            if cuda.threadIdx.x < j % 8:
                out[cuda.grid(1)] += 100

    a, out = np.random.default_rng(0).integers(0, 2, (16, 200)), np.zeros(16, np.int64)
    k[2, 8](out, a)
    assert out.tolist() == (a.sum(axis=1) + 2500 * (7 - np.arange(16) % 8)).tolist()
    assert 0 < len(runs) == len(set(runs))


def test_a_loop_that_never_ends_is_still_a_deadlock(runs):
    @cuda.jit
    def k(out):
        out[cuda.grid(1)] = steps_to_one(cuda.grid(1))

    with pytest.raises(simt.KernelFault, match="deadlock"):
        k[1, 200](np.zeros(200, np.int64))
    assert runs


def test_an_interrupt_says_where_the_lanes_of_a_region_stood(runs):
    class Impatient(Observer):
        def progress(self, progress):
            if runs:
                raise KeyboardInterrupt

    @cuda.jit
    def k(out):
        total = 0
        for j in range(10**9 if cuda.threadIdx.x == 5 else cuda.threadIdx.x):
            total += j
        out[cuda.threadIdx.x] = total

    with pytest.raises(KeyboardInterrupt) as caught:
        k[1, 64].run((np.zeros(64, np.int64),), observers=[Impatient()])
    (note,) = caught.value.__notes__
    in_loop, behind = note.split("out[cuda.threadIdx.x] = total")
    assert "thread 5 " in in_loop
    assert "threads 0-4, 6-63" in behind


def test_a_loop_that_nothing_leads_to_is_in_no_region():
    def block(*targets):
        return BasicBlock([], Jump(None, targets=list(targets)) if targets else Exit(None))

    code = [block(1), block(), block(3), block(2)]
    known = SimpleNamespace(program=SimpleNamespace(code=code), loops=find_loops(code, [frozenset()] * 4))
    assert Stretches(known).onward_from(0) == range(2)


DATA = np.random.default_rng(0).integers(0, 1000, 1000)


def test_a_large_launch_draws_the_same_tickets_cold_and_warm():
    @cuda.jit
    def k(out, count, a, active):
        i = cuda.grid(1)
        if active[i]:
            for j in range(5):
                if a[(i * 7 + j) % 1000] & 1:
                    out[i] += cuda.atomic.add(count, 0, 1)
        out[i] += 1

    active, outputs = np.ones(160 * 256, np.int8), np.zeros((6, 160 * 256), np.int64)
    active[100 * 256 :: 50] = 0
    for out in outputs:
        k[160, 256](out, np.zeros(1, np.int64), DATA, active)
    assert (outputs == outputs[0]).all()


def reports_of(launch, *args):
    return {str(launch.run(args).findings[0]) for _ in range(4)}


@pytest.mark.parametrize(("width", "length"), [(100, 40), (20, 40)])
def test_a_fault_in_a_long_loop_is_counted_alike_cold_and_warm(width, length):
    @cuda.jit
    def k(out, a, n):
        i = cuda.grid(1)
        for row in range(400):
            if a[(i * 7 + row) % 1000] & 1:
                for j in range(n):
                    out[i, row + j] = a[j]

    assert len(reports_of(k[1, 32], np.zeros((32, width)), DATA, length)) == 1


def test_a_deadlock_names_no_thread_that_has_finished():
    @cuda.jit
    def k(out, a):
        i = cuda.grid(1)
        value = i - 5
        for j in range(a[i] % 50):
            out[i] += a[j]
        while value != 1:
            if value % 2:
                value, out[i] = 3 * value + 1, 1
            else:
                value //= 2

    (report,) = reports_of(k[2, 100], np.zeros(200, np.int64), DATA)
    assert report.count("running here") == 1
    assert "threads 0-5 of block 0" in report


def test_one_that_keeps_handing_back_is_shut_and_keeps_no_arrays(runs):
    @cuda.jit
    def k(out, a):
        i = cuda.grid(1)
        for j in range(300):
            if a[(i * 7 + j) % 1000] & 1:
                out[i] += a[-1 - j]

    gc.collect()
    gc.disable()
    try:
        k[1, 64](np.zeros(64, np.int64), DATA)
        left = [each for each in gc.get_objects() if type(each) is dict and "lanesin" in each]
    finally:
        gc.enable()
    assert 0 < len(runs) < 100
    assert not left


def test_lanes_that_always_part_alike_stay_with_the_machine(runs):
    @cuda.jit
    def k(out):
        for j in range(2000):
            if cuda.threadIdx.x % 3 == 0:
                out[cuda.threadIdx.x] += j

    out = np.zeros(6, np.int64)
    k[1, 6](out)
    assert out.tolist() == [1999000, 0, 0] * 2
    assert not runs


def test_lanes_that_leave_one_by_one_are_not_stuck(runs):
    @cuda.jit
    def k(count):
        while True:
            if cuda.atomic.add(count, 0, 1) == 0:
                return
            cuda.atomic.exch(count, 0, 0)

    k[3, 1024](np.zeros(1, np.int32))
    assert len(runs) > 1000
