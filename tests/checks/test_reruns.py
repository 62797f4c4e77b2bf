"""A launch is spared the hostile orders in which one like it was clean, unless anything that steers it differs."""

import numpy as np
import pytest
from numba import int32

import simt
from simt import cuda
from simt.runtime import execution
from tests.checks.test_handoffs import post, wait
from tests.checks.verdicts import FULL, one_schedule, ramp, zeros

pytestmark = one_schedule


@pytest.fixture
def judged(monkeypatch):
    """Gives the kinds of a launch's findings, and how often it ran."""
    runs, usual = [], execution._run
    monkeypatch.setattr(execution, "_run", lambda *args: runs.append(args) or usual(*args))

    def judge(launch, *args):
        runs.clear()
        return [str(each.kind) for each in launch.run(args).findings], len(runs)

    return judge


def test_a_reduction_of_other_values_runs_once(judged):
    @cuda.jit
    def k(out, values, parts, count, scale):
        t, b = cuda.threadIdx.x, cuda.blockIdx.x
        best = values[cuda.grid(1)] * scale
        for distance in (16, 8, 4, 2, 1):
            other = cuda.shfl_xor_sync(FULL, best, distance)
            best = other if other > best else best
        if t == 0:
            parts[b] = best
            cuda.threadfence()
            if cuda.atomic.add(count, 0, 1) == 3:
                cuda.threadfence()
                out[0] = parts[b] + parts[(b + 1) % 4] + parts[(b + 2) % 4] + parts[(b + 3) % 4]

    rng, out, verdicts = np.random.default_rng(0), zeros(1), []
    for scale in (1, 2, 3):
        values = rng.integers(0, 99, (4, 32), np.int32)
        verdicts.append(judged(k[4, 32], out, values.ravel(), zeros(4), zeros(1), scale))
        assert out[0] == values.max(axis=1).sum() * scale
    assert verdicts == [([], 3), ([], 1), ([], 1)]


def from_a_scalar(given, spare, number):
    return number


def from_an_array(given, spare, number):
    return given[0]


def from_a_choice(given, spare, number):
    return 1 if given[0] > 0 else 0


def from_an_index(given, spare, number):
    return spare[given[0]]


def through_global_memory(given, spare, number):
    spare[cuda.threadIdx.x] = number
    cuda.syncthreads()
    return spare[1 - cuda.threadIdx.x]


def through_an_atomic(given, spare, number):
    cuda.atomic.add(spare, 0, number)
    cuda.syncthreads()
    return min(spare[0], 1)


def through_an_alias(given, spare, number):
    given[cuda.threadIdx.x + 2] = number
    cuda.syncthreads()
    return spare[3 - cuda.threadIdx.x]


def through_dynamic_shared_memory(given, spare, number):
    one, other = cuda.shared.array(0, int32), cuda.shared.array(0, int32)
    one[cuda.threadIdx.x] = number
    cuda.syncthreads()
    return other[1 - cuda.threadIdx.x]


def through_local_memory(given, spare, number):
    own = cuda.local.array(2, int32)
    own[cuda.threadIdx.x] = number
    return own[cuda.laneid]


def through_a_shuffle_elsewhere(given, spare, number):
    if cuda.threadIdx.x == 0:
        return cuda.shfl_sync(3, np.int32(7), 1)
    spare[0] = cuda.shfl_sync(3, np.int32(number), 0)
    return np.int32(1)


def through_a_barriers_vote(given, spare, number):
    return cuda.syncthreads_or(number)


ROUTES = [each for name, each in list(globals().items()) if name.startswith(("from_", "through_"))]


