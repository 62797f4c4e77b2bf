"""Blocks that pass different barriers, and threads that keep to their own cells, with a log that is often cut down."""

import numpy as np
import pytest
from numba import int32

from simt import cuda
from simt.checks.races import epochs, history
from simt.machine import machine
from simt.runtime import execution
from tests.checks.oracle import Oracle
from tests.checks.test_handoffs import post, wait
from tests.checks.verdicts import one_schedule, zeros

BLOCKS, THREADS, CELLS, STEPS = 3, 3, 4, 24
IDLE, LOAD, STORE, OTHER_STORE, ATOMIC = range(5)


@cuda.jit(device=True)
def act(memory, deed, cell, value):
    if deed == LOAD:
        return memory[cell]
    if deed == STORE:
        memory[cell] = value
    if deed == OTHER_STORE:
        memory[cell] = value
    if deed == ATOMIC:
        cuda.atomic.add(memory, cell, 1)
    return 0


@cuda.jit
def scripted(out, rows, script, meets, trips, is_shared):
    own, b, t = cuda.shared.array(CELLS, int32), cuda.blockIdx.x, cuda.threadIdx.x
    if t == 0:
        for cell in range(CELLS):
            own[cell] = 0
    cuda.syncthreads()
    for step in range(trips[b]):
        deed, cell, value = script[step, b, t, 0], script[step, b, t, 1], script[step, b, t, 2]
        out[b, t] = act(own, deed, cell % CELLS, value) if is_shared else act(rows, deed, cell, value)
        if meets[step, b]:
            cuda.syncthreads()
    deed, cell, value = script[-1, b, t, 0], script[-1, b, t, 1], script[-1, b, t, 2]
    out[b, t] = act(own, deed, cell % CELLS, value) if is_shared else act(rows, deed, cell, value)


def script_for(rng, meets, trips):
    """Between two barriers, each cell is one thread's, or only read, or only updated atomically.

    Then a few deeds are changed at random.
    """
    script = zeros((STEPS + 1, BLOCKS, THREADS, 3))
    for b in range(BLOCKS):
        owners = rng.integers(-2, THREADS, CELLS)
        for step in (*range(trips[b]), STEPS):
            for t, cell in enumerate(rng.integers(0, CELLS, THREADS)):
                deed = {t: rng.integers(5), -1: LOAD, -2: ATOMIC}.get(owners[cell], IDLE)
                script[step, b, t] = deed, b * CELLS + cell, rng.random() < 0.2
            if step < STEPS and meets[step, b]:
                owners = rng.integers(-2, THREADS, CELLS)
    for _ in range(rng.integers(3)):
        b, other = rng.integers(0, BLOCKS, 2)
        cell = (other if rng.random() < 0.3 else b) * CELLS + rng.integers(CELLS)
        script[rng.choice([*range(trips[b]), STEPS]), b, rng.integers(THREADS)] = rng.integers(1, 5), cell, 0
    return script


def has_a_race(seed, monkeypatch):
    rng = np.random.default_rng(seed)
    monkeypatch.setattr(history, "SMALLEST_LIMIT", int(rng.choice([150, 400, 900, 1 << 21])))
    monkeypatch.setattr(history, "_ACCESSES_PER_BYTE", 0)
    monkeypatch.setattr(history, "_MOST_LOOSE_IN_ROWS", int(rng.choice([1, 72])))
    monkeypatch.setattr(epochs, "_MOST_STAMPS", int(rng.choice([1, 40, 1 << 20])))
    monkeypatch.setattr(machine, "WAVE_LANES", int(rng.choice([6, 9, 9])))
    meets = rng.random((STEPS, rng.choice([1, BLOCKS]))) < rng.choice([0, 0.1, 0.5, 1]) + zeros(BLOCKS)
    trips, oracle = rng.integers(0, STEPS + 1, BLOCKS), Oracle()
    args = zeros((BLOCKS, THREADS)), zeros(BLOCKS * CELLS), script_for(rng, meets, trips), meets, trips, seed % 2
    kinds = {finding.kind for finding in scripted[BLOCKS, THREADS].run(args, observers=[oracle]).findings}
    assert kinds == ({"race"} if oracle.races() else set()), seed
    return bool(kinds)


@one_schedule
@pytest.mark.parametrize("first", range(0, 900, 300))
def test_the_verdict_is_the_oracles(first, monkeypatch):
    assert 20 <= sum(has_a_race(seed, monkeypatch) for seed in range(first, first + 100)) <= 80


STORIES = {  # Of block 0, which passes no barrier: each step's thread, deed and value. Only the last step races.
    "a store after two loads": [(0, LOAD, 0), (1, LOAD, 0), (1, STORE, 0)],
    "a load after a store": [(0, STORE, 0), (1, LOAD, 0)],
    "a store of the latest value": [(0, STORE, 1), (0, STORE, 0), (1, STORE, 0)],
}


