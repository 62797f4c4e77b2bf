"""What the tests of the checks share: marks that state a program's verdict, and short ways to launch it."""

import functools

import numpy as np
import pytest

import simt
from simt import cuda
from simt.machine.schedules import Lockstep, Random, WarpByWarp
from simt.runtime import hooks

FULL = 0xFFFFFFFF
SCHEDULES = {"lockstep": Lockstep(), "warps": WarpByWarp(), "reverse": WarpByWarp(reverse=True), "random": Random(1)}


@pytest.fixture(autouse=True, params=SCHEDULES)
def schedule(request):
    """Runs each test once for every schedule, or only for the default if it is marked `one_schedule`."""
    chosen = SCHEDULES[request.param]
    with hooks.intercept(lambda launch, args: launch.run(args, chosen)):
        yield chosen


one_schedule = pytest.mark.parametrize("schedule", ["lockstep"], indirect=True)


def findings_of(program, *args, **keywords):
    try:
        program(*args, **keywords)
    except simt.KernelFault as fault:
        return fault.findings
    return []


def has(*kinds):
    """Marks a test whose body is a program with one bug: it must get one finding of each kind, and no other."""

    def mark(program):
        @functools.wraps(program)
        def test(*args, **keywords):
            findings = findings_of(program, *args, **keywords)
            assert sorted(finding.kind for finding in findings) == sorted(kinds), "\n\n".join(map(str, findings))

        return test

    return mark


clean = has()


def ramp(n, dtype=np.int32):
    return np.arange(1, n + 1).astype(dtype)


def zeros(shape, dtype=np.int32):
    return np.zeros(shape, dtype)


def run(kernel, config, *args):
    """Returns the first argument, which is the output by convention."""
    cuda.jit(kernel)[config](*args)
    return args[0]


def outcome(kernel, config, *args):
    return hooks.run(cuda.jit(kernel)[config], args)
