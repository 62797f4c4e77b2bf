"""What the Device tells the checks that outlive a launch: all that the host asks of it, in the host's order."""

from typing import NamedTuple

import numpy as np

from simt.machine.events import Observer
from simt.machine.memory import Buffer


class Region(NamedTuple):
    """Cells of device memory. Offset and strides are in bytes."""

    buffer: Buffer
    offset: int
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    dtype: np.dtype


class Copy(NamedTuple):
    """An end that is a NumPy array is the host's ordinary memory. Streams are named by their handles."""

    target: Region | np.ndarray
    source: Region | np.ndarray
    stream: int


class HostObserver(Observer):
    """It also observes every launch, each just after its `launching`."""

    def allocated(self, buffer: Buffer) -> None: ...

    def freed(self, buffer: Buffer) -> None: ...

    def launching(self, stream: int) -> None: ...

    def copied(self, copy: Copy) -> None: ...

    def recorded(self, event: object, stream: int) -> None: ...

    def waited(self, event: object, stream: int | None) -> None:
        """A stream waits for the event, or with None the host does."""

    def synchronized(self, stream: int | None) -> None:
        """The host waits for a stream, or with None for all of them."""
