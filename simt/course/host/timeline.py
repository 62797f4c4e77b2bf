"""What a host function asked of the GPU, and which of it a GPU is free to do at the same time."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from enum import StrEnum
from math import prod
from typing import NamedTuple

from simt.checks.host import Call, HostObserver, HostPlace, Region, Stream
from simt.checks.streams.order import Clock, Order, queue_of
from simt.errors import SimtError
from simt.machine.memory import Buffer
from simt.runtime.callers import host_place
from simt.runtime.device import DEVICE

MOST_CALLS = 500
_STREAM = re.compile(r"(?<=\bstream )\d+")


class Kind(StrEnum):
    IN = "in"
    RUN = "run"
    OUT = "out"
    MOVE = "move"  # A fill, or a copy that stays on one side.
    EVENT = "event"


@dataclass(frozen=True, eq=False)
class Work:
    """One item of a stream. `clock` has all that must be finished before it starts."""

    kind: Kind
    call: Call
    stream: Stream
    clock: Clock
    size: int = 0  # The bytes of a copy.
    is_pinned: bool = False  # Whether its end on the host is.

    def is_done_by(self, clock: Clock) -> bool:
        queue = queue_of(self.stream)
        return clock.get(queue, 0) >= self.clock[queue]

    def precedes(self, other: "Work") -> bool:
        return other is not self and self.is_done_by(other.clock)

    def may_overlap(self, other: "Work") -> bool:
        return other is not self and not self.precedes(other) and not other.precedes(self)


class Wait(NamedTuple):
    """The host's. `position` is how much work it had queued."""

    position: int
    is_for_all: bool


class Timing(NamedTuple):
    start: Work
    stop: Work
    milliseconds: float


class Timeline(HostObserver):
    """Nothing here depends on how long anything took."""

    def __init__(self) -> None:
        self.work: list[Work] = []
        self.waits: list[Wait] = []
        self.timings: list[Timing] = []
        self.device_bytes = self.pinned_bytes = 0
        self._order, self._calls = Order(), 0
        self._events: dict[object, Work] = {}
        self._host_had: dict[Work, Clock] = {}
        self._unused: set[Buffer] = set()
        self._carried: Sequence[tuple[Kind, int, bool]] = ()

    def of(self, *kinds: Kind) -> list[Work]:
        return [work for work in self.work if work.kind in kinds]

    def renumbered(self, text: str) -> str:
        """Calls the streams 1, 2, 3 in the order of their first work, however many the process had made before."""
        handles = [*dict.fromkeys(str(work.stream.handle) for work in self.work if not work.stream.is_default)]
        return _STREAM.sub(lambda found: str(handles.index(found[0]) + 1) if found[0] in handles else found[0], text)

    def was_awaited(self, work: Work, when: Work | None = None) -> bool:
        """Whether the host had waited for it when it queued other work, or else by the end."""
        return work.is_done_by(self._host_had[when] if when else self._order.host)

    def between(self, timing: Timing) -> list[Work]:
        """The copies and launches that are sure to fall between its two events."""
        inside = (work for work in self.work if timing.start.precedes(work) and work.precedes(timing.stop))
        return [work for work in inside if work.kind is not Kind.EVENT]

    @contextmanager
    def carrying(self, copies: Sequence[tuple[Kind, int, bool]]) -> Iterator[None]:
        """Around a launch on host arrays, which makes these copies of its own: their way, size, and if pinned."""
        self._carried = copies
        try:
            yield
        finally:
            self._carried = ()

    # ---- what the Device tells

    def allocated(self, buffer: Buffer) -> None:
        self._count()
        if DEVICE.is_host_visible(buffer):
            self.pinned_bytes += buffer.size
        else:
            self._unused.add(buffer)

    def launching(self, call: Call, buffers: Sequence[Buffer]) -> None:
        self._use(buffers)
        order = [Kind.IN, Kind.RUN, Kind.OUT]
        for kind, size, is_pinned in sorted([(Kind.RUN, 0, False), *self._carried], key=lambda w: order.index(w[0])):
            self._add(kind, call, size, is_pinned)

    def copied(self, call: Call, target: Region | None, source: Region | None) -> None:
        ends = [end for end in (target, source) if end]
        if self._carried or not ends:
            return
        self._use([end.buffer for end in ends])
        to_device, from_device = (bool(end and not DEVICE.is_host_visible(end.buffer)) for end in (target, source))
        is_move = to_device == from_device or call.what.startswith(("cudaMemset", "the call that frees"))
        kind = Kind.MOVE if is_move else Kind.IN if to_device else Kind.OUT
        is_pinned = any(DEVICE.is_host_visible(end.buffer) for end in ends)
        self._add(kind, call, prod(ends[0].shape) * ends[0].dtype.itemsize, is_pinned)

    def recorded(self, event: object, stream: Stream) -> None:
        self._events[event] = self._add(Kind.EVENT, Call(host_place(), "the event", stream))

    def waited(self, event: object, stream: Stream | None) -> None:
        self._count()
        if event in self._events:
            self._order.wait(self._events[event], stream)
        if stream is None:
            self.waits.append(Wait(len(self.work), is_for_all=False))

    def synchronized(self, stream: Stream | None) -> None:
        self._count()
        self._order.synchronize(stream)
        self.waits.append(Wait(len(self.work), is_for_all=stream is None or stream.is_default))

    def timed(self, start: object, stop: object, milliseconds: float) -> None:
        self._count()
        ends = [self._events[event] for event in (start, stop) if event in self._events]
        if not all(map(self.was_awaited, ends)):
            words = "The host asks for the time of an event that it has not waited for. A GPU may not be there yet."
            raise SimtError(words, host_place()())
        if len(ends) == 2:
            self.timings.append(Timing(ends[0], ends[1], milliseconds))

    def _add(self, kind: Kind, call: Call, size: int = 0, is_pinned: bool = False) -> Work:
        assert call.stream
        self._count()
        work = Work(kind, call, call.stream, self._order.enqueue(call.stream), size, is_pinned)
        self._order.mark(work, work.clock)
        self._host_had[work] = self._order.host
        self.work.append(work)
        return work

    def _use(self, buffers: Sequence[Buffer]) -> None:
        """Device memory counts once work is given it: Python lays a pinned array out in some that it then drops."""
        self.device_bytes += sum(buffer.size for buffer in self._unused.intersection(buffers))
        self._unused.difference_update(buffers)

    def _count(self) -> None:
        self._calls += 1
        if self._calls == MOST_CALLS:
            advice = "Look for a loop that never ends, or one that makes a call for each cell."
            raise SimtError(f"The function has made {MOST_CALLS} calls to the GPU. {advice}", host_place()())


def line_of(place: HostPlace) -> str:
    return str(span.line) if (span := place()) else "?"
