"""Finds calls that use the same bytes when neither waits for the other.

Work runs at once, in the host's order, so each call is compared with the earlier ones that a GPU may not have finished.
Work on the default stream is not watched while nothing could overlap it.

There is one approximation. While a program has made only one stream, a launch that reads an allocation many times over
has only a sample of its further reads noted. That can hide a race with a stream made later, but never invents one.
"""

from collections.abc import Sequence
from typing import NamedTuple
from weakref import WeakKeyDictionary, WeakSet

import numpy as np

from simt.checks.host import LAST_DEFAULT_STREAM, Call, HostObserver, Region, Stream
from simt.checks.streams.ledger import Cells, Ledger, Mode, Work
from simt.checks.streams.order import Clock, Order, Queue, queue_of
from simt.ir.arrays import NamedArray
from simt.ir.instructions import Atomic, Indexed, Store
from simt.machine.events import Access, Observer, Setup
from simt.machine.memory import Buffer

_LEAST_READS_NOTED = 1 << 18
_SAMPLED_EVERY = 31  # A prime, so as not to fall in step with a loop.


class Use(NamedTuple):
    work: Work
    mode: Mode


class StreamRace(NamedTuple):
    earlier: Use
    later: Use
    byte: int


class StreamCheck(HostObserver):
    def __init__(self) -> None:
        self.races: list[StreamRace] = []
        self.host_can_see: WeakSet[Buffer] = WeakSet()
        self.has_non_blocking = False
        self.streams_made = 0
        self._order = Order()
        self._ledgers: WeakKeyDictionary[Buffer, dict[tuple[Queue, Mode], Ledger]] = WeakKeyDictionary()

    def watches(self, stream: Stream, buffers: Sequence[Buffer]) -> bool:
        """Other work is ordered with all the work before and after it, and out of the host's sight."""
        is_in_sight = bool(self.host_can_see) and any(each in self.host_can_see for each in buffers)
        return is_in_sight or self.has_non_blocking or not stream.is_default

    def is_alone(self, stream: Stream, buffer: Buffer) -> bool:
        """Whether nothing that exists so far could overlap this stream's use of the buffer."""
        made = stream.handle > LAST_DEFAULT_STREAM
        return made and self.streams_made == 1 and not self.has_non_blocking and buffer not in self.host_can_see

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
            for region, mode in ends:
                self.account(call, clock, region.buffer, mode).add(Cells.of(region))

    def host_access(self, call: Call, buffer: Buffer, cells: Cells, mode: Mode) -> None:
        """A call with a stream is a callback there."""
        rivals = self._unfinished(buffer, self._order.before(call.stream), mode)
        _Account(self.races, Use(Work(0, call), mode), rivals, None).add(cells)

    @property
    def has_pending_work(self) -> bool:
        return bool(self._ledgers)

    def is_busy(self, buffer: Buffer) -> bool:
        return buffer in self._ledgers

    def busy(self) -> list[Buffer]:
        return list(self._ledgers)

    def pending(self, buffer: Buffer, stream: Stream | None, mode: Mode, start: int, stop: int) -> np.ndarray | None:
        """Flags the bytes that the host, or a callback in a stream, must not yet use in this way."""
        rivals = self._unfinished(buffer, self._order.before(stream), mode)
        flags = [ledger.used_after(finished, start, stop) for ledger, finished, _ in rivals]
        return np.logical_or.reduce(flags) if flags else None

    def pending_pages(self, buffer: Buffer, stream: Stream | None, mode: Mode) -> np.ndarray | None:
        rivals = self._unfinished(buffer, self._order.before(stream), mode)
        flags = [ledger.pages_after(finished, buffer.address) for ledger, finished, _ in rivals]
        return np.logical_or.reduce(flags) if flags else None

    def account(
        self, call: Call, clock: Clock, buffer: Buffer, mode: Mode, arrays: tuple[NamedArray, ...] = ()
    ) -> "_Account":
        assert call.stream
        queue, rivals = queue_of(call.stream), self._unfinished(buffer, clock, mode)
        ledgers = self._ledgers.setdefault(buffer, {})
        if (queue, mode) not in ledgers:
            ledgers[queue, mode] = Ledger(buffer.size)
        return _Account(self.races, Use(Work(clock[queue], call, arrays), mode), rivals, ledgers[queue, mode])

    def _start(self, call: Call, buffers: Sequence[Buffer]) -> Clock | None:
        """The work's clock, if it is to be watched. Unwatched work still orders the work around it."""
        assert call.stream
        if self.watches(call.stream, buffers):
            return self._order.enqueue(call.stream)
        if self._ledgers:
            self._order.enqueue(call.stream)
        return None

    def _unfinished(self, buffer: Buffer, clock: Clock, mode: Mode) -> list[tuple[Ledger, int, Mode]]:
        return [
            (ledger, clock.get(queue, 0), used)
            for (queue, used), ledger in self._ledgers.get(buffer, {}).items()
            if ledger.latest > clock.get(queue, 0) and mode.clashes_with(used)
        ]

    # ---- order

    def recorded(self, event: object, stream: Stream) -> None:
        self._order.record(event, stream)

    def waited(self, event: object, stream: Stream | None) -> None:
        self._order.wait(event, stream)
        if stream is None:
            self._forget_finished()

    def synchronized(self, stream: Stream | None) -> None:
        if self._ledgers:
            self._order.synchronize(stream)
            self._forget_finished()

    def _forget_finished(self) -> None:
        host = self._order.host
        for buffer, ledgers in list(self._ledgers.items()):
            for queue, mode in [key for key, ledger in ledgers.items() if ledger.latest <= host.get(key[0], 0)]:
                del ledgers[queue, mode]
            if not ledgers:
                del self._ledgers[buffer]
        self._order.keep_only({queue for ledgers in self._ledgers.values() for queue, _ in ledgers})


