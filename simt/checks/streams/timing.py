"""Tells whether an event lies behind a launch for which the host has not waited. A GPU has no time for it yet."""

from weakref import WeakKeyDictionary

from simt.checks.host import Stream
from simt.checks.streams.order import Clock, Order, queue_of


class Timing:
    """Launches are only noted until an event or a wait needs their order, so a plain program pays nearly nothing."""

    def __init__(self) -> None:
        self._noted: dict[Stream, None] = {}  # In the order of their latest launches.
        self._pending: Clock = {}  # The ticket of each stream's latest launch, unless the host has waited for it.
        self._finished: Clock = {}  # For the same streams, up to which ticket it has waited.
        self._order = Order()
        self._behind: WeakKeyDictionary[object, Clock] = WeakKeyDictionary()

    def launched(self, stream: Stream) -> None:
        self._noted.pop(stream, None)
        self._noted[stream] = None

    def recorded(self, event: object, stream: Stream) -> None:
        self._take_in()
        self._order.mark(event, clock := self._order.enqueue(stream))
        self._behind[event] = {
            queue: ticket for queue, ticket in self._pending.items() if ticket <= clock.get(queue, 0)
        }

    def waited(self, event: object, stream: Stream | None) -> None:
        self._take_in()
        self._order.wait(event, stream)
        self._forget_finished()

    def synchronized(self, stream: Stream | None) -> None:
        if not self._pending and (stream is None or self._noted.keys() <= {stream}):
            return self._noted.clear()
        self._take_in()
        self._order.synchronize(stream)
        self._forget_finished()

    def is_unreached(self, event: object) -> bool:
        return any(ticket > self._finished.get(queue, ticket) for queue, ticket in self._behind.get(event, {}).items())

    def _take_in(self) -> None:
        for stream in self._noted:
            queue = queue_of(stream)
            ticket = self._order.enqueue(stream)[queue]
            self._finished.setdefault(queue, ticket - 1)
            self._pending[queue] = ticket
        self._noted.clear()

    def _forget_finished(self) -> None:
        for queue, ticket in list(self._pending.items()):
            self._finished[queue] = max(self._finished[queue], self._order.host.get(queue, 0))
            if ticket <= self._finished[queue]:
                del self._pending[queue], self._finished[queue]
        self._order.keep_only(self._pending)
