"""Global memory that each block updates between its barriers, with a log so small that it is cut down all the time."""

import random

import pytest

from simt import cuda
from simt.checks.races import history
from simt.checks.races.series import Series
from simt.machine import machine
from tests.checks.oracle import Oracle
from tests.checks.verdicts import one_schedule, zeros

STEPS = 12


@cuda.jit
def rotate(rows, flags, table, step_of_slip, slip):
    b, t = cuda.blockIdx.x, cuda.threadIdx.x
    for step in range(STEPS):
        slips = step == step_of_slip and b == 2 and t == 1
        value = rows[b - (slips and slip == 1), (t + 1) % 4] + table[t]
        if slips and slip == 2:
            rows[b, 0] = -1
        cuda.syncthreads()
        rows[b, t] = value + step
        if t == 0 and b < 2:
            flags[0] = 2 if slip == 3 and b == 0 and step == step_of_slip else 1
        if slips and slip == 4:
            table[3] = 1
        cuda.syncthreads()


@one_schedule
@pytest.mark.parametrize("seed", range(20))
def test_the_verdict_is_the_oracles(seed, monkeypatch):
    chance, slip = random.Random(seed), seed % 5
    monkeypatch.setattr(history, "SMALLEST_LIMIT", chance.choice([400, 800, 1600, 1 << 21]))
    monkeypatch.setattr(machine, "WAVE_LANES", chance.choice([4, 8, 12]))
    oracle = Oracle()
    args = zeros((3, 4)), zeros(1), zeros(4), chance.randrange(STEPS), slip
    findings = rotate[3, 4].run(args, observers=[oracle]).findings
    racy = {("rows", "flags", "table")[buffer] for buffer in oracle.races()}
    assert {finding.array for finding in findings} == racy
    assert bool(racy) == bool(slip)


@one_schedule
@pytest.mark.parametrize("slip", range(4))
def test_a_load_counts_unless_its_own_thread_stores_there_before_the_barrier(slip):
    @cuda.jit
    def k(rows, out, slip):
        b, t = cuda.blockIdx.x, cuda.threadIdx.x
        for step in range(40):
            mine = (t + step) % 4
            rows[b, mine if slip != 1 else mine // 2] += t
            cuda.syncthreads()
            value = rows[b, mine]
            if slip == 2 and t == 0:
                rows[b, (mine + 1) % 4] = step
            if slip != 3:
                cuda.syncthreads()
            out[b, t] = value

    for _ in range(2):  # Loads and stores share their positions only in code that has run often.
        findings = k[3, 4].run((zeros((3, 4)), zeros((3, 4)), slip)).findings
        assert {finding.array for finding in findings} == ({"rows"} if slip else set())


@one_schedule
@pytest.mark.parametrize("slip", ["none", "reads", "stores the same", "stores the last", "stores in step"])
def test_runs_of_cells_that_threads_come_back_to(slip, monkeypatch):
    varies, reads, late = slip == "stores the last", slip == "reads", slip != "stores in step"

    @cuda.jit
    def k(cells, out, slips):
        i = cuda.grid(1)
        for step in range(30):
            cells[i] = 1 + (varies and step == 1)
            if slips and step == 29 and i == (8191 if late else 1):
                if reads:
                    out[0] = cells[0]
                else:
                    cells[0] = 1
            cuda.syncthreads()

    thinned, usual = [], Series.thin_out
    monkeypatch.setattr(Series, "thin_out", lambda series: thinned.append(usual(series)))
    monkeypatch.setattr(history, "SMALLEST_LIMIT", 1 << 17)
    findings, advice = k[32, 256].run((zeros(8192), zeros(1), slip != "none"))
    expected = [] if slip == "none" else ["race"] if reads or varies else ["same-value-store"]
    assert thinned and [each.kind for each in findings or advice] == expected
