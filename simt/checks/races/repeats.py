"""Spares a small launch its examination if it did just what a recent clean one did, as the steps of a host loop do.

The check sees nothing but events. So they wait until the launch ends, and it hears them only if they are new.
"""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from simt.checks.races.check import Lucky, RaceCheck
from simt.checks.races.reliance import Reliance
from simt.ir.analysis import Analysis
from simt.ir.instructions import Fence
from simt.machine.events import Access, BarrierPassed, Batch, Event, Setup, WarpSynced
from simt.machine.memory import Buffer

_MOST_WAITING = 1 << 16  # Lanes of events. A launch with more is checked as it runs.
_EVENT_COST = 64  # What one weighs, in lanes.
_RECTANGLE_DISCOUNT = 8
_BYTES_A_LANE = 1024  # Of a wave's own memory, which an access that waits keeps alive.
_TRIES, _OUT_OF = 4, 64  # Launches that are compared, while none turns out to be a repeat.


@dataclass
class _Recent:
    clean: deque[tuple[list[object], Lucky, Reliance | None]] = field(default_factory=lambda: deque(maxlen=_TRIES))
    since_a_repeat: int = -1  # So a kernel that is launched only once pays nothing.


@lru_cache(maxsize=32)
def recent_launches(analysis: Analysis, held: range | None) -> _Recent:
    return _Recent()


class RaceCheckOfRepeats(RaceCheck):
    def begin(self, setup: Setup) -> None:
        super().begin(setup)
        self._waiting: list[tuple[Callable[..., None], Any]] = []
        analysis = setup.analysis
        recent = self._recent = recent_launches(analysis, self._held)
        may_repeat = recent.since_a_repeat % _OUT_OF < _TRIES and not (analysis.has_gates or analysis.has_copies)
        self._room = _MOST_WAITING if may_repeat else -1
        recent.since_a_repeat += 1

    def begin_batch(self, batch: Batch) -> None:
        self._put_off(RaceCheck.begin_batch, batch)

    def end_batch(self, batch: Batch) -> None:
        self._put_off(RaceCheck.end_batch, batch)

    def access(self, access: Access) -> None:
        if self._room < 0:
            RaceCheck.access(self, access)
        elif access.instruction not in self._undisturbed:
            kept_alive = access.buffer.bytes.size // _BYTES_A_LANE * (access.buffer.rows > 1)
            self._put_off(RaceCheck.access, access, _weight(access) + access.position.size + kept_alive)

    def barrier(self, event: BarrierPassed) -> None:
        self._put_off(RaceCheck.barrier, event, _weight(event))

    def warp_sync(self, event: WarpSynced) -> None:
        self._put_off(RaceCheck.warp_sync, event, _weight(event) + event.mask.size)

    def fence(self, event: Event[Fence]) -> None:
        self._put_off(RaceCheck.fence, event, _weight(event))

    def recycled(self, buffer: Buffer) -> None:
        self._put_off(RaceCheck.recycled, buffer, _MOST_WAITING)

    def _put_off(self, method: Callable[..., None], event: object, weight: int = 0) -> None:
        if self._room < 0:
            method(self, event)
            return
        self._waiting.append((method, event))
        self._room -= weight + _EVENT_COST
        if self._room < 0:
            self._catch_up()

    def _catch_up(self) -> None:
        waiting, self._waiting = self._waiting, []
        for method, event in waiting:
            method(self, event)

    def end(self) -> None:
        if self._room < 0:
            super().end()
        elif any(method is RaceCheck.access for method, _ in self._waiting):
            self._recall_or_examine()
        self._waiting = []

    def _recall_or_examine(self) -> None:
        deeds: list[object] = [self._geometry, self._uses, self._private]
        deeds += [(method, _essence(event)) for method, event in self._waiting]
        for known, lucky, reliance in tuple(self._recent.clean):
            if known == deeds:
                self.lucky, self.reliance, self._recent.since_a_repeat = lucky, reliance, 0
                return
        self._catch_up()
        super().end()
        if self.is_clean_for_any_values:
            self._recent.clean.appendleft((deeds, self.lucky, self.reliance))


def _weight(event: Event[Any]) -> int:
    return event.lanes.count if event.lanes.is_flat else event.lanes.count // _RECTANGLE_DISCOUNT


def _essence(event: Batch | Event[Any]) -> object:
    """All that the check reads of an event, except for stored values: no value makes a race of ordered accesses."""
    if isinstance(event, Batch):
        return event.first_block, event.lanes.height
    lanes = event.lanes
    who = lanes.ids.tobytes() if lanes.is_flat else (lanes.block.tobytes(), lanes.thread.tobytes())
    detail: object = None
    if isinstance(event, Access):
        found = event.values.tobytes() if event.instruction.swaps and event.values is not None else None
        where = event.run or (event.position.shape, event.position.tobytes())
        detail = event.number, event.buffer.space, event.unit, where, found
    elif isinstance(event, BarrierPassed):
        detail = event.alive
    elif isinstance(event, WarpSynced):
        detail = event.mask.shape, event.mask.tobytes()
    return event.instruction, event.time, event.batch.first_block, who, detail