class _Account(NamedTuple):
    """One call's use of one allocation in one way. Each rival ledger comes with the ticket that is finished there."""

    races: list[StreamRace]
    use: Use
    rivals: list[tuple[Ledger, int, Mode]]
    ledger: Ledger | None

    def add(self, cells: Cells) -> None:
        for rival in self.rivals[:]:
            ledger, finished, mode = rival
            if found := ledger.first_after(finished, cells):
                self.races.append(StreamRace(Use(found[0], mode), self.use, found[1]))
                self.rivals.remove(rival)
        if self.ledger:
            self.ledger.note(self.use.work, cells)


def _mode(instruction: Indexed) -> Mode:
    if isinstance(instruction, Atomic):
        return Mode.ATOMIC_READ if instruction.is_load else Mode.ATOMIC
    return Mode.WRITE if isinstance(instruction, Store) else Mode.READ


class _LaunchWatcher(Observer):
    merges_trips = True

    def __init__(self, check: StreamCheck, call: Call, clock: Clock, buffers: Sequence[Buffer]) -> None:
        self._check, self._call, self._clock, self._buffers = check, call, clock, set(buffers)
        self._accounts: dict[tuple[int, Mode], _Account] = {}
        self._reads_left: dict[tuple[int, Mode], int] = {}  # Until they are only sampled.

    def begin(self, setup: Setup) -> None:
        self._arrays = setup.arrays

    def access(self, access: Access) -> None:
        if access.buffer not in self._buffers:
            return
        key = access.number, _mode(access.instruction)
        account = self._accounts.get(key) or self._open(key, access)
        unit, width = access.unit, access.instruction.dtype.itemsize
        if access.run and unit == width:
            account.add(Cells(access.run, unit, width))
            return
        if (left := self._reads_left.get(key)) is not None:
            self._reads_left[key] = max(0, left - access.position.size) if left > 0 else left - 1
            if left <= 0 and left % _SAMPLED_EVERY:
                return
        account.add(Cells(access.position, unit, width))

    def _open(self, key: tuple[int, Mode], access: Access) -> _Account:
        buffer, mode = access.buffer, key[1]
        arrays = tuple([array for array in self._arrays if array.buffer == access.number])
        account = self._accounts[key] = self._check.account(self._call, self._clock, buffer, mode, arrays)
        assert self._call.stream
        if mode is Mode.READ and not account.rivals and self._check.is_alone(self._call.stream, buffer):
            self._reads_left[key] = max(_LEAST_READS_NOTED, 2 * buffer.size // access.instruction.dtype.itemsize)
        return account
