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
    if stream.handle == LAST_DEFAULT_STREAM:
        return threading.current_thread()
    return _DEFAULT if stream.is_default else stream.handle


def _joined(*clocks: Clock) -> Clock:
    latest: Clock = {}
    for clock in clocks:
        for queue, ticket in clock.items():
            if ticket > latest.get(queue, 0):
                latest[queue] = ticket
    return latest


class Order:
    """A clock is replaced, never changed, so it can be shared. The host's threads count as one."""

    def __init__(self) -> None:
        self.host: Clock = {}
        self._clocks: dict[Queue, Clock] = {}
        self._events: WeakKeyDictionary[object, Clock] = WeakKeyDictionary()
        self._tickets = itertools.count(1)

    def before(self, stream: Stream | None) -> Clock:
        """What is finished before the next work on a stream starts, or before the host's next step."""
        if stream is None:
            return self.host
        clocks = [self.host, self._clocks.get(queue_of(stream), {})]
        if stream.blocking:
            clocks.append(self._clocks.get(_ALL_BLOCKING if stream.is_default else _DEFAULT, {}))
        return _joined(*clocks)

    def enqueue(self, stream: Stream, awaited: Clock | None = None) -> Clock:
        """Puts work on a stream. Returns its clock, which has its own ticket."""
        queue = queue_of(stream)
        clock = self._clocks[queue] = _joined(self.before(stream), awaited or {}, {queue: next(self._tickets)})
        if stream.blocking:
            self._clocks[_ALL_BLOCKING] = _joined(self._clocks.get(_ALL_BLOCKING, {}), clock)
        return clock

    def record(self, event: object, stream: Stream) -> None:
        self.mark(event, self.enqueue(stream))

    def mark(self, event: object, clock: Clock) -> None:
        """A wait for the event is then a wait for all that the clock has."""
        self._events[event] = clock

    def wait(self, event: object, stream: Stream | None) -> None:
        """An event that was never recorded holds nothing up."""
        awaited = self._events.get(event, {})
        if stream:
            self.enqueue(stream, awaited)
        else:
            self.host = _joined(self.host, awaited)

    def synchronize(self, stream: Stream | None) -> None:
        self.host = self.before(stream) if stream else _joined(self.host, *self._clocks.values())

    def keep_only(self, busy: Collection[Queue]) -> None:
        """Forgets the streams whose work no longer matters, so that clocks stay short."""

        def news(clock: Clock, old: Clock) -> Clock:
            return {queue: ticket for queue, ticket in clock.items() if queue in busy and ticket > old.get(queue, 0)}

        self._clocks = {queue: kept for queue, clock in self._clocks.items() if (kept := news(clock, self.host))}
        self.host = news(self.host, {})