@pytest.mark.parametrize("route", ROUTES)
def test_a_wait_that_now_asks_for_too_little_is_found(route, judged):
    goal_of = cuda.jit(device=True)(route)

    @cuda.jit
    def k(out, data, flag, given, spare, number):
        t = cuda.threadIdx.x
        if cuda.blockIdx.x == 0:
            if t == 0:
                data[0] = 1
                post(flag, 0)
        else:
            goal = goal_of(given, spare, number)
            if t == 0:
                wait(flag, 0, goal)
                out[0] = data[0] + cuda.atomic.add(flag, 1, 0)  # What it learns here could differ in another order.

    def launched(goal):
        by_array = route in (from_an_array, from_a_choice, from_an_index)
        given, spare = cuda.to_device(zeros(4) + goal * by_array), cuda.to_device(ramp(4) - 1)
        spare = given if route is through_an_alias else spare
        return judged(k[2, 2, 0, 8], zeros(1), zeros(1), zeros(2), given, spare, 0 if by_array else goal)

    assert [launched(goal) for goal in (1, 1, 0, 0)] == [([], 2), ([], 1), (["race"], 2), (["race"], 2)]


@cuda.jit(device=True)
def comes_early(data, flag):
    """True only in a hostile order, for block 1."""
    if cuda.blockIdx.x == 0:
        cuda.atomic.add(flag, 1, 1)
        data[0] = 1
        post(flag, 0)
        return False
    cuda.threadfence()
    early = cuda.atomic.add(flag, 0, 0) == 0
    cuda.threadfence()
    if not early:
        data[0] += 1
    return early


def test_memory_that_is_undefined_this_time_is_found(judged):
    @cuda.jit
    def k(data, flag, spare):
        if comes_early(data, flag):
            data[1] = spare[0]

    def written_at(cell):
        spare = cuda.device_array(2, np.int32)
        spare[cell] = 0
        return spare

    verdicts = [judged(k[2, 1], zeros(2), zeros(2), written_at(cell)) for cell in (0, 0, 1)]
    assert verdicts == [([], 2), ([], 1), (["uninitialized"], 2)]


def test_an_undefined_value_that_is_chosen_this_time_is_found(judged):
    @cuda.jit
    def k(data, flag, spare, chooses):
        if comes_early(data, flag):
            value = spare[0]
            data[1] = value if chooses else np.int32(0)

    verdicts = [judged(k[2, 1], zeros(2), zeros(2), cuda.device_array(2, np.int32), n)[0] for n in (0, 0, 1)]
    assert verdicts == [[], [], ["uninitialized"]]


def test_stores_whose_values_differ_this_time_are_found(judged):
    @cuda.jit
    def k(data, flag, out, value):
        if comes_early(data, flag):
            out[0] = value
        if cuda.blockIdx.x == 0:
            out[0] = 0

    assert [judged(k[2, 1], zeros(2), zeros(2), zeros(1), n)[0] for n in (0, 0, 1)] == [[], [], ["race"]]


def test_another_index_is_found(judged):
    @cuda.jit
    def k(data, flag, out, places):
        if comes_early(data, flag):
            out[places[0]] = 1

    verdicts = [judged(k[2, 1], zeros(2), zeros(2), zeros(4), zeros(1) + place) for place in (3, 3, 4)]
    assert verdicts == [([], 2), ([], 1), (["out-of-bounds"], 2)]


def test_a_shuffle_from_another_lane_is_found(judged):
    @cuda.jit
    def k(data, flag, lane):
        if comes_early(data, flag):
            data[1] = cuda.shfl_sync(1, 5, lane)

    verdicts = [judged(k[2, 1], zeros(2), zeros(2), lane) for lane in (0, 0, 1)]
    assert [(len(kinds), runs) for kinds, runs in verdicts] == [(0, 2), (0, 1), (1, 2)]


def test_a_shorter_allocation_is_found(judged):
    k = simt.cpp("""
    __global__ void k(int *data, int *flag, int *out) {
        if (blockIdx.x == 0) {
            data[0] = 1;
            __threadfence();
            atomicAdd(flag, 1);
        } else if (atomicAdd(flag, 0) == 0) {
            out[3] = 1;
        } else {
            __threadfence();
            data[0] += 1;
        }
    }""").k

    verdicts = [judged(k[2, 1], zeros(1), zeros(1), zeros(length)) for length in (4, 4, 3)]
    assert verdicts == [([], 2), ([], 1), (["out-of-bounds"], 2)]
