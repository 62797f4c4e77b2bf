"""The stream check finds a generated program's first race on the oracle's lines, and changes no clean result."""

from collections import Counter

import numpy as np
import pytest

from simt import KernelFault, cuda
from simt.cuda.cudadrv.driver import Stream
from simt.runtime.device import DEVICE
from tests.host.programs import Program
from tests.loading import execute


@cuda.jit
def move(target, source, count):
    i = cuda.grid(1)
    if i < count:
        target[i] = source[i]


@cuda.jit
def count(target):
    if cuda.grid(1) < target.size:
        cuda.atomic.add(target, cuda.grid(1), 1)


def non_blocking_stream():
    """As CUDA C++ can make one."""
    stream = Stream(DEVICE.create_stream(blocking=False).handle)
    vars(stream)["blocking"] = False
    return stream


def agrees(program):
    """Returns whether it has a race."""
    third_stream = non_blocking_stream if program.non_blocking else cuda.stream
    scope = {"cuda": cuda, "np": np, "move": move, "count": count, "third_stream": third_stream}
    text = "\n".join(program.lines)
    try:
        execute(text, "host.py", scope)
    except KernelFault as fault:
        pairs = [[site.span.line for site in finding.sites] for finding in fault.findings]
        assert all(first in program.racers and second == len(program.lines) for first, second in pairs), text
        return True
    finally:
        cuda.synchronize()
    assert not program.racers, text
    for name, cells in program.memory.items():
        assert np.asarray(scope[name]).tolist() == cells.tolist(), text
    return False


@pytest.mark.parametrize("programs", [150, pytest.param(5000, marks=pytest.mark.slow)])
def test_the_check_agrees_with_the_oracle(programs, monkeypatch):
    racy = Counter()
    for seed in range(programs):
        monkeypatch.setattr(DEVICE._streams, "has_non_blocking", False)
        racy[agrees(Program(seed))] += 1
    assert min(racy[True], racy[False]) > programs / 6
