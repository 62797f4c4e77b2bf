"""Lanes that wait do not go round in vain, and wake for every answer that lets them out."""

import numpy as np
import pytest

import simt
from simt import cuda
from simt.ir.instructions import Atomic
from simt.machine.events import Observer
from tests.loading import execute

THREADS = 128


class Polls(Observer):
    count = 0

    def access(self, access):
        self.count += access.lanes.count * isinstance(access.instruction, Atomic)


def in_turn(wait, signal):
    """The threads take their turns from the last, and each writes down its number."""
    source = f"""
from simt import cuda

@cuda.jit
def k(order, flags):
    t = cuda.grid(1)
    mine = {THREADS - 1} - t
    {wait}
    cuda.threadfence()
    order[order[-1]] = t
    order[-1] += 1
    cuda.threadfence()
    {signal}
"""
    return execute(source, "in_turn.py", {})["k"]


COUNT, NEXT = "cuda.atomic.add(flags, 0, 1)", "cuda.atomic.exch(flags, mine + 1, 6)"
WAITS = {
    "equal": ("while cuda.atomic.add(flags, 0, 0) != mine: pass", COUNT),
    "at least": ("while cuda.atomic.or_(flags, 0, 0) < mine: pass", COUNT),
    "with a break": ("while True:\n        if mine * 2 == cuda.atomic.add(flags, 0, 0) * 2: break", COUNT),
    "own cell": ("while mine > 0 and cuda.atomic.add(flags, mine, 0) == 0: pass", NEXT),
    "own bit": ("while mine > 0 and not cuda.atomic.add(flags, mine, 0) & 2 << t % 2: pass", NEXT),
}


@pytest.mark.parametrize("config", [(1, THREADS), (4, THREADS // 4)])
@pytest.mark.parametrize("name", WAITS)
def test_each_waiting_thread_asks_only_a_few_times(name, config):
    order, polls = np.zeros(THREADS + 1, np.int32), Polls()
    outcome = in_turn(*WAITS[name])[config].run((order, np.zeros(THREADS + 1, np.int32)), observers=[polls])
    assert not outcome.findings and order[:-1].tolist() == list(reversed(range(THREADS)))
    assert polls.count <= 3 * THREADS


@pytest.mark.parametrize("name", ["equal", "own cell"])
def test_an_answer_that_never_comes_is_a_deadlock(name):
    wait, signal = WAITS[name]
    kernel = in_turn(wait, f"if mine != 40: {signal}")
    with pytest.raises(simt.KernelFault, match="deadlock"):
        kernel[1, THREADS](np.zeros(THREADS + 1, np.int32), np.zeros(THREADS + 1, np.int32))


def test_a_poll_that_writes_is_repeated_when_its_cell_changes():
    @cuda.jit
    def k(flags):
        if cuda.threadIdx.x == 0:
            while cuda.atomic.or_(flags, 0, 1) < 4:
                pass
        else:
            for _ in range(2):
                while cuda.atomic.and_(flags, 0, 0) == 0:
                    pass
            cuda.atomic.or_(flags, 0, 4)

    k[1, 2](flags := np.zeros(1, np.int32))
    assert flags[0] == 5


def test_the_holders_of_a_semaphore_overlap():
    @cuda.jit
    def k(holders, total):
        while True:
            seen = cuda.atomic.add(holders, 0, 0)
            if seen < 2 and cuda.atomic.cas(holders, 0, seen, seen + 1) == seen:
                break
        cuda.threadfence()
        total[0] += 1
        cuda.threadfence()
        cuda.atomic.sub(holders, 0, 1)

    findings = k[1, 8].run((np.zeros(1, np.int32), np.zeros(1, np.int32))).findings
    assert [each.kind for each in findings] == ["race"]
