"""The full rule for hand-offs, held against the oracle on every pair of accesses, whether or not they conflict."""

import random
from unittest.mock import patch

import numpy as np
import pytest

from simt import cuda
from simt.checks.races import flows, handoffs, timetable
from simt.checks.races.check import RaceCheck
from simt.checks.races.diaries import Pairs
from simt.checks.races.direct import DirectHandoffs
from simt.machine.schedules import Lockstep, Random, WarpByWarp
from simt.runtime.kernel import Launch
from tests.checks.agreement import kernel_of, small_limits
from tests.checks.oracle import Oracle
from tests.checks.team_oracle import TeamOracle
from tests.checks.teams import Teams
from tests.checks.test_handoffs import post, wait
from tests.checks.verdicts import findings_of, one_schedule, run, zeros

pytestmark = one_schedule

_FLAGS = 4
_MASKS = ["0xF << (lane & 28)", "3 << (lane & 30)", "0x55555555 << lane % 2", "0xFFFF << (lane & 16)"]


def jumble(seed):
    """The source of a kernel whose threads fence, signal and meet at random; and its launch's shape."""
    rng = random.Random(seed)
    blocks, width = rng.choice([1, 2, 3]), rng.choice([3, 6, 34, 40])
    lines = ["t, b, i, lane = cuda.threadIdx.x, cuda.blockIdx.x, cuda.grid(1), cuda.laneid"]
    fences = ["cuda.threadfence()"] * 2 + ["cuda.threadfence_block()"] * rng.randrange(3)
    meetings = ["cuda.syncthreads()", "cuda.syncwarp()", *(f"cuda.syncwarp({mask})" for mask in _MASKS)]
    meetings = rng.sample(meetings, rng.randint(1, 3))
    few = [f"i == {rng.randrange(blocks * width)}" for _ in range(3)] + ["t == 0", "lane == 1", "t < 2 and b == 1"]
    many = [*few, "t >= 0", "t >= 0", "b != 1", "t > 1", "t < 33", "t % 3 == 0"]
    for _ in range(rng.randint(10, 30)):
        cell = rng.choice([rng.randrange(_FLAGS), "b"])
        look = f"if cuda.atomic.add(flags, {cell}, 0) < 0:  # used\n            out[i] = 0"
        guards, *steps = rng.choice(
            [
                *[(many, "out[i] += 1")] * 2,
                *[(many, rng.choice(fences))] * 4,
                *[(["b >= 0", "b != 1"], rng.choice(meetings))] * 3,
                *[(few, f"cuda.atomic.add(flags, {cell}, 1)"), (few, look), (few, look, look, look)],
                (rng.choice([few, many]), look, rng.choice(fences)),
                ([f"t == {rng.randrange(1, 3 * width)}"], "return"),
            ]
        )
        lines += [f"if {rng.choice(guards)}:", *(f"    {step}" for step in steps)]
    body = "".join(f"    {line}\n" for line in [*lines, "cuda.threadfence()", "out[i] += 1"])
    return f"def kernel(out, flags):\n{body}", (blocks, width)


