"""Streams and events. Work runs at once, but counts as pending until the host has waited for it."""

import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, Self

from simt.errors import ArgumentError
from simt.python.host.errors import CUDA_ERROR_INVALID_HANDLE, CUDA_ERROR_NOT_READY, CudaAPIError
from simt.runtime import device
from simt.runtime.configuration import stream_of
from simt.runtime.device import DEVICE

# The driver's handles for its three default streams.
_DEFAULT_STREAMS = {0: "Default", 1: "Legacy default", 2: "Per-thread default"}


class Stream(device.Stream):
    def __init__(self, handle: int, external: bool = False) -> None:
        super().__init__(handle)
        self.external = external

    def __int__(self) -> int:
        return self.handle

    def __repr__(self) -> str:
        if self.handle in _DEFAULT_STREAMS:
            return f"<{_DEFAULT_STREAMS[self.handle]} CUDA stream>"
        return f"<{'External ' * self.external}CUDA stream {self.handle}>"

    def synchronize(self) -> None:
        DEVICE.synchronize(self)

    @contextmanager
    def auto_synchronize(self) -> Iterator[Self]:
        yield self
        self.synchronize()

    def add_callback(self, callback: Callable[["Stream", int, Any], object], arg: Any = None) -> None:
        """It may tell the host that the stream is done, in ways that cannot be seen. So it counts as a wait."""
        self.synchronize()
        try:
            callback(self, 0, arg)
        except Exception as error:  # On a GPU it runs on the driver's thread, and cannot raise in the caller's.
            warnings.warn(f"Exception in stream callback: {error}", stacklevel=2)

    def async_done(self) -> Any:
        """A future that gives this stream."""
        import asyncio

        self.synchronize()
        future = asyncio.get_running_loop().create_future()
        future.set_result(self)
        return future


def _required(stream: Any) -> device.Stream:
    """Events, unlike launches and copies, do not take None for the default stream."""
    if stream is None:
        raise ArgumentError("Expected a Stream object or 0 in the stream's place, got None.")
    return stream_of(stream)


class Event:
    """A reading of the host's clock. It times the simulator, and says nothing about a GPU's speed."""

    def __init__(self, timing: bool = True) -> None:
        self.timing = timing
        self.recorded_at: float | None = None

    def record(self, stream: Any = 0) -> None:
        DEVICE.record(self, _required(stream))
        self.recorded_at = time.perf_counter()

    def query(self) -> bool:
        """The answer tells the host that the work is done, as a wait would."""
        self.synchronize()
        return True

    def synchronize(self) -> None:
        DEVICE.wait(self)

    def wait(self, stream: Any = 0) -> None:
        DEVICE.wait(self, _required(stream))

    def elapsed_time(self, evtend: "Event") -> float:
        """Milliseconds from this event to the other."""
        if self.recorded_at is None or evtend.recorded_at is None:
            raise CudaAPIError(CUDA_ERROR_INVALID_HANDLE, "Call record() on both events before asking for the time.")
        if not (self.timing and evtend.timing):
            raise CudaAPIError(CUDA_ERROR_INVALID_HANDLE, "An event made with timing=False has no time.")
        if DEVICE.is_unreached(evtend):
            raise CudaAPIError(
                CUDA_ERROR_NOT_READY, "The second event has not happened yet: call its synchronize() first."
            )
        return DEVICE.timed(self, evtend, 1000 * (evtend.recorded_at - self.recorded_at))


def stream() -> Stream:
    """A blocking stream, as numba-cuda creates it with no flags."""
    return Stream(DEVICE.create_stream().handle)


def default_stream() -> Stream:
    return Stream(0)


def legacy_default_stream() -> Stream:
    return Stream(1)


def per_thread_default_stream() -> Stream:
    return Stream(2)


def external_stream(ptr: int) -> Stream:
    if not isinstance(ptr, int):
        raise ArgumentError(f"ptr for external stream must be an int, not a {type(ptr).__name__}.")
    return Stream(ptr, external=True)


def event(timing: bool = True) -> Event:
    return Event(timing)


def event_elapsed_time(evtstart: Event, evtend: Event) -> float:
    return evtstart.elapsed_time(evtend)


def synchronize() -> None:
    DEVICE.synchronize()
