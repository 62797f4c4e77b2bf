"""Cells that a GPU moves at once are priced as one access, and packed halves show as halves."""

import numpy as np
import pytest

import simt
from simt.tracing import load
from simt.tracing.document import ViewerWriter

pytest.importorskip("ziglang")

SOURCE = """#include <cuda_fp16.h>
__global__ void spread(half *out, const half *a, int stride) {
  __shared__ __align__(16) half tile[256][8];
  *(uint4 *)tile[threadIdx.x * stride] = ((const uint4 *)a)[threadIdx.x];
  ((unsigned *)out)[threadIdx.x] = *(unsigned *)tile[threadIdx.x * stride];
}
"""
A = np.arange(256, dtype=np.float16) - 100


@pytest.fixture(scope="module")
def launch():
    return simt.cpp(SOURCE).spread[1, 32]


def accesses(run, name, action):
    return [each for step in run.steps for each in step.accesses if (each.name, each.action) == (name, action)]


def test_halves_that_move_as_integers_show_as_halves(launch):
    run = simt.trace(launch, np.zeros(64, np.float16), A, 1)
    assert {array.dtype for array in run.arrays} == {np.dtype(np.float16)}
    for action, count in (("store", 8), ("load", 2)):
        effects = accesses(run, "tile", action)
        assert len(effects) == count and all((each.values == A[each.cells]).all() for each in effects)
    low, high = accesses(run, "out", "store")
    loaded = {run.effects.index(each) for each in accesses(run, "tile", "load")}
    assert loaded <= set(run.input_sets[high.inputs[0]]) and low.width == 4 and high.width == 0


@pytest.mark.parametrize(("stride", "conflicts"), [(1, 0), (8, 28)])
def test_a_wide_access_has_the_price_that_the_costs_give(launch, stride, conflicts, tmp_path):
    args = np.zeros(64, np.float16), A, stride
    simt.trace(launch, *args).save(tmp_path / "run.json")
    run, writer = load(tmp_path / "run.json"), ViewerWriter(None, bool)
    first, *others = accesses(run, "tile", "store")
    (tally,) = (tally for (_, line), tally in simt.costs(launch, *args).lines.items() if line == 4)
    assert set(writer._price_by_lane(first, 32)) == {tally.bank_conflicts} == {conflicts}
    assert not any("price" in writer.effect(each, run) for each in others)
