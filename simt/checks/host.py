"""What the Device tells the checks that outlive a launch: all that the host asks of it, in the host's order."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from simt.machine.events import Observer
from simt.machine.memory import Buffer
from simt.source import Span

# Finding a line can be slow, so it is done only for a report.
HostPlace = Callable[[], Span | None]


@dataclass(frozen=True)
class Stream:
    """CUDA's handles for the default, legacy and per-thread streams are 0, 1 and 2."""

    handle: int
    blocking: bool = True  # Whether it and the default stream wait for each other.

    @property
    def is_default(self) -> bool:
        return self.handle <= 1


DEFAULT_STREAM = Stream(0)
LAST_DEFAULT_STREAM = 2


class Region(NamedTuple):
    """Cells of device memory. Offset and strides are in bytes."""

    buffer: Buffer
    offset: int
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    dtype: np.dtype


class Call(NamedTuple):
    """A line of the host's that uses memory: by work on a stream or, with no stream, by itself."""

    place: HostPlace
    what: str  # Such as "the copy".
    stream: Stream | None


class HostObserver:
    """Does nothing; override what you need."""

    def allocated(self, buffer: Buffer) -> None: ...

    def freed(self, buffer: Buffer) -> None: ...

    def launching(self, call: Call, buffers: Sequence[Buffer]) -> Observer | None:
        """Returns what is to observe this launch. The buffers are those that outlast it."""
        return None

    def copied(self, call: Call, target: Region | None, source: Region | None) -> None:
        """An end is None if no other work can use it: ordinary host memory, or a launch's copy of an argument."""

    def recorded(self, event: object, stream: Stream) -> None: ...

    def waited(self, event: object, stream: Stream | None) -> None:
        """A stream waits for the event, or with None the host does."""

    def synchronized(self, stream: Stream | None) -> None:
        """The host waits for a stream, or with None for all of them."""

    def timed(self, start: object, stop: object, milliseconds: float) -> None:
        """The host is told the time between two events."""
