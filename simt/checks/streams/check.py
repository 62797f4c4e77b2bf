"""Finds calls that use the same bytes when neither waits for the other.

Work runs at once, in the host's order, so each call is compared with the earlier ones that a GPU may not have finished.
Work on the default stream is not watched while nothing could overlap it.

There is one approximation. While a program has made only one stream, a launch that reads an allocation many times over
has only a sample of its further reads noted. That can hide a race with a stream made later, but never invents one.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from math import inf
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary, WeakSet

import numpy as np

from simt.checks.host import LAST_DEFAULT_STREAM, Call, HostObserver, Region, Stream
from simt.checks.streams.ledger import CLASHING, Cells, Ledger, Mode, Work
from simt.checks.streams.order import Clock, Order, Queue, queue_of
from simt.ir.instructions import Load, Store
from simt.ir.values import LaneValues
from simt.machine.events import Access, Observer, Setup
from simt.machine.memory import Buffer

_LEAST_READS_NOTED = 1 << 18
_SAMPLED_EVERY = 31  # A prime, so as not to fall in step with a loop.
_PLAIN_MODES: dict[type, Mode] = {Load: Mode.READ, Store: Mode.WRITE}
_FEW_LANES, _FEW_ACCESSES, _MOST_GATHERED = 256, 32, 1024


_Ledgers = dict[Queue, dict[Mode, Ledger]]  # Of one buffer.


class Use(NamedTuple):
    work: Work
    number: int  # The buffer's, among a kernel's.
    mode: Mode


class StreamRace(NamedTuple):
    earlier: Use
    later: Use
    byte: int


class StreamCheck(HostObserver):
    def __init__(self, order: Order) -> None:
        self.races: list[StreamRace] = []
        self.host_can_see: WeakSet[Buffer] = WeakSet()
        self.has_non_blocking = False
        self.streams_made = 0
        self._order = order
        self._ledgers: WeakKeyDictionary[Buffer, _Ledgers] = WeakKeyDictionary()
        self._used_by: dict[Queue, WeakSet[Buffer]] = {}  # Those in which it has a ledger.
        self._forgotten: Clock = {}  # The host's clock when finished ledgers were last dropped.

    def watches(self, stream: Stream, buffers: Sequence[Buffer]) -> bool:
        """Other work is ordered with all the work before and after it, and out of the host's sight."""
        if self.has_non_blocking or not stream.is_default:
            return True
        return bool(self.host_can_see) and any(each in self.host_can_see for each in buffers)

    def is_alone(self, stream: Stream, clock: Clock, buffer: Buffer) -> bool:
        """Whether nothing that exists so far could overlap this stream's reads of the buffer."""
        is_only = stream.handle > LAST_DEFAULT_STREAM and self.streams_made == 1 and not self.has_non_blocking
        return is_only and buffer not in self.host_can_see and not self._unfinished(buffer, clock, Mode.READ)

    def uncontested(self, queue: Queue, buffers: Sequence[Buffer]) -> dict[Buffer, dict[Mode, Ledger]]:
        """For each buffer, the queue's ledgers there, unless another queue has any."""
        return {each: own.get(queue, {}) if len(own := self._ledgers.get(each, {})) == 1 else {} for each in buffers}

    def take_races(self) -> list[StreamRace]:
        races, self.races = self.races, []
        return races

    # ---- work

    def launching(self, call: Call, buffers: Sequence[Buffer]) -> Observer | None:
        clock = self._start(call, buffers)
        return _LaunchWatcher(self, call, clock, buffers) if clock and buffers else None

    def copied(self, call: Call, target: Region | None, source: Region | None) -> None:
        if clock := self._start(call, [region.buffer for region in (source, target) if region]):
            assert call.stream
            queue = queue_of(call.stream)
            work = Work(clock[queue], call)
            if source:
                self.use(work, queue, clock, source.buffer, 0, Mode.READ, *Cells.of(source))
            if target:
                self.use(work, queue, clock, target.buffer, 0, Mode.WRITE, *Cells.of(target))

    def host_access(self, call: Call, buffer: Buffer, cells: Cells, mode: Mode) -> None:
        """A call with a stream is a callback there."""
        self._compare(Work(0, call), 0, mode, cells, self._order.before(call.stream), self._ledgers.get(buffer, {}))

    @property
    def has_pending_work(self) -> bool:
        return bool(self._ledgers)

    def is_busy(self, buffer: Buffer) -> bool:
        return buffer in self._ledgers

    def busy(self) -> list[Buffer]:
        return list(self._ledgers)

    def bounds(self, buffer: Buffer) -> tuple[int, int]:
        """A stretch with all the bytes that pending work uses."""
        start, stop = buffer.size, 0
        for ledgers in self._ledgers.get(buffer, {}).values():
            for low, high in map(Ledger.bounds, ledgers.values()):
                start, stop = min(start, low), max(stop, high)
        return min(start, stop), stop

    def pending(self, buffer: Buffer, stream: Stream | None, mode: Mode, start: int, stop: int) -> np.ndarray | None:
        """Flags the bytes that the host, or a callback in a stream, must not yet use in this way."""
        rivals = self._unfinished(buffer, self._order.before(stream), mode)
        flags = [each.used_after(finished, start, stop) for each, finished, _ in rivals if each.reaches(start, stop)]
        return np.logical_or.reduce(flags) if flags else None

    def pending_pages(self, buffer: Buffer, stream: Stream | None, mode: Mode) -> np.ndarray | None:
        rivals = self._unfinished(buffer, self._order.before(stream), mode)
        flags = [ledger.pages_after(finished, buffer.address) for ledger, finished, _ in rivals]
        return np.logical_or.reduce(flags) if flags else None

    def use(
        self,
        work: Work,
        queue: Queue,
        clock: Clock,
        buffer: Buffer,
        number: int,
        mode: Mode,
        positions: range | np.ndarray,
        unit: int,
        width: int,
    ) -> None:
        try:
            ledger = (ledgers := self._ledgers[buffer])[queue][mode]
        except KeyError:
            ledgers = self._ledgers.setdefault(buffer, {})
            ledger = ledgers.setdefault(queue, {})[mode] = Ledger(buffer.size)
            if queue not in self._used_by:
                self._used_by[queue] = WeakSet()
            self._used_by[queue].add(buffer)
        if len(ledgers) > 1:
            self._compare(work, number, mode, Cells(positions, unit, width), clock, ledgers)
        ledger.note(work, number, positions, unit, width)

    def _compare(self, work: Work, number: int, mode: Mode, cells: Cells, clock: Clock, ledgers: _Ledgers) -> None:
        clashing, bounds = CLASHING[mode], None
        for queue, by_mode in ledgers.items():
            finished = clock.get(queue, 0)
            for used, ledger in by_mode.items():
                if used in clashing and ledger.latest > finished:
                    start, stop = bounds = bounds or cells.bounds()
                    if ledger.reaches(start, stop) and (found := ledger.first_after(finished, cells)):
                        earlier, its_number, byte = found
                        self.races.append(StreamRace(Use(earlier, its_number, used), Use(work, number, mode), byte))

    def _start(self, call: Call, buffers: Sequence[Buffer]) -> Clock | None:
        """The work's clock, if it is to be watched. Unwatched work still orders the work around it."""
        assert call.stream
        if self.watches(call.stream, buffers):
            return self._order.enqueue(call.stream)
        if self._ledgers:
            self._order.enqueue(call.stream)
        return None

    def _unfinished(self, buffer: Buffer, clock: Clock, mode: Mode) -> list[tuple[Ledger, int, Mode]]:
        """The ledgers that may clash with such a use, each with the ticket that is finished there."""
        clashing = CLASHING[mode]
        return [
            (ledger, finished, used)
            for queue, ledgers in self._ledgers.get(buffer, {}).items()
            for used, ledger in ledgers.items()
            if used in clashing and ledger.latest > (finished := clock.get(queue, 0))
        ]

    # ---- order

    def recorded(self, event: object, stream: Stream) -> None:
        self._order.record(event, stream)

    def waited(self, event: object, stream: Stream | None) -> None:
        self._order.wait(event, stream)
        if stream is None:
            self._forget_finished()

    def synchronized(self, stream: Stream | None) -> None:
        self._order.synchronize(stream)
        if self._order.has_work:
            self._forget_finished()

    def _forget_finished(self) -> None:
        for queue, finished in self._order.host.items() - self._forgotten.items():
            for buffer in list(self._used_by.get(queue, ())):
                ledgers = self._ledgers[buffer]
                ledgers[queue] = {mode: each for mode, each in ledgers[queue].items() if each.latest > finished}
                if not ledgers[queue]:
                    del ledgers[queue]
                    self._used_by[queue].remove(buffer)
                if not ledgers:
                    del self._ledgers[buffer]
        self._used_by = {queue: buffers for queue, buffers in self._used_by.items() if buffers}
        self._order.keep_only(self._used_by)
        self._forgotten = self._order.host


