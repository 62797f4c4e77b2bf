"""Loads of shared memory go unlogged only where no write can fall between the same two barriers."""

import pytest
from numba import int32

from simt import cuda
from simt.checks.races.history import History
from simt.reports.rules import Rules
from tests.checks.verdicts import has, run, zeros


@pytest.mark.parametrize("closing", ["always", "never", "not on one trip"])
def test_a_tile_needs_the_barrier_after_its_use(closing, monkeypatch):
    logged, usual = set(), History.add
    monkeypatch.setattr(
        History, "add", lambda log, access, *rest: logged.add(access.instruction.writes) or usual(log, access, *rest)
    )
    always, mostly = closing == "always", closing == "not on one trip"

    def kernel(out):
        tile, t = cuda.shared.array(4, int32), cuda.threadIdx.x
        for trip in range(3):
            tile[t] = trip
            cuda.syncthreads()
            cuda.atomic.add(out, t, tile[3 - t])
            if always or (mostly and trip != 1):
                cuda.syncthreads()

    kinds = [each.kind for each in cuda.jit(kernel)[2, 4].run((zeros(4),)).findings]
    assert (kinds, logged) == (([], {True}) if always else (["race"], {True, False}))


@has("race")
def test_a_write_under_another_name_counts():
    def kernel(out):
        one, other = cuda.shared.array(0, int32), cuda.shared.array(0, int32)
        one[cuda.threadIdx.x] = 0
        cuda.syncthreads()
        out[cuda.threadIdx.x] = one[0]
        cuda.atomic.add(other, 0, 1)

    run(kernel, (1, 4, 0, 16), zeros(4))


def test_a_race_past_different_barriers_that_are_let_through():
    @cuda.jit
    def kernel(out):
        cell = cuda.shared.array(1, int32)
        cell[0] = 0
        if cuda.threadIdx.x:
            cuda.syncthreads()  # simt: ignore[barrier]
            cell[0] = 1
        else:
            cuda.syncthreads()  # simt: ignore[barrier]
            out[0] = cell[0]

    assert [each.kind for each in kernel[1, 2].run((zeros(1),), rules=Rules()).findings] == ["race"]


@pytest.mark.parametrize("reads", [False, True])
def test_a_histogram_is_read_only_after_a_barrier(reads):
    def kernel(out):
        bins, t = cuda.shared.array(4, int32), cuda.threadIdx.x
        bins[t] = 0
        cuda.syncthreads()
        cuda.atomic.add(bins, t // 2, 1)
        if not reads:
            cuda.syncthreads()
        out[t] = bins[t]

    assert [each.kind for each in cuda.jit(kernel)[1, 4].run((zeros(4),)).findings] == ["race"] * reads
