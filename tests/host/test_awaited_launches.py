"""A launch on pinned arrays is not noted if a lone host waits for it at once, and nobody can tell."""

import random
import threading

import numpy as np
import pytest

from simt import KernelFault, cuda
from simt.checks.streams.check import StreamCheck
from simt.errors import StepLimitError

SIZE = 24


@cuda.jit
def move(target, source, to):
    i = cuda.grid(1)
    target[to + i] = source[i] + 1


@cuda.jit
def store_and_go_on(target, source, to):
    target[to] = 77
    while source[0] >= 0:
        target[to + 1] += 1


@pytest.fixture
def host_threads(monkeypatch):
    monkeypatch.setattr("simt.runtime.device.DEVICE._streams.has_non_blocking", False)
    cuda.synchronize()
    return lambda count: monkeypatch.setattr(threading, "active_count", lambda: count)


def story(seed):
    """All that a random host program sees."""
    rng, seen, stream = random.Random(seed), [], cuda.stream()
    arrays = [cuda.pinned_array(SIZE, np.int32), cuda.pinned_array(SIZE, np.int32), np.empty(SIZE, np.int32)]
    for array in arrays:
        array[:] = range(SIZE)

    def argument():
        hint = rng.choice([cuda.In, cuda.Out, cuda.InOut, *[lambda array: array] * 4])
        return hint(rng.choice(arrays)[rng.randrange(8) :])

    with cuda.pinned(arrays[2]):
        for _ in range(30):
            array, act = rng.choice(arrays), rng.random()
            try:
                if act < 0.25:
                    np.asarray(array)[rng.randrange(SIZE)] = rng.randrange(100)
                elif act < 0.75:
                    launch = move[1, 4, stream if act < 0.32 else 0]
                    outcome = launch.run((argument(), argument(), rng.randrange(18)))
                    seen.append([finding.kind for finding in outcome.findings + outcome.advice])
                else:
                    cuda.synchronize()
            except KernelFault as fault:
                seen.append([finding.kind for finding in fault.findings])
            seen.append([np.asarray(array).tolist() for array in arrays])
        try:
            cuda.synchronize()
        except KernelFault:
            seen.append("late")
    return [*seen, [array.tolist() for array in arrays]]


@pytest.mark.parametrize("seed", range(20))
def test_a_lone_host_sees_what_one_of_several_does(seed, host_threads):
    host_threads(2)
    noted = story(seed)
    host_threads(1)
    assert story(seed) == noted


@pytest.mark.parametrize(("threads", "on_stream", "is_noted"), [(1, False, False), (2, False, True), (1, True, True)])
def test_only_a_launch_that_nothing_can_overlap_goes_unnoted(threads, on_stream, is_noted, host_threads, monkeypatch):
    host_threads(threads)
    uses, use = [], StreamCheck.use
    monkeypatch.setattr(StreamCheck, "use", lambda *args: uses.append(use(*args)))
    pinned = cuda.pinned_array(4, np.int32)
    pinned[:] = 0
    move[1, 4, cuda.stream() if on_stream else 0](pinned, cuda.to_device(np.arange(4)), 0)
    cuda.synchronize()
    assert bool(uses) == is_noted and pinned.tolist() == [1, 2, 3, 4]


def test_both_sides_agree_after_a_launch_that_was_cut_short(host_threads):
    host_threads(1)
    pinned = cuda.pinned_array(4, np.int32)
    pinned[:] = 0
    with pytest.raises(StepLimitError):
        store_and_go_on[1, 1].run((cuda.InOut(pinned), np.zeros(1), 0), step_limit=200)
    cuda.synchronize()
    assert pinned.tolist() == cuda.to_device(pinned).copy_to_host().tolist()