def disagreements(seed, launch, arguments, oracle, schedule):
    """Of pairs that only a hand-off can order: those judged wrongly, and how many are ordered."""
    check, rng = RaceCheck(), random.Random(seed)
    with (
        small_limits(seed, launch.geometry.threads),
        patch.multiple(flows, _SOURCES_AT_ONCE=rng.choice([7, 4096]), _STEPS_AT_ONCE=rng.choice([50, 8192])),
        patch.object(DirectHandoffs, "join", lambda self, pairs, *_, **__: np.zeros((2, pairs.size), np.bool_)),
    ):
        launch.run(arguments, schedule, [oracle, check])
        cells = {
            event: timetable.cell_key(number, 0, 0, byte)
            for ((number, block), byte), events in oracle.atomics.items()
            for event in events
            if block is None
        }
        events = sorted({event for touches in oracle.touches.values() for event, _ in touches})
        events = [each for each in events if each.kind != "atomic" or each in cells]
        first = rng.randrange(len(events) // 2 + 1) * rng.randrange(2)
        chosen = sorted(rng.sample(events[first:], min(150, len(events) - first)))
        pairs = [(a, b) for a in chosen for b in chosen if a.time < b.time and not b.met >> a.number & 1]
        if not (pairs and check._handoffs):
            return [], 0
        columns = np.array([(a.thread, a.time, cells.get(a, -1), b.thread, b.time) for a, b in pairs]).T
        found = check._handoffs.judge(Pairs(*columns), chosen[0].time, with_locks=False).ordered
    wrong = [
        (a[:5], b[:5], said) for (a, b), said in zip(pairs, found, strict=True) if said != b.before >> a.number & 1
    ]
    return wrong, np.count_nonzero(found)


def compare(seed):
    source, shape = jumble(seed)
    launch, ordered = kernel_of(source)[shape], 0
    for schedule in (Lockstep(), WarpByWarp(reverse=True), Random(seed)):
        wrong, count = disagreements(seed, launch, (zeros(120), zeros(_FLAGS)), Oracle(), schedule)
        assert not wrong, f"seed {seed}, {shape}, {schedule}: {wrong[0]}\n{source}"
        ordered += count
    return ordered


def compare_with_gates(seed):
    program = Teams(seed, has_fences=True)
    launch = Launch(program.kernel(), program.geometry)
    wrong, count = disagreements(seed, launch, program.arguments(), TeamOracle(), Random(seed))
    assert not wrong, f"seed {seed}: {wrong[0]}"
    return count


def test_it_agrees_with_the_oracle_on_every_pair():
    assert sum(bool(compare(seed)) for seed in range(40)) > 25


def test_it_agrees_on_gates_and_clusters():
    assert sum(bool(compare_with_gates(seed)) for seed in range(40)) > 3


@pytest.mark.parametrize("seed", [1576, 2817])
def test_a_thread_that_has_exited_passes_on_at_a_gate_what_it_knew(seed):
    assert compare_with_gates(seed)


@pytest.mark.parametrize("most_kept", [100, handoffs._MOST_KEPT])
@pytest.mark.parametrize("careless", [-1, 1, 20, 38])
def test_data_is_passed_down_a_long_line_of_blocks(careless, most_kept, monkeypatch):
    def k(out, data, flags):
        b, t = cuda.blockIdx.x, cuda.threadIdx.x
        if b == 0:
            data[t] = t
        cuda.syncthreads()
        if t == 0:
            if b == careless:
                while cuda.atomic.add(flags, b - 1, 0) == 0:
                    pass
                cuda.atomic.add(flags, b, 1)
            else:
                if b:
                    wait(flags, b - 1, 1)
                post(flags, b)
        cuda.syncthreads()
        if b == cuda.gridDim.x - 1:
            out[t] = data[39 - t]

    monkeypatch.setattr(handoffs, "_MOST_KEPT", most_kept)
    findings = findings_of(run, k, (40, 40), zeros(40), zeros(40), zeros(40))
    assert [(each.kind, each.count) for each in findings] == [("race", 40)] * (careless >= 0)


@pytest.mark.parametrize("careless", [-1, 0, 700])
def test_counts_that_nobody_observes_are_handed_over_like_any_data(careless):
    def k(out, counts, done):
        last, i, t = cuda.shared.array(1, np.int32), cuda.grid(1), cuda.threadIdx.x
        cuda.atomic.add(counts, i % 64, 1)
        if i != careless:
            cuda.threadfence()
        cuda.syncthreads()
        if t == 0:
            last[0] = cuda.atomic.add(done, 0, 1) == cuda.gridDim.x - 1
        cuda.syncthreads()
        if last[0]:
            cuda.threadfence()
            out[t] = counts[t]

    findings = findings_of(run, k, (32, 64), zeros(64), zeros(64), zeros(1))
    assert [(each.kind, each.count) for each in findings] == [("race", 1)] * (careless >= 0)


def test_a_flag_may_be_set_under_one_name_and_observed_under_another():
    @cuda.jit
    def k(data, sent, awaited):
        if cuda.blockIdx.x == 0:
            data[0] = 1
            post(sent, 0)
        else:
            wait(awaited, 0, 1)
            data[0] += 1

    flags = cuda.to_device(zeros(1))
    assert not k[2, 1].run((zeros(1), flags, flags)).findings


@pytest.mark.parametrize("seed", range(10))
def test_flows_follow_their_steps_in_order(seed, monkeypatch):
    monkeypatch.setattr(flows, "_SOURCES_AT_ONCE", 5)
    monkeypatch.setattr(flows, "_STEPS_AT_ONCE", 40)
    monkeypatch.setattr(flows, "_MOST_ROUNDS", 2 + seed)
    rng, held = np.random.default_rng(seed), np.eye(60, dtype=np.bool_)
    (into, out_of), (sources, sinks) = rng.integers(0, 60, (2, 150)), rng.integers(0, 60, (2, 90))
    for target, origin in zip(into, out_of, strict=True):
        held[target] |= held[origin]
    assert np.array_equal(flows.reaches(into, out_of, sources, sinks), held[sinks, sources])
