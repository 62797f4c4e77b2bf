"""Finds calls that use the same bytes when neither waits for the other.

Work runs at once, in the host's order, so each call is compared with the earlier ones that a GPU may not have finished.
Work on the default stream is not watched while nothing could overlap it.

There is one approximation. While a program has made only one stream, a launch that reads an allocation many times over
has only a sample of its further reads noted. That can hide a race with a stream made later, but never invents one.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from math import inf
from typing import NamedTuple
from weakref import WeakKeyDictionary, WeakSet

import numpy as np

from simt.checks.host import LAST_DEFAULT_STREAM, Call, HostObserver, Region, Stream
from simt.checks.streams.ledger import CLASHING, Cells, Ledger, Mode, Work
from simt.checks.streams.order import Clock, Order, Queue, queue_of
from simt.ir.instructions import Atomic, Indexed, Store
from simt.ir.values import LaneValues
from simt.machine.events import Access, Observer, Setup
from simt.machine.memory import Buffer

_LEAST_READS_NOTED = 1 << 18
_SAMPLED_EVERY = 31  # A prime, so as not to fall in step with a loop.
_MODES = tuple(Mode)
_FEW_LANES, _MOST_GATHERED = 256, 1024


class Use(NamedTuple):
    work: Work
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
        self._ledgers: WeakKeyDictionary[Buffer, dict[tuple[Queue, Mode], Ledger]] = WeakKeyDictionary()
        self._used_by: dict[Queue, WeakSet[Buffer]] = {}  # Those in which it has a ledger.
        self._forgotten: Clock = {}  # The host's clock when finished ledgers were last dropped.

    def watches(self, stream: Stream, buffers: Sequence[Buffer]) -> bool:
        """Other work is ordered with all the work before and after it, and out of the host's sight."""
        is_in_sight = bool(self.host_can_see) and any(each in self.host_can_see for each in buffers)
        return is_in_sight or self.has_non_blocking or not stream.is_default

    def is_alone(self, stream: Stream, clock: Clock, buffer: Buffer) -> bool:
        """Whether nothing that exists so far could overlap this stream's reads of the buffer."""
        is_only = stream.handle > LAST_DEFAULT_STREAM and self.streams_made == 1 and not self.has_non_blocking
        return is_only and buffer not in self.host_can_see and not self._unfinished(buffer, clock, Mode.READ)

    def take_races(self) -> list[StreamRace]:
        races, self.races = self.races, []
        return races

    # ---- work

    def launching(self, call: Call, buffers: Sequence[Buffer]) -> Observer | None:
        clock = self._start(call, buffers)
        return _LaunchWatcher(self, call, clock, buffers) if clock and buffers else None

    def copied(self, call: Call, target: Region | None, source: Region | None) -> None:
        ends = [(region, mode) for region, mode in ((source, Mode.READ), (target, Mode.WRITE)) if region]
        if clock := self._start(call, [region.buffer for region, _ in ends]):
            assert call.stream
            for region, mode in ends:
                self.use(Work(clock[queue_of(call.stream)], call), clock, region.buffer, mode, Cells.of(region))

    def host_access(self, call: Call, buffer: Buffer, cells: Cells, mode: Mode) -> None:
        """A call with a stream is a callback there."""
        self._compare(Work(0, call), self._order.before(call.stream), buffer, mode, cells, *cells.bounds())

    @property
    def has_pending_work(self) -> bool:
        return bool(self._ledgers)

    def is_busy(self, buffer: Buffer) -> bool:
        return buffer in self._ledgers

    def busy(self) -> list[Buffer]:
        return list(self._ledgers)

    def pending(self, buffer: Buffer, stream: Stream | None, mode: Mode, start: int, stop: int) -> np.ndarray | None:
        """Flags the bytes that the host, or a callback in a stream, must not yet use in this way."""
        rivals = self._unfinished(buffer, self._order.before(stream), mode, start, stop)
        flags = [ledger.used_after(finished, start, stop) for ledger, finished, _ in rivals]
        return np.logical_or.reduce(flags) if flags else None

    def pending_pages(self, buffer: Buffer, stream: Stream | None, mode: Mode) -> np.ndarray | None:
        rivals = self._unfinished(buffer, self._order.before(stream), mode)
        flags = [ledger.pages_after(finished, buffer.address) for ledger, finished, _ in rivals]
        return np.logical_or.reduce(flags) if flags else None

    def use(self, work: Work, clock: Clock, buffer: Buffer, mode: Mode, cells: Cells) -> None:
        assert work.call.stream
        queue, (start, stop) = queue_of(work.call.stream), cells.bounds()
        self._compare(work, clock, buffer, mode, cells, start, stop)
        ledgers = self._ledgers.setdefault(buffer, {})
        if (ledger := ledgers.get((queue, mode))) is None:
            ledger = ledgers[queue, mode] = Ledger(buffer.size)
            if queue not in self._used_by:
                self._used_by[queue] = WeakSet()
            self._used_by[queue].add(buffer)
        ledger.note(work, cells, start, stop)

    def _compare(
        self, work: Work, clock: Clock, buffer: Buffer, mode: Mode, cells: Cells, start: int, stop: int
    ) -> None:
        for ledger, finished, used in self._unfinished(buffer, clock, mode, start, stop):
            if found := ledger.first_after(finished, cells):
                self.races.append(StreamRace(Use(found[0], used), Use(work, mode), found[1]))

    def _start(self, call: Call, buffers: Sequence[Buffer]) -> Clock | None:
        """The work's clock, if it is to be watched. Unwatched work still orders the work around it."""
        assert call.stream
        if self.watches(call.stream, buffers):
            return self._order.enqueue(call.stream)
        if self._ledgers:
            self._order.enqueue(call.stream)
        return None

    def _unfinished(
        self, buffer: Buffer, clock: Clock, mode: Mode, start: int = 0, stop: float = inf
    ) -> list[tuple[Ledger, int, Mode]]:
        """The ledgers that may clash with a use of these bytes, each with the ticket that is finished there."""
        clashing = CLASHING[mode]
        return [
            (ledger, clock.get(queue, 0), used)
            for (queue, used), ledger in self._ledgers.get(buffer, {}).items()
            if start < ledger.stop and ledger.start < stop and used in clashing and ledger.latest > clock.get(queue, 0)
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
                own = [key for mode in _MODES if (key := (queue, mode)) in ledgers]
                done = [key for key in own if ledgers[key].latest <= finished]
                for key in done:
                    del ledgers[key]
                if done == own:
                    self._used_by[queue].remove(buffer)
                if not ledgers:
                    del self._ledgers[buffer]
        self._used_by = {queue: buffers for queue, buffers in self._used_by.items() if buffers}
        self._order.keep_only(self._used_by)
        self._forgotten = self._order.host


def _mode(instruction: Indexed) -> Mode:
    if isinstance(instruction, Atomic):
        return Mode.ATOMIC_READ if instruction.is_load else Mode.ATOMIC
    return Mode.WRITE if isinstance(instruction, Store) else Mode.READ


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
        self._check, self._call, self._clock, self._buffers = check, call, clock, set(buffers)
        self._stream, self._ticket = call.stream, clock[queue_of(call.stream)]
        self._gathered: dict[_Kind, _Gathered] = {}

    def begin(self, setup: Setup) -> None:
        self._arrays = setup.arrays

    def access(self, access: Access) -> None:
        buffer, positions = access.buffer, access.position
        if buffer not in self._buffers:
            return
        kind = _, mode, unit, width = (
            access.number,
            _mode(access.instruction),
            access.unit,
            access.instruction.dtype.itemsize,
        )
        if access.run and unit == width:
            return self._use(kind, buffer, access.run)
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

    def _use(self, kind: _Kind, buffer: Buffer, positions: range | np.ndarray) -> None:
        number, mode, unit, width = kind
        arrays = tuple([array for array in self._arrays if array.buffer == number])
        work = Work(self._ticket, self._call, arrays)
        self._check.use(work, self._clock, buffer, mode, Cells(positions, unit, width))
