"""Shows that a launch's hand-offs owe nothing to luck, because the writes that its waits needed would be enough.

A wait needs a write if it would go on waiting at every earlier value of its cell, and at no later one. Writes come in
the same order in every run if one thread makes them all. If several threads count a cell up, each later count must
come from a thread that has itself waited for the earlier ones, as in a barrier: else it could stand in for one. A plain
store starts a cell afresh, since the race check has found it to be ordered with every other access.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import accumulate, repeat
from typing import Any

import numpy as np

from simt.checks.races.reliance import Needs, Reliance
from simt.checks.races.timetable import cell_key, row_bytes
from simt.ir.instructions import COMMUTING, Atomic, Indexed, Load, Store, Update
from simt.ir.program import Space
from simt.ir.questions import plain_waits
from simt.machine import cells
from simt.machine.events import Access, Observer, Place, Setup, Step
from simt.machine.memory import Buffer

# Past these, running the launch again is quicker than following its signals lane by lane.
_FIRST_LANES, _LANES_AN_EVENT, _MOST_EVENTS, _VERDICTS_A_WAIT = 512, 32, 1 << 16, 1 << 13
_VERDICTS_AT_ONCE = 1 << 18
_WRAP = 1 << 64


@dataclass(eq=False, slots=True)
class _Cell:
    key: int
    values: list[Any]  # At the start, and after each write.
    writes: list[tuple[int, int]] = field(default_factory=list)  # The time and the thread of each.
    steps: set[object] = field(default_factory=set)  # What the writes add. None stands for any other write.
    awaited: list["_Wait | None"] = field(default_factory=list)  # For each write, its thread's latest wait here.
    waits: dict[int, "_Wait"] = field(default_factory=dict)  # Each thread's latest.
    goals: set[int] = field(default_factory=set)  # How many writes each wait needed.

    def has_one_order(self) -> bool:
        if len({thread for _, thread in self.writes}) <= 1:
            return True
        if len(self.steps) > 1 or None in self.steps:
            return False
        latest = 0
        for before, wait in enumerate(self.awaited):
            latest = before if before in self.goals else latest
            if (wait.needed if wait else 0) < latest:
                return False
        return True


@dataclass(slots=True)
class _Wait:
    thread: int
    given: tuple[Any, ...]
    poll: Any = None  # The latest, which found so many writes in the cell.
    cell: Any = None
    found: int = 0
    needed: int = 0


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

    def suffice(self, reliance: Reliance | None) -> bool:
        """Whether every order would give the hand-offs on which this run relied."""
        if self._setup.analysis.has_copies and reliance:  # No pair says whether a copy had landed before its signal.
            return False
        if self._room < 0 or not (self._flags_are_plain() and self._others_commute() and self._replay()):
            return False
        if not (all(map(self._find_needs, self._waits)) and all(map(_Cell.has_one_order, self._cells))):
            return False
        return reliance is None or reliance.is_met_by(self._needs())

    def _flags_are_plain(self) -> bool:
        """Whether each buffer of them is an array of one integer type, in global memory or the block's own."""
        kinds = {
            (each.number, each.buffer.space, each.instruction.dtype, each.unit)
            for each, _ in self._events
            if type(each) is Access
        }
        spaces = [Space.GLOBAL] if self._setup.analysis.maps else [Space.GLOBAL, Space.SHARED]
        return len(kinds) == len({number for number, *_ in kinds}) and all(
            space in spaces and dtype.kind in "iub" and dtype.itemsize == unit for _, space, dtype, unit in kinds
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

    def _replay(self) -> bool:
        """Finds the history of each cell and the end of each wait. Returns whether all are known."""
        self._cells, self._ended = list[_Cell](), list[_Wait]()
        current: dict[int, _Cell] = {}
        latest: dict[int, _Wait] = {}
        for event, left in self._events:
            lanes, threads = event.lanes, event.threads.tolist()
            if isinstance(event, Step):
                given = zip(*map(lanes.each, event.values.values()), strict=True) if event.values else repeat(())
                self._ended += (new := [*map(_Wait, threads, given)])
                latest.update(zip(threads, new, strict=True))
                continue
            positions, size, found = lanes.each(event.position), row_bytes(event.buffer), []
            stored = lanes.each(left) if self._setup.analysis.acts_as[event.instruction] is Store else None
            for lane, (thread, position) in enumerate(zip(threads, positions, strict=True)):
                key = cell_key(event.number, size, thread // lanes.width, position * event.unit)
                if stored or key not in current:
                    if size and not stored:  # Shared memory starts with anything.
                        return False
                    first = stored[lane] if stored else self._at_start(event, position)
                    current[key] = _Cell(key, [first % _WRAP])
                    self._cells.append(current[key])
                found.append(current[key])
            if left is None:
                for thread, cell in zip(threads, found, strict=True):
                    wait = cell.waits[thread] = latest[thread]
                    wait.poll, wait.cell, wait.found = event, cell, len(cell.writes)
            elif not stored:
                self._write(event, threads, found, lanes.each(left))
        return all(wait.poll for wait in self._ended)  # Else its index was bad, and a rule let that through.

    def _at_start(self, access: Access, position: int) -> Any:
        return self._start[access.number].cells(access.instruction.dtype, access.unit).item(position)

    def _write(self, access: Access, threads: list[int], written: list[_Cell], left: list[Any]) -> None:
        write = access.instruction
        step: Any = (
            self._setup.analysis.adds(write) if isinstance(write, Atomic) and write.update is Update.ADD else None
        )
        for thread, cell, value in zip(threads, written, left, strict=True):
            cell.values.append((value if step is None else cell.values[-1] + int(step)) % _WRAP)
            cell.writes.append((access.time, thread))
            cell.steps.add(step)
            cell.awaited.append(cell.waits.get(thread))

    def _find_needs(self, question: Indexed) -> bool:
        """Of the waits that ask this. Returns whether each would end at all of its cell's values from some one on."""
        waits = [each for each in self._ended if each.poll.instruction is question]
        cases: list[tuple[Any, ...]] = [*dict.fromkeys((each.cell, each.found, *each.given) for each in waits)]
        if not cases:
            return True
        lengths = [len(cell.values) for cell, *_ in cases]
        if sum(lengths) > _VERDICTS_AT_ONCE + _VERDICTS_A_WAIT * len(waits):
            return False
        needs, count = dict[object, int](), max(1, _VERDICTS_AT_ONCE // max(lengths))
        history = {
            cell: np.array(cell.values, np.uint64).astype(question.dtype) for cell in {each[0] for each in cases}
        }
        for some in (cases[first : first + count] for first in range(0, len(cases), count)):
            if (needed := self._needed(question, some, history)) is None:
                return False
            needs.update(zip(some, needed.tolist(), strict=True))
        for wait in waits:
            wait.needed = needs[(wait.cell, wait.found, *wait.given)]
            wait.cell.goals.add(wait.needed)
        return True

    def _needed(
        self, question: Indexed, cases: list[tuple[Any, ...]], history: dict[_Cell, np.ndarray]
    ) -> np.ndarray | None:
        polled, found, *given = zip(*cases, strict=True)
        lengths = np.array([len(cell.values) for cell in polled])
        criterion, types = self._waits[question][1], self._setup.program.types
        columns = (np.array(each, types[register]) for each, register in zip(given, criterion.given, strict=True))
        with np.errstate(all="ignore"):
            verdicts = criterion.verdict(
                np.concatenate([history[cell] for cell in polled]), *(each.repeat(lengths) for each in columns)
            )
        starts = lengths.cumsum() - lengths
        goes_on = verdicts != verdicts[starts + found].repeat(lengths)
        needed = np.add.reduceat(goes_on, starts, dtype=np.intp)
        return needed if np.array_equal(goes_on, np.arange(goes_on.size) < (starts + needed).repeat(lengths)) else None

    def _needs(self) -> Needs:
        acts_as = self._setup.analysis.acts_as
        waits = [each for each in self._ended if each.needed and acts_as[each.poll.instruction] is Atomic]
        writes = [(*write, cell.key) for cell in self._cells for write in cell.writes]
        looks = [(each.poll.time, each.thread, each.cell.key, *each.cell.writes[each.needed - 1]) for each in waits]
        columns = np.array(looks, np.int64).reshape(-1, 5).T
        return Needs(np.array(writes, np.int64).reshape(-1, 3).T, columns[:3], columns[3:])

    def waiting_for_later_block(self) -> Place | None:
        """If the signals `suffice`: the first threads that need a write of a block after their own."""
        width, polled = self._setup.geometry.threads, {each.cell for each in self._ended}
        highest = {cell: [*accumulate((thread for _, thread in cell.writes), max, initial=0)] for cell in polled}
        waiting = [each for each in self._ended if highest[each.cell][each.needed] // width > each.thread // width]
        if not waiting:
            return None
        poll = waiting[0].poll
        together = [each.thread for each in waiting if each.poll is poll]
        lanes, _ = poll.lanes.listed().where(np.isin(poll.threads, together))
        loop, _ = self._waits[poll.instruction]
        return Place(poll.batch, lanes, self._setup.program.code[loop.last].end, poll.time)
