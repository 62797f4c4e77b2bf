"""Cells that one warp shares between its syncwarps need no table, and a slip among them is still found."""

import numpy as np
import pytest

from simt import cuda
from simt.checks.races.conflicts import Table

NO_SLIP, NO_SYNC_AFTER_STORE, NO_SYNC_AFTER_LOAD, OTHER_WARP, TWO_WRITERS, OWN_AND_OTHER_READER = range(6)


@cuda.jit(device=True)
def pass_round(cells, trips, slip):
    t, total = cuda.threadIdx.x, 0
    for trip in range(trips[cuda.blockIdx.x] + t // 32):
        here = slip if trip == 2 and cuda.blockIdx.x == cuda.gridDim.x - 1 and t < 32 else NO_SLIP
        cells[4 if here == TWO_WRITERS and t == 5 else t] = t + trip
        if here == OWN_AND_OTHER_READER and t in (3, 9):
            total += cells[3]
        if here != NO_SYNC_AFTER_STORE:
            cuda.syncwarp()
        total += cells[40 if here == OTHER_WARP and t == 0 else t ^ 1 + trip % 3]
        if here != NO_SYNC_AFTER_LOAD:
            cuda.syncwarp()
    return total


@cuda.jit
def in_shared(out, scratch, trips, slip):
    out[cuda.grid(1)] = pass_round(cuda.shared.array(64, np.int32), trips, slip)


@cuda.jit
def in_global(out, scratch, trips, slip):
    out[cuda.grid(1)] = pass_round(scratch[cuda.blockIdx.x], trips, slip)


@pytest.fixture(params=[(in_shared, 1, 64), (in_shared, 3, 48), (in_global, 3, 64), (in_global, 2, 48)])
def findings(request):
    kernel, blocks, threads = request.param
    arrays = np.zeros(blocks * threads, np.int32), np.zeros((blocks, 64), np.int32), np.array([4, 6, 5])
    return lambda slip: kernel[blocks, threads].run((*arrays, slip)).findings


def test_a_warps_own_cells_are_not_sorted_into_a_table(findings, monkeypatch):
    monkeypatch.delattr(Table, "sorted_from")
    assert findings(NO_SLIP) == []


@pytest.mark.parametrize("slip", range(NO_SYNC_AFTER_STORE, OWN_AND_OTHER_READER + 1))
def test_one_slip_in_one_warp_is_a_race(findings, slip):
    assert "race" in {finding.kind for finding in findings(slip)}
