"""Lanes that went round a loop which may be waiting for other lanes, and so gave way to them.

Most rest until nobody else can run, and then try again. Lanes whose loop only asks one cell the same question sleep
until that cell changes, since each lap till then would be the same.
"""

from dataclasses import dataclass

import numpy as np

from simt.ir.loops import Loop
from simt.ir.patterns import any_of, narrow
from simt.ir.values import LaneValues
from simt.machine.events import Access
from simt.machine.lanes import Lanes

_MOST_SLEEPERS = 16  # Groups. Each is looked at whenever the wave is idle.


@dataclass(eq=False, slots=True)
class _Sleepers:
    loop: Loop
    lanes: Lanes
    memory: np.ndarray
    cell: int
    found: LaneValues


class Spinners:
    def __init__(self, keeps_answers: bool) -> None:
        self.resting: list[tuple[int, Lanes]] = []
        self.last_poll: Access | None = None  # The latest atomic whose result was used.
        self.answers = set[object]() if keeps_answers else None  # What resting lanes last polled and found.
        self._sleeping: list[_Sleepers] = []
        self.have_news = False  # Whether an atomic has changed memory while some of them waited.

    def hear(self) -> None:
        self.have_news = bool(self.resting or self._sleeping)

    def give_way(self, loop: Loop, lanes: Lanes, may_sleep: bool) -> None:
        poll = self.last_poll
        may_sleep &= len(self._sleeping) < _MOST_SLEEPERS
        if may_sleep and poll and poll.instruction is loop.question and (sleepers := _as_sleepers(loop, lanes, poll)):
            return self._sleeping.append(sleepers)
        self.resting.append((loop.first, lanes))
        if self.answers is not None:
            self.answers.add(poll and (loop.first, poll.position.tobytes(), np.asarray(poll.values).tobytes()))

    def rouse(self) -> list[tuple[int, Lanes]]:
        """The lanes that may get further now. A lock can let in only one, so only one is woken for it."""
        roused, self.resting, self.answers = self.resting, [], None if self.answers is None else set()
        self.have_news = False
        for each in [each for each in self._sleeping if each.memory[each.cell] != each.found]:
            lanes = each.lanes
            if each.loop.takes_turns and lanes.count > 1:
                each.lanes = Lanes(lanes.height, lanes.width, lanes.ids[1:])
                lanes = Lanes(lanes.height, lanes.width, lanes.ids[:1])
            else:
                self._sleeping.remove(each)
            roused.append((each.loop.first, lanes))
        return roused

    @property
    def asleep(self) -> list[Lanes]:
        """Those that have no reason to wake."""
        return [each.lanes for each in self._sleeping if each.memory[each.cell] == each.found]

    def places(self) -> list[tuple[int, Lanes]]:
        return [*self.resting, *((each.loop.first, each.lanes) for each in self._sleeping)]


def _as_sleepers(loop: Loop, lanes: Lanes, poll: Access) -> _Sleepers | None:
    """If they all took part in the poll, and found in one cell what it still holds."""
    if poll.position.ndim or poll.buffer.rows > 1 or poll.values is None:
        return None
    memory, cell = poll.buffer.cells(poll.instruction.dtype, poll.unit), int(poll.position)
    found = poll.values
    if found.ndim or not (lanes is poll.lanes or (lanes.parent and lanes.parent() is poll.lanes)):
        places = poll.lanes.ids.searchsorted(lanes.ids) % poll.lanes.count
        if any_of(poll.lanes.ids[places] != lanes.ids):
            return None
        found = narrow(found.ravel() if found.ndim else found, places)
    return None if any_of(found != memory[cell]) else _Sleepers(loop, lanes, memory, cell, memory[cell])
