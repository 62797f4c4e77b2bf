"""What the puzzles on asynchronous copies measure."""

from collections import defaultdict
from dataclasses import dataclass, field

import numpy as np

from simt.ir import instructions as ir
from simt.ir.program import Space
from simt.machine.events import Access, AtGate, Event, Observer, Setup, Step


@dataclass
class _Copier:
    """One thread's copies. A mark is how many it had started at some moment."""

    started: int = 0
    known_done: int = 0
    groups: list[int] = field(default_factory=list)  # A mark for each commit.
    tied: dict[int, int] = field(default_factory=dict)  # A mark for each barrier that is to wait for copies.


class Copies(Observer):
    """A copy is under way from its start until its thread has waited for it."""

    def __init__(self) -> None:
        self.count = 0
        self.plain_loads = 0  # Of global memory.
        self.unaccompanied_loads = 0  # Of shared memory, in a block that has no copy under way.
        self._copiers: dict[int, _Copier] = defaultdict(_Copier)

    def begin(self, setup: Setup) -> None:
        self._block_size = setup.geometry.threads
        self._is_waiting = np.zeros((setup.geometry.blocks, self._block_size), np.bool_)

    def access(self, access: Access) -> None:
        instruction, space = access.instruction, access.buffer.space
        if instruction.width == 0:
            return
        if instruction.asynchronous and isinstance(instruction, ir.Store):
            self.count += access.lanes.count
            self._is_waiting.flat[access.threads] = True
            for copier in self._copiers_of(access):
                copier.started += 1
        elif not (instruction.asynchronous or isinstance(instruction, ir.Store)):
            if space is Space.GLOBAL:
                self.plain_loads += access.lanes.count
            elif space is Space.SHARED and instruction.dtype != np.uint64:  # That would be a barrier's own state.
                is_busy = np.take(self._is_waiting.any(axis=1), access.threads // self._block_size)
                self.unaccompanied_loads += int(np.count_nonzero(~is_busy))

    def copy_group(self, event: Step) -> None:
        if not event.instruction.args:
            for copier in self._copiers_of(event):
                copier.groups.append(copier.started)
            return
        spared = event.lanes.each(event.values[event.instruction.args[0]])
        for thread, copier, left in zip(event.threads.tolist(), self._copiers_of(event), spared, strict=True):
            self._waited(thread, copier.groups[-1 - left] if 0 <= left < len(copier.groups) else 0)

    def arrived(self, event: AtGate) -> None:
        if isinstance(event.instruction, ir.Arrive) and event.instruction.how is ir.Arrival.COPIES:
            for copier, key in zip(self._copiers_of(event), event.keys.tolist(), strict=True):
                copier.tied[key] = copier.started

    def awaited(self, event: AtGate) -> None:
        for thread, key in zip(event.threads.tolist(), event.keys.tolist(), strict=True):
            self._waited(thread, self._copiers[thread].tied.pop(key, 0))

    def _copiers_of(self, event: Event[ir.Instruction]) -> list[_Copier]:
        return [self._copiers[thread] for thread in event.threads.tolist()]

    def _waited(self, thread: int, mark: int) -> None:
        copier = self._copiers[thread]
        copier.known_done = max(copier.known_done, mark)
        self._is_waiting.flat[thread] = copier.known_done < copier.started