@one_schedule
@pytest.mark.parametrize("story", STORIES)
@pytest.mark.parametrize("others_meet", [False, True])
@pytest.mark.parametrize("is_shared", [False, True])
def test_a_block_that_stays_behind_keeps_its_past(story, others_meet, is_shared, monkeypatch):
    *past, last = STORIES[story]
    script, meets = zeros((STEPS + 1, BLOCKS, THREADS, 3)), zeros((STEPS, BLOCKS))
    script[:, 1:, 2] = [OTHER_STORE, CELLS + 1, 0], [OTHER_STORE, 2 * CELLS + 1, 0]
    script[:, 1:, 1] = [LOAD, CELLS + 2, 0], [LOAD, 2 * CELLS + 2, 0]
    for step, (thread, deed, value) in (*enumerate(past), (STEPS, last)):
        script[step, 0, thread] = deed, 0, value
        script[step, 1, 0] = deed * (step < STEPS), CELLS, 0  # So that the next store is no mere repeat.
        script[step, 2, 0] = deed * (step % 2), 2 * CELLS, 0
    meets[:, 1:] = others_meet
    monkeypatch.setattr(history, "_ACCESSES_PER_BYTE", 0)
    for limit in (400, 700, 1000, 2000, 1 << 21):
        monkeypatch.setattr(history, "SMALLEST_LIMIT", limit)
        args = zeros((BLOCKS, THREADS)), zeros(BLOCKS * CELLS), script, meets, zeros(BLOCKS) + STEPS, is_shared
        assert [finding.kind for finding in scripted[BLOCKS, THREADS].run(args).findings] == ["race"]


@one_schedule
@pytest.mark.parametrize("skipping", range(BLOCKS + 1))
def test_one_block_skips_the_barrier_that_parts_two_accesses_of_all(skipping):
    @cuda.jit
    def k(out, skipping):
        own, t = cuda.shared.array(THREADS, int32), cuda.threadIdx.x
        own[t] = t
        if cuda.blockIdx.x != skipping:
            cuda.syncthreads()
        out[cuda.blockIdx.x, t] = own[(t + 1) % THREADS]

    findings = k[BLOCKS, THREADS].run((zeros((BLOCKS, THREADS)), skipping)).findings
    assert [finding.kind for finding in findings] == ["race"] * (skipping < BLOCKS)


@cuda.jit
def crowd(out, cells, turns, meets, warp_meets, is_atomic):
    """At each step some threads use the cell, all in one way. In the end one stores there."""
    b, t = cuda.blockIdx.x, cuda.threadIdx.x
    for step in range(meets.size):
        if turns[step, b, t] and is_atomic:
            cuda.atomic.add(cells, 0, 1)
        elif turns[step, b, t]:
            out[b, t] = cells[0]
        if t == 0:
            cells[2 + 2 * b + step % 2] = step  # This fills the log.
        if meets[step]:
            cuda.syncthreads()
        if warp_meets[step]:
            cuda.syncwarp()
    if turns[-1, b, t]:
        cells[0] = 1


def crowd_has_a_race(seed, monkeypatch):
    rng, steps = np.random.default_rng(seed), 12
    monkeypatch.setattr(history, "SMALLEST_LIMIT", int(rng.integers(100, 1200)))
    monkeypatch.setattr(history, "_ACCESSES_PER_BYTE", 0)
    monkeypatch.setattr(history, "_MOST_LOOSE", 1)
    turns, threads, oracle = zeros((steps + 1, 2, 34)), [0, 1, 32, 33], Oracle()
    for step in rng.integers(0, steps // 2, rng.integers(2, 6)):
        turns[step, int(rng.random() < 0.1), rng.choice(threads)] = 1
    turns[-1, 0, rng.choice(threads)] = 1
    meets, warp_meets = (rng.random(steps) < rng.choice([0, 0.15]) for _ in range(2))
    args = zeros((2, 34)), zeros(6), turns, meets, warp_meets, seed % 2
    kinds = {finding.kind for finding in crowd[2, 34].run(args, observers=[oracle]).findings}
    assert kinds == ({"race"} if oracle.races() else set()), seed
    return bool(kinds)


@one_schedule
def test_a_few_of_a_crowd_stand_for_all(monkeypatch):
    assert 100 <= sum(crowd_has_a_race(seed, monkeypatch) for seed in range(300)) <= 270


@one_schedule
@pytest.mark.parametrize(
    ("uses", "barriers"),
    [([(0, 32), (0, 1), (0, 0)], [0]), ([(1, 0), (0, 32), (0, 0)], [9]), ([(0, 32), (0, 1), (0, 0)], [])],
    ids=["a neighbour since the barrier", "another block", "another warp"],
)
def test_the_one_of_a_crowd_that_races_is_kept(uses, barriers, monkeypatch):
    turns, meets = zeros((13, 2, 34)), zeros(12)
    for step, place in enumerate(uses):
        turns[step][place] = 1
    turns[-1, 0, 0], meets[barriers] = 1, 1
    monkeypatch.setattr(history, "_ACCESSES_PER_BYTE", 0)
    for limit in range(200, 1200, 50):
        monkeypatch.setattr(history, "SMALLEST_LIMIT", limit)
        args = zeros((2, 34)), zeros(6), turns, meets, zeros(12) + (not barriers), 0
        assert [finding.kind for finding in crowd[2, 34].run(args).findings] == ["race"]


@one_schedule
@pytest.mark.parametrize("silent", [0, 1, 2, 3])
def test_each_reader_must_hand_over_for_itself(silent, monkeypatch):
    @cuda.jit
    def k(out, cells, done, silent):
        b = cuda.blockIdx.x
        if b < 3:
            out[b] = cells[0]
        for step in range(12):
            cells[1 + 2 * b + step % 2] = step  # This fills the log.
        if b < 3 and b != silent:
            post(done, 0)
        elif b == 3:
            wait(done, 0, 3 - (silent < 3))
            cells[0] = 1

    monkeypatch.setattr(history, "_ACCESSES_PER_BYTE", 0)
    monkeypatch.setattr(history, "SMALLEST_LIMIT", 400)
    monkeypatch.setattr(execution, "hostile_orders", lambda *_: ())  # They would show it too.
    findings = k[4, 1].run((zeros(3), zeros(9), zeros(1), silent)).findings
    assert [finding.kind for finding in findings] == ["race"] * (silent < 3)
