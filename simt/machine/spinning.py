"""Lanes that went round a loop which may be waiting for other lanes, and so gave way to them.

Most rest until nobody else can run, and then try again. Lanes whose loop only asks one cell the same question sleep
until the answer would let them out or, where that cannot be told, until the cell changes.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from simt.ir.arithmetic.lanewise import identity
from simt.ir.loops import Loop
from simt.ir.outlines import Outline
from simt.ir.patterns import all_of, any_of, narrow
from simt.ir.values import LaneValues
from simt.machine.cells import in_buffer
from simt.machine.events import Access
from simt.machine.lanes import Lanes
from simt.machine.registers import Group

_MOST_SLEEPERS, _MOST_UNLIKE = 16, 2  # Groups, and those whose lanes differ. Each is looked at when the wave is idle.


@dataclass(eq=False, slots=True)
class _Sleepers:
    loop: Loop
    lanes: Lanes
    memory: np.ndarray
    verdict: Callable[..., LaneValues]  # On what the cell holds, given some other values.
    values: list[LaneValues]  # The cell, the verdict on which they went round, and those.

    def stay(self) -> LaneValues:
        cell, last, *given = self.values
        return self.verdict(self.memory[cell], *given) == last


class Spinners:
    def __init__(self, keeps_answers: bool) -> None:
        self.resting: list[tuple[int, Lanes]] = []
        self.last_poll: Access | None = None  # The latest atomic whose result was used.
        self.answers = set[object]() if keeps_answers else None  # What resting lanes last polled and found.
        self._sleeping: list[_Sleepers] = []
        self.have_news = False  # Whether an atomic has changed memory while some of them waited.

    def hear(self) -> None:
        self.have_news = bool(self.resting or self._sleeping)

    def give_way(self, top: Outline, loop: Loop, group: Group, may_sleep: bool) -> None:
        poll, count = self.last_poll, len(self._sleeping)
        may_sleep &= count < _MOST_SLEEPERS
        sleepers = may_sleep and poll and poll.instruction is loop.question and _asleep(top, loop, group, poll)
        if sleepers and (count < _MOST_UNLIKE or not any(each.ndim for each in sleepers.values)):
            return self._sleeping.append(sleepers)
        self.resting.append((loop.first, group.lanes))
        if self.answers is not None:
            self.answers.add(poll and (loop.first, poll.position.tobytes(), np.asarray(poll.values).tobytes()))

    def rouse(self) -> list[tuple[int, Lanes]]:
        """The lanes that may get further now. A lock can let in only one, so only one is woken for it."""
        roused, self.resting, self.answers = self.resting, [], None if self.answers is None else set()
        self.have_news = False
        for each, stay in [(each, stay) for each in self._sleeping if not all_of(stay := each.stay())]:
            lanes = each.lanes
            if each.loop.takes_turns and lanes.count > 1:
                each.lanes = Lanes(lanes.height, lanes.width, lanes.ids[1:])
                lanes = Lanes(lanes.height, lanes.width, lanes.ids[:1])
            elif any_of(stay):
                (each.lanes, kept), lanes = lanes.where(stay), lanes.where(~stay)[0]
                each.values = [narrow(values, kept) for values in each.values]
            else:
                self._sleeping.remove(each)
            roused.append((each.loop.first, lanes))
        return roused

    @property
    def asleep(self) -> list[Lanes]:
        """Those that have no reason to wake."""
        return [each.lanes for each in self._sleeping if all_of(each.stay())]

    def places(self) -> list[tuple[int, Lanes]]:
        return [*self.resting, *((each.loop.first, each.lanes) for each in self._sleeping)]


def _asleep(top: Outline, loop: Loop, group: Group, poll: Access) -> _Sleepers | None:
    """If they all took part in the poll, and another would change nothing."""
    lanes, cell, found, criterion = group.lanes, in_buffer(poll, poll.position, poll.unit), poll.values, top.criterion
    if found is None or (cell.ndim and not criterion):
        return None
    if cell.ndim or found.ndim or not (lanes is poll.lanes or (lanes.parent and lanes.parent() is poll.lanes)):
        places = poll.lanes.ids.searchsorted(lanes.ids) % poll.lanes.count
        if any_of(poll.lanes.ids[places] != lanes.ids):
            return None
        cell, found = (narrow(poll.lanes.flat(each), places) if each.ndim else each for each in (cell, found))
    memory = poll.buffer.cells(poll.instruction.dtype, poll.unit)
    if criterion:
        given = [lanes.flat(each) if each.ndim else each for each in map(group.__getitem__, criterion.given)]
        return _Sleepers(loop, lanes, memory, criterion.verdict, [cell, criterion.verdict(found, *given), *given])
    return None if any_of(found != memory[cell]) else _Sleepers(loop, lanes, memory, identity, [cell, memory[cell]])
