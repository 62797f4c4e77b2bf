"""Schedules are reproducible, witnesses differ, and costs belong to the kernel."""

import numpy as np
import pytest
from numba import float32

import simt
from simt import cuda
from simt.machine.schedules import Random
from tests.checks.verdicts import one_schedule, ramp, zeros


@cuda.jit
def take_tickets(out, counter):
    out[cuda.grid(1)] = cuda.atomic.add(counter, 0, 1)


@cuda.jit
def rotate(a):
    t = cuda.threadIdx.x
    a[t] = a[(t + 1) % a.size]


@cuda.jit
def gather(out, a, stride):
    s, t = cuda.shared.array(2048, float32), cuda.threadIdx.x
    s[t * stride] = a[t * stride]
    cuda.syncthreads()
    if t % 2:
        cuda.atomic.add(out, 0, s[0])


def tickets(schedule):
    out = zeros(128)
    take_tickets[2, 64].run((out, zeros(1)), schedule)
    return tuple(out)


def test_a_schedule_always_gives_the_same_run(schedule):
    assert tickets(schedule) == tickets(schedule)


@one_schedule
def test_seeds_give_different_runs():
    assert len({tickets(Random(seed)) for seed in range(8)}) > 4


@one_schedule
@pytest.mark.parametrize("threads", [8, 64])
def test_a_witness_replays_and_leaves_its_arguments_alone(threads):
    a = ramp(threads)
    witness = simt.witness(rotate[1, threads], a)
    assert not np.array_equal(*witness.outputs) and np.array_equal(a, ramp(threads))
    for schedule, (output,) in zip(witness.schedules, witness.outputs, strict=True):
        rotate[1, threads].run((again := ramp(threads),), schedule)
        np.testing.assert_array_equal(again, output)


@one_schedule
def test_without_a_witness_the_race_stands():
    witness = simt.witness(rotate[1, 8], zeros(8), tries=5)
    assert not witness and "The race stands" in str(witness)


@one_schedule
@pytest.mark.parametrize(("stride", "sectors", "conflicts"), [(1, 4, 0), (2, 8, 1), (3, 12, 0), (32, 32, 31)])
def test_costs(stride, sectors, conflicts):
    total = simt.costs(gather[1, 64], zeros(1, np.float32), ramp(2048, np.float32), stride).total
    assert (total.sectors_per_request, total.bank_conflicts) == (sectors, 2 * conflicts)
    assert (total.global_loads, total.barriers, total.atomic_collisions, total.divergent_branches) == (64, 1, 30, 2)


def test_costs_do_not_depend_on_the_schedule(schedule):
    args = zeros(1, np.float32), ramp(2048, np.float32), 2
    assert simt.trace(gather[2, 64], *args, schedule=schedule).costs.total == simt.costs(gather[2, 64], *args).total
