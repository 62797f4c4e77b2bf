"""Shows that no order could end a launch's waits any sooner, so that its hand-offs owe nothing to luck.

A wait is exact if it needed every write that its cell had had, and no later write would have kept it waiting. Writes
come in the same order in every run if one thread makes them all. If several threads count a cell up, each later count
must come from a thread that has itself waited for the earlier ones, as in a barrier: else it could stand in for one.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, repeat
from typing import Any

import numpy as np

from simt.ir.instructions import COMMUTING, Atomic, Indexed, Load, Update
from simt.ir.program import Space
from simt.ir.questions import plain_waits
from simt.machine import cells
from simt.machine.events import Access, Observer, Place, Setup, Step
from simt.machine.memory import Buffer

# Past these, running the launch again is quicker than following its signals lane by lane.
_FIRST_LANES, _LANES_AN_EVENT, _MOST_EVENTS, _MOST_VERDICTS = 512, 32, 1 << 16, 1 << 21
_WRAP = 1 << 64


@dataclass(eq=False, slots=True)
class _Cell:
    values: list[Any]  # At the start, and after each write.
    writers: list[int] = field(default_factory=list)
    steps: set[object] = field(default_factory=set)  # What the writes add. None stands for any other write.
    awaited: list[int] = field(default_factory=list)  # For each write, how many its thread had waited for.
    seen: dict[int, int] = field(default_factory=dict)  # For each thread, how many its latest poll found.
    goals: set[int] = field(default_factory=set)  # How many each wait found in the end.

    def has_one_order(self) -> bool:
        if len(set(self.writers)) <= 1:
            return True
        if len(self.steps) > 1 or None in self.steps:
            return False
        latest = 0
        for before, awaited in enumerate(self.awaited):
            latest = before if before in self.goals else latest
            if awaited < latest:
                return False
        return True


@dataclass(slots=True)
class _Wait:
    thread: int
    given: tuple[Any, ...]
    poll: Any = None  # The latest, which found so many writes in the cell.
    cell: Any = None
    writes: int = 0


class Signals(Observer):
    """Keeps what a kernel of `plain_waits` does to its flags. `start` has the buffers as they were."""

    merges_trips = True

    def __init__(self, start: Sequence[Buffer]) -> None:
        self._start, self._room = start, _FIRST_LANES
        self._events: list[tuple[Step | Access, Any]] = []  # A write has what it left in its cells.

    def begin(self, setup: Setup) -> None:
        self._setup, self._waits = setup, plain_waits(setup.analysis)
        self._flags = {number for poll in self._waits for number in self._buffers(poll)}

    def _buffers(self, access: Indexed) -> list[int]:
        return [int(self._setup.uniform[each]) for each in self._setup.analysis.targets[access] if each is not None]

    def watches(self, buffer: Buffer, number: int, atomics: bool) -> bool:
        return number in self._flags

    def begins_to_wait(self, event: Step) -> None:
        self._keep(event)

    def access(self, access: Access) -> None:
        if access.instruction in self._waits:
            self._keep(access)
        elif access.instruction.writes and self._room >= 0:
            self._keep(access, cells.read(access))

    def _keep(self, event: Step | Access, left: Any = None) -> None:
        if self._room >= 0:
            self._events.append((event, left))
            self._room += _LANES_AN_EVENT - event.lanes.count
            if len(self._events) > _MOST_EVENTS:
                self._room = -1

    def are_exact(self) -> bool:
        if self._room < 0 or not (self._flags_are_plain() and self._others_commute()):
            return False
        flags, self._ended = self._replayed()
        if not all(wait.poll for wait in self._ended):  # Its index was bad, and a rule let that through.
            return False
        for wait in self._ended:
            wait.cell.goals.add(wait.writes)
        return all(map(_Cell.has_one_order, flags)) and all(map(self._ends_exactly, self._waits))

    def _flags_are_plain(self) -> bool:
        """Whether each buffer of them is an array of one integer type, in global memory."""
        kinds = {(each.buffer, each.instruction.dtype, each.unit) for each, _ in self._events if type(each) is Access}
        return len(kinds) == len({buffer for buffer, _, _ in kinds}) and all(
            buffer.space is Space.GLOBAL and dtype.kind in "iub" and dtype.itemsize == unit
            for buffer, dtype, unit in kinds
        )

    def _others_commute(self) -> bool:
        """Whether the atomics on other memory that the kernel reads leave the same in any order."""
        analysis, kinds = self._setup.analysis, defaultdict(set)
        for each in (each for each in analysis.targets if analysis.acts_as[each] is Atomic):
            for number in self._buffers(each):
                if number not in self._flags and Load in self._setup.uses.get(number, {Load}):
                    kinds[number].add((getattr(each, "update", None), each.dtype))
        return all(
            len(each) == 1 and update in COMMUTING and dtype.kind in "iu"
            for each in kinds.values()
            for update, dtype in each
        )

    def _replayed(self) -> tuple[Iterable[_Cell], list[_Wait]]:
        flags: dict[tuple[int, int], _Cell] = {}
        waits: list[_Wait] = []
        latest: dict[int, _Wait] = {}
        for event, left in self._events:
            lanes, threads = event.lanes, event.threads.tolist()
            if isinstance(event, Step):
                given = zip(*map(lanes.each, event.values.values()), strict=True) if event.values else repeat(())
                waits += (new := [*map(_Wait, threads, given)])
                latest.update(zip(threads, new, strict=True))
                continue
            first, found = self._start[event.number].cells(event.instruction.dtype, event.unit), []
            for position in lanes.each(event.position):
                if (key := (event.number, position)) not in flags:
                    flags[key] = _Cell([first.item(position) % _WRAP])
                found.append(flags[key])
            if left is not None:
                self._write(event.instruction, threads, found, lanes.each(left))
                continue
            for thread, cell in zip(threads, found, strict=True):
                wait = latest[thread]
                wait.poll, wait.cell = event, cell
                wait.writes = cell.seen[thread] = len(cell.writers)
        return flags.values(), waits

    def _write(self, write: Indexed, threads: list[int], written: list[_Cell], left: list[Any]) -> None:
        step: Any = (
            self._setup.analysis.adds(write) if isinstance(write, Atomic) and write.update is Update.ADD else None
        )
        for thread, cell, value in zip(threads, written, left, strict=True):
            cell.values.append((value if step is None else cell.values[-1] + int(step)) % _WRAP)
            cell.writers.append(thread)
            cell.steps.add(step)
            cell.awaited.append(cell.seen.get(thread, 0))

    def _ends_exactly(self, question: Indexed) -> bool:
        """Whether each wait that asks this would go on at every earlier value of its cell, and at no later one."""
        waits = {(each.cell, each.writes, *each.given) for each in self._ended if each.poll.instruction is question}
        if not waits:
            return True
        polled, writes, *given = zip(*waits, strict=True)
        lengths = np.array([len(cell.values) for cell in polled])
        if lengths.sum() > _MOST_VERDICTS:
            return False
        criterion, types = self._waits[question][1], self._setup.program.types
        history = {cell: np.array(cell.values, np.uint64).astype(question.dtype) for cell in set(polled)}
        columns = (np.array(each, types[register]) for each, register in zip(given, criterion.given, strict=True))
        with np.errstate(all="ignore"):
            verdicts = criterion.verdict(
                np.concatenate([history[cell] for cell in polled]), *(each.repeat(lengths) for each in columns)
            )
        ends = (lengths.cumsum() - lengths + writes).repeat(lengths)
        return np.array_equal(verdicts == verdicts[ends], np.arange(ends.size) >= ends)

    def waiting_for_later_block(self) -> Place | None:
        """If the waits `are_exact`: the first threads that need a write of a block after their own."""
        width, polled = self._setup.geometry.threads, {each.cell for each in self._ended}
        highest = {cell: [*accumulate(cell.writers, max, initial=0)] for cell in polled}
        waiting = [each for each in self._ended if highest[each.cell][each.writes] // width > each.thread // width]
        if not waiting:
            return None
        poll = waiting[0].poll
        together = [each.thread for each in waiting if each.poll is poll]
        lanes, _ = poll.lanes.listed().where(np.isin(poll.threads, together))
        loop, _ = self._waits[poll.instruction]
        return Place(poll.batch, lanes, self._setup.program.code[loop.last].end, poll.time)
