"""Which work is sure to be finished before which, by vector clocks.

Each piece of work gets the next number, its ticket. A stream finishes its work in order, so one ticket for each stream
says all that is known to be finished.
"""

import itertools
import threading
from collections.abc import Collection, Hashable
from weakref import WeakKeyDictionary

from simt.checks.host import LAST_DEFAULT_STREAM, Stream

Queue = Hashable  # Several handles can name one stream, and one handle several.
Clock = dict[Queue, int]

_DEFAULT: Queue = 0
_ALL_BLOCKING: Queue = "blocking"  # Has the clock of all the streams that the default stream waits for.


def queue_of(stream: Stream) -> Queue:
    if (handle := stream.handle) > LAST_DEFAULT_STREAM:
        return handle
    return threading.current_thread() if handle == LAST_DEFAULT_STREAM else _DEFAULT


def _advance(clock: Clock, *others: Clock) -> Clock:
    for other in others:
        for queue, ticket in other.items():
            if ticket > clock.get(queue, 0):
                clock[queue] = ticket
    return clock


class Order:
    """A clock that is given out never changes, so it can be shared. The host's threads count as one."""

    def __init__(self) -> None:
        self.host: Clock = {}
        self._clocks: dict[Queue, Clock] = {}
        self._events: WeakKeyDictionary[object, Clock] = WeakKeyDictionary()
        self._tickets = itertools.count(1)
        self._noted: tuple[Queue, Stream] | None = None  # Of the latest launches, if they have no ticket yet.
        self._launches: dict[Queue, tuple[int, int]] = {}  # First and last ticket, until the host waits for the last.
        self._behind: WeakKeyDictionary[object, Clock] = WeakKeyDictionary()  # The last launches ahead of an event.

    @property
    def has_work(self) -> bool:
        return bool(self._clocks)

    def before(self, stream: Stream | None) -> Clock:
        """What is finished before the next work on a stream starts, or before the host's next step."""
        return self.host if stream is None else self._before(queue_of(stream), stream)

    def _before(self, queue: Queue, stream: Stream, *awaited: Clock) -> Clock:
        blockers = self._clocks.get(_ALL_BLOCKING if queue == _DEFAULT else _DEFAULT, {}) if stream.blocking else {}
        return _advance({**self._clocks.get(queue, {})}, self.host, blockers, *awaited)

    def launched(self, stream: Stream) -> None:
        """It shares the ticket of the next work there, so a plain program pays nearly nothing."""
        noted = queue_of(stream), stream
        if self._noted and self._noted != noted:
            self._enqueue(*self._noted)
        self._noted = noted

    def enqueue(self, stream: Stream, *awaited: Clock) -> Clock:
        """Puts work on a stream. Returns its clock, which has its own ticket."""
        queue = queue_of(stream)
        if self._noted and self._noted[0] != queue:
            self._enqueue(*self._noted)
        return self._enqueue(queue, stream, *awaited)

    def _enqueue(self, queue: Queue, stream: Stream, *awaited: Clock) -> Clock:
        clock = self._clocks[queue] = self._before(queue, stream, *awaited)
        ticket = clock[queue] = next(self._tickets)
        if stream.blocking:
            _advance(self._clocks.setdefault(_ALL_BLOCKING, {}), clock)
        if self._noted:
            self._noted, self._launches[queue] = None, (self._launches.get(queue, (ticket,))[0], ticket)
        return clock

    def record(self, event: object, stream: Stream) -> None:
        self.mark(event, clock := self.enqueue(stream))
        latest = ((queue, self._launches[queue][1]) for queue in clock if queue in self._launches)
        self._behind[event] = {queue: ticket for queue, ticket in latest if ticket <= clock[queue]}

    def is_unreached(self, event: object) -> bool:
        """Whether it was recorded behind a launch, for which the host has not waited."""
        return any(
            queue in self._launches and ticket >= self._launches[queue][0] and ticket > self.host.get(queue, 0)
            for queue, ticket in self._behind.get(event, {}).items()
        )

    def mark(self, event: object, clock: Clock) -> None:
        """A wait for the event is then a wait for all that the clock has."""
        self._events[event] = clock

    def wait(self, event: object, stream: Stream | None) -> None:
        """An event that was never recorded holds nothing up."""
        awaited = self._events.get(event, {})
        if stream:
            self.enqueue(stream, awaited)
        else:
            self.host = _advance({**self.host}, awaited)

    def synchronize(self, stream: Stream | None) -> None:
        if self._noted and (self._clocks or (stream and queue_of(stream) != self._noted[0])):
            self._enqueue(*self._noted)
        self._noted = None
        if self._clocks:
            self.host = self.before(stream) if stream else _advance({**self.host}, *self._clocks.values())

    def keep_only(self, busy: Collection[Queue]) -> None:
        """Forgets the streams whose work no longer matters, once they are the most, so that clocks stay short."""
        host = self.host
        self._launches = {queue: both for queue, both in self._launches.items() if both[1] > host.get(queue, 0)}
        kept = {*busy, *self._launches}
        if not kept:
            self.host, self._clocks = {}, {}
        elif len(self._clocks) > 2 * len(kept) + 2:
            self.host = {queue: ticket for queue, ticket in host.items() if queue in kept}
            news = (
                (owner, {queue: last for queue, last in clock.items() if queue in kept and last > host.get(queue, 0)})
                for owner, clock in self._clocks.items()
            )
            self._clocks = {owner: clock for owner, clock in news if clock}
