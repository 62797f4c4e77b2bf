"""Streams, events and callbacks. Work is done when it is asked for, so a wait only tells the checks of an order."""

import itertools
import time
from dataclasses import dataclass

from simt.cpp.host.context import Context, needs_no_device
from simt.cpp.host.errors import Code, Misuse, Refusal
from simt.cpp.host.guard import Guard
from simt.cpp.host.process import Verb
from simt.runtime.device import DEFAULT_STREAM, DEVICE, Stream

_LEGACY, _PER_THREAD = 1, 2
_NON_BLOCKING = 1
_NO_TIMING, _INTERPROCESS, _EVENT_FLAGS = 2, 4, 7
_GREATEST_PRIORITY = -5


@dataclass(eq=False)
class Event:
    is_timed: bool
    time: float | None = None


class Streams:
    def __init__(self, context: Context, guard: Guard, per_thread: bool) -> None:
        self._context, self._guard, self._per_thread = context, guard, per_thread
        self._streams: dict[int, Stream] = {}
        self._threads_streams: dict[int, Stream] = {}
        self._priorities: dict[Stream, int] = {}
        self._events: dict[int, Event] = {}
        self.made_at: dict[int, tuple[str, int]] = {}  # What each live handle is, and the call that made it.
        self._handles = itertools.count(0x1000, 16)

    def find(self, handle: int) -> Stream:
        if handle == _PER_THREAD or (not handle and self._per_thread):
            if (thread := self._context.call.thread) not in self._threads_streams:
                self._threads_streams[thread] = DEVICE.create_stream()
            return self._threads_streams[thread]
        if handle <= _LEGACY:
            return DEFAULT_STREAM
        if handle not in self._streams:
            raise self._stale("stream", "cudaStreamCreate")
        return self._streams[handle]

    def _event(self, handle: int) -> Event:
        if not handle:
            raise Refusal("the event is null, so it was never created", Code.InvalidResourceHandle)
        if handle not in self._events:
            raise self._stale("event", "cudaEventCreate")
        return self._events[handle]

    def _stale(self, thing: str, creator: str) -> Misuse:
        return Misuse(
            f"the {thing} was destroyed, or never created",
            f"uses the {thing}",
            "The driver follows the handle as a pointer, which can crash the program.",
            f"Call {creator} before the {thing}'s first use, and destroy it after its last.",
        )

    def reset(self) -> None:
        self._streams.clear()
        self._events.clear()
        self.made_at.clear()

    def cudaStreamCreate(self, result: int, flags: int = 0, priority: int = 0) -> None:
        if flags > _NON_BLOCKING:
            raise Refusal(f"{flags} is not a stream's flag")
        self._context.put(result, "Q", handle := next(self._handles))
        stream = self._streams[handle] = DEVICE.create_stream(blocking=not flags)
        self.made_at[handle] = "Stream", self._context.call.caller
        self._priorities[stream] = min(0, max(_GREATEST_PRIORITY, priority))

    cudaStreamCreateWithFlags = cudaStreamCreateWithPriority = cudaStreamCreate

    def cudaStreamDestroy(self, handle: int) -> None:
        if handle <= _PER_THREAD:
            raise Refusal("a default stream cannot be destroyed", Code.InvalidResourceHandle)
        del self._priorities[self.find(handle)], self._streams[handle], self.made_at[handle]

    def cudaStreamSynchronize(self, handle: int) -> None:
        self._context.synchronize(self.find(handle))

    def cudaStreamQuery(self, handle: int) -> None:
        stream = self.find(handle)
        if self._is_answer_used():
            self._context.synchronize(stream)

    def _is_answer_used(self) -> bool:
        """A query whose answer is dropped only nudges the driver, and the host learns nothing."""
        return not self._context.places.drops_result([self._context.call.caller])

    def cudaStreamWaitEvent(self, handle: int, event: int) -> None:
        DEVICE.wait(self._event(event), self.find(handle))

    def cudaStreamGetFlags(self, handle: int, result: int) -> None:
        self._context.put(result, "I", not self.find(handle).blocking)

    def cudaStreamGetPriority(self, handle: int, result: int) -> None:
        self._context.put(result, "i", self._priorities.get(self.find(handle), 0))

    @needs_no_device
    def cudaDeviceGetStreamPriorityRange(self, least: int, greatest: int) -> None:
        for result, priority in ((least, 0), (greatest, _GREATEST_PRIORITY)):
            if result:
                self._context.put(result, "i", priority)

    def cudaLaunchHostFunc(self, handle: int, function: int, data: int) -> None:
        self._call_back(self.find(handle), function, data)

    def cudaStreamAddCallback(self, handle: int, function: int, data: int) -> None:
        self._call_back(self.find(handle), function, handle, 0, data)

    def _call_back(self, stream: Stream, function: int, *arguments: int) -> None:
        context = self._context
        if not function:
            raise Refusal("the function is null")
        if context.errors.device_is_lost:
            return
        context.show_printed()
        context.callback_stream, context.has_new_order = stream, True
        try:
            self._guard.update()
            context.process.order(Verb.RUN, function, *arguments)
            context.process.wait()
        finally:
            context.callback_stream, context.has_new_order = None, True
        self._guard.called_back(stream)

    def cudaEventCreate(self, result: int, flags: int = 0) -> None:
        if flags > _EVENT_FLAGS or flags & (_INTERPROCESS | _NO_TIMING) == _INTERPROCESS:
            raise Refusal(f"an event cannot have the flags {flags}")
        self._context.put(result, "Q", handle := next(self._handles))
        self._events[handle] = Event(is_timed=not flags & _NO_TIMING)
        self.made_at[handle] = "Event", self._context.call.caller

    cudaEventCreateWithFlags = cudaEventCreate

    def cudaEventDestroy(self, handle: int) -> None:
        self._event(handle)
        del self._events[handle], self.made_at[handle]

    def cudaEventRecord(self, handle: int, stream: int) -> None:
        event = self._event(handle)
        DEVICE.record(event, self.find(stream))
        event.time = time.perf_counter()

    cudaEventRecordWithFlags = cudaEventRecord

    def cudaEventSynchronize(self, handle: int) -> None:
        DEVICE.wait(self._event(handle))
        self._context.has_waited()

    def cudaEventQuery(self, handle: int) -> None:
        self._event(handle)
        if self._is_answer_used():
            self.cudaEventSynchronize(handle)

    def cudaEventElapsedTime(self, result: int, first: int, second: int) -> None:
        start, stop = self._event(first), self._event(second)
        if start.time is None or stop.time is None:
            raise Refusal("one of the events was never recorded", Code.InvalidResourceHandle)
        if not (start.is_timed and stop.is_timed):
            raise Refusal("one of the events was created with cudaEventDisableTiming", Code.InvalidResourceHandle)
        if DEVICE.is_unreached(stop):
            raise Refusal("the second event has not happened yet: call cudaEventSynchronize on it first", Code.NotReady)
        self._context.put(result, "f", DEVICE.timed(start, stop, 1000 * (stop.time - start.time)))
