"""A launch that repeats a clean one is not examined again. One that differs in anything that matters must be."""

import numpy as np
import pytest

from simt import cuda
from simt.checks.races.check import RaceCheck
from simt.runtime import execution
from tests.checks.test_handoffs import acquire, post, release, wait
from tests.checks.verdicts import one_schedule, ramp, zeros


def kinds(launch, *args):
    findings, advice = launch.run(args)
    return [str(each.kind) for each in (*findings, *advice)]


@pytest.fixture
def examined(monkeypatch):
    checks, usual = [], RaceCheck.end
    monkeypatch.setattr(RaceCheck, "end", lambda check: checks.append(check) or usual(check))
    return checks


def exchange(out, data, places, takes_part, masks, meets, fences):
    b, t = cuda.blockIdx.x, cuda.threadIdx.x
    if takes_part[t]:
        data[b, places[t]] = t
    cuda.syncwarp(masks[t])
    out[b, t] = data[b, t ^ 1]
    if meets[b]:
        cuda.syncthreads()
    data[b, t] = 0
    if fences[t]:
        cuda.threadfence()
    cuda.atomic.add(out, (2, b), 1)
    if b == 1 and t == 0:
        wait(out[2], 0, 4)
        out[3, 0] = data[0, 3]


CHANGES = {
    "cells": {"places": np.array([2, 1, 0, 3], np.int32)},
    "lanes": {"takes_part": np.array([1, 0, 1, 1], np.int32)},
    "masks": {"masks": np.array([5, 10, 5, 10], np.int32)},
    "barrier": {"meets": np.array([1, 0], np.int32)},
    "fence": {"fences": np.array([1, 1, 1, 0], np.int32)},
}


@one_schedule
@pytest.mark.parametrize("change", [*CHANGES, "one array twice"])
def test_a_launch_that_differs_in_one_thing_is_judged_afresh(change, examined):
    def launched(launch, **changed):
        args = {
            "out": zeros((4, 4)),
            "data": zeros((4, 4)),
            "places": np.array([0, 1, 2, 3], np.int32),
            "takes_part": np.array([1, 1, 1, 1], np.int32),
            "masks": np.array([3, 3, 12, 12], np.int32),
            "meets": np.array([1, 1], np.int32),
            "fences": np.array([1, 1, 1, 1], np.int32),
        }
        return kinds(launch, *(args | changed).values())

    launch = cuda.jit(exchange)[2, 4]
    assert launched(launch) == launched(launch) == []
    examined.clear()
    assert launched(launch) == [] and not examined
    changed = CHANGES.get(change) or dict.fromkeys(["out", "data"], cuda.to_device(zeros((4, 4))))
    found = launched(launch, **changed)
    assert examined and ("race" in found) == (change != "lanes")


@one_schedule
def test_other_values_under_a_lock_are_a_repeat(examined):
    @cuda.jit
    def k(total, lock):
        acquire(lock, 0)
        total[0] += 1
        release(lock, 0)

    total = zeros(1)
    assert not any(kinds(k[2, 2], total, zeros(1)) for _ in range(5))
    assert total[0] == 20 and len(examined) == 2


@one_schedule
def test_stores_that_were_harmless_for_their_values_race_with_others():
    @cuda.jit
    def k(out, values):
        out[0] = values[cuda.threadIdx.x]

    races = [kinds(k[1, 4], zeros(1), values) == ["race"] for values in (zeros(4), zeros(4), zeros(4), ramp(4))]
    assert races == [False, False, False, True]


@one_schedule
def test_a_repeat_is_tried_in_the_same_other_orders(monkeypatch, examined):
    @cuda.jit
    def k(out, data, flag, goal):
        if cuda.blockIdx.x == 0:
            post(flag, 1)
            data[0] = 1
            post(flag, 0)
        else:
            wait(flag, 0, goal)
            out[0] = data[0] + cuda.atomic.add(flag, 1, 0)  # What it learns here could differ in another order.

    orders, usual = [], execution.hostile_orders
    monkeypatch.setattr(execution, "hostile_orders", lambda *args: orders.append(usual(*args)) or orders[-1])
    assert [kinds(k[2, 1], zeros(1), zeros(1), zeros(2), goal) for goal in (1, 1, 1, 0)] == [[], [], [], ["race"]]
    assert orders[0] and orders[0] == orders[2]


@one_schedule
def test_a_launch_too_long_to_wait_keeps_its_early_races():
    @cuda.jit
    def k(data, racy):
        t = cuda.threadIdx.x
        data[0 if racy else t] = t
        for step in range(1000):
            cuda.syncthreads()
            data[t] = step

    assert [kinds(k[1, 4], zeros(4), racy) for racy in (0, 0, 1)] == [[], [], ["race"]]