@dataclass(slots=True)
class _Gathered:
    """A launch's accesses of one kind to one buffer. Those of few lanes are compared and noted together."""

    buffer: Buffer
    reads_left: float  # Until they are only sampled.
    positions: list[LaneValues] = field(default_factory=list)


_Kind = tuple[int, Mode, int, int]  # A buffer's number, the mode, the unit and the width.


class _LaunchWatcher(Observer):
    merges_trips = True

    def __init__(self, check: StreamCheck, call: Call, clock: Clock, buffers: Sequence[Buffer]) -> None:
        assert call.stream
        self._check, self._call, self._clock = check, call, clock
        self._stream, self._queue = call.stream, queue_of(call.stream)
        self._own, self._ungathered = check.uncontested(self._queue, buffers), _FEW_ACCESSES
        self._gathered: dict[_Kind, _Gathered] = {}

    def begin(self, setup: Setup) -> None:
        self._work = Work(self._clock[self._queue], self._call, setup.arrays)

    def access(self, access: Access) -> None:
        if (own := self._own.get(access.buffer)) is None:
            return
        instruction: Any = access.instruction
        mode = _PLAIN_MODES.get(type(instruction)) or (Mode.ATOMIC_READ if instruction.is_load else Mode.ATOMIC)
        unit, width = access.unit, instruction.dtype.itemsize
        run = unit == width and access.run
        if self._ungathered and mode in own:  # Nothing to compare it with.
            self._ungathered -= 1
            return own[mode].note(self._work, access.number, run or access.position, unit, width)
        buffer, number = access.buffer, access.number
        if run:
            return self._check.use(self._work, self._queue, self._clock, buffer, number, mode, run, unit, width)
        kind, positions = (number, mode, unit, width), access.position
        if (gathered := self._gathered.get(kind)) is None:
            gathered = self._gathered[kind] = _Gathered(buffer, max(_LEAST_READS_NOTED, 2 * buffer.size // width))
        if (left := gathered.reads_left) > 0:
            gathered.reads_left = max(0, left - positions.size)
        elif not left and not (mode is Mode.READ and self._check.is_alone(self._stream, self._clock, buffer)):
            gathered.reads_left = inf
        else:
            gathered.reads_left -= 1
            if left % _SAMPLED_EVERY:
                return
        if positions.size > _FEW_LANES:
            return self._use(kind, buffer, positions)
        gathered.positions.append(positions)
        if len(gathered.positions) == _MOST_GATHERED:
            self.end()

    def end(self) -> None:
        for kind, gathered in self._gathered.items():
            if positions := gathered.positions:
                is_whole = len(positions) == 1 and positions[0].ndim
                self._use(kind, gathered.buffer, positions[0] if is_whole else np.concatenate(positions, axis=None))
                positions.clear()

    def _use(self, kind: _Kind, buffer: Buffer, positions: np.ndarray) -> None:
        number, mode, unit, width = kind
        self._check.use(self._work, self._queue, self._clock, buffer, number, mode, positions, unit, width)
