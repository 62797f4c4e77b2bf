"""The simulated GPU as the host sees it. It owns allocations and streams, and all launches and copies go through it.

Work runs at once, in the order in which the host asks for it. The Device's observers hear of all of it.
"""

import itertools
import threading
from collections import deque
from collections.abc import Callable, Sequence

import numpy as np

from simt.checks.checker import Checker
from simt.checks.host import DEFAULT_STREAM as DEFAULT_STREAM
from simt.checks.host import LAST_DEFAULT_STREAM as LAST_DEFAULT_STREAM
from simt.checks.host import Call, HostObserver
from simt.checks.host import Stream as Stream
from simt.checks.streams.check import StreamCheck
from simt.checks.streams.ledger import Cells, Mode
from simt.checks.streams.order import Order
from simt.errors import ArgumentError
from simt.limits import MAX_ALLOCATION_BYTES
from simt.machine.events import Observer
from simt.machine.memory import Buffer
from simt.reports.findings import Finding, KernelFault, Outcome
from simt.reports.host import stream_findings, unwritten_advice
from simt.runtime import hooks
from simt.runtime.addresses import AddressBook
from simt.runtime.addresses import DevicePointer as DevicePointer
from simt.runtime.arrays import DeviceArray
from simt.runtime.callers import at_callers_line, called_from, host_place, host_spelling
from simt.runtime.execution import Job, execute
from simt.runtime.mirrors import MIRRORS, Mirror, is_vast, part_of
from simt.runtime.poison import is_opaque, poison_unwritten

_FREED_REMEMBERED = 4096
_QUICKER_COMPARED_THAN_BOUNDED = 1 << 15  # Bytes.
_STAGING = "the copy of a pinned argument"


class Device(AddressBook):
    called_from = staticmethod(called_from)

    def __init__(self) -> None:
        super().__init__()
        self._order = Order()
        self._streams = StreamCheck(self._order)
        self.observers: list[HostObserver] = [self._streams]
        self._turn = threading.RLock()  # The host's threads are served one call at a time.
        self._freed: deque[Buffer] = deque(maxlen=_FREED_REMEMBERED)
        self._handles = itertools.count(LAST_DEFAULT_STREAM + 1)

    # ---- memory

    def allocate(self, size: int) -> Buffer:
        """Memory that nothing has written yet."""
        if size > MAX_ALLOCATION_BYTES:
            raise ArgumentError(f"An array of {size:,} bytes is past simt's limit of {MAX_ALLOCATION_BYTES:,}.")
        return self._announced(Buffer.allocate(size))

    def adopt(self, memory: np.ndarray, address: int = 0, written: bool = True) -> Buffer:
        """Contiguous memory of the host's that kernels use in place, at the host's own address if one is given."""
        buffer = Buffer(memory.reshape(-1, order="A").view(np.uint8), written=written)
        if address:
            self._register(buffer, address)
        self._streams.host_can_see.add(buffer)
        return self._announced(buffer)

    def mirror(self, memory: np.ndarray) -> Mirror:
        """Likewise, for a host that cannot tell of all its own uses of the memory."""
        mirror = Mirror(memory.reshape(-1, order="A").view(np.uint8))
        self._streams.host_can_see.add(mirror)
        self._announced(mirror)
        return mirror

    def release(self, mirror: Mirror) -> None:
        """Makes it ordinary host memory again, with the results of all the work on it."""
        with self._turn:
            MIRRORS.discard(mirror)
            is_alone, part = threading.active_count() == 1, self._used_part(mirror)
            mirror.absorb(part)
            self._check_edits(mirror)
            mirror.show(part, None, is_alone)
            self._conclude()

    def free(self, buffer: Buffer, stream: Stream | None = None) -> None:
        """At once, or in a stream's order. Its address stays known for a while, so that a use of it can be named."""
        with self._turn:
            if stream:
                whole = DeviceArray.of_bytes(buffer, 0, buffer.size)
                self._tell_copy(Call(host_place(), "the call that frees it", stream), whole, None)
            for observer in self.observers:
                observer.freed(buffer)
            buffer.free()
            self._freed.append(buffer)
            self._conclude()

    def _announced(self, buffer: Buffer) -> Buffer:
        for observer in self.observers:
            observer.allocated(buffer)
        return buffer

    # ---- work

    def copy(
        self,
        target: DeviceArray | np.ndarray,
        source: DeviceArray | np.ndarray,
        stream: Stream = DEFAULT_STREAM,
        convert: Callable[[np.ndarray], np.ndarray] = np.asarray,
        name: str = "the copy",
        blocks: bool = False,
    ) -> None:
        """`target[...] = source`, so one value fills all of it. The host waits for its stream only if it `blocks`.

        Undefined cells stay undefined on the device, and come to the host as poison.
        """
        with self._turn:
            written = target if isinstance(target, DeviceArray) else None
            read = source if isinstance(source, DeviceArray) else None
            buffers, lent = [], []
            for end in (written, read):
                if end is not None:
                    buffers.append(end.buffer)
                    if isinstance(end.buffer, Mirror):
                        end.buffer.lend(part_of(end))
                        self._check_edits(end.buffer)
                        lent.append(end.buffer)
            to_host = written is None or written.buffer in self._streams.host_can_see
            advice = self._bring_back(read) if to_host and read is not None else []
            room = target.window() if isinstance(target, DeviceArray) else target
            room[...] = convert(source.window() if isinstance(source, DeviceArray) else source)
            if written is not None:
                written.define_like(None if to_host else read)
            if self._is_heard(stream, buffers):
                self._tell_copy(Call(host_place(), name, stream), written, read)
            for mirror in lent:
                mirror.unnoted_uses -= 1
            self._conclude(advice)
            if blocks:
                self._await_stream(stream)
                self._conclude()

    def launch(self, job: Job, observers: Sequence[Observer], stream: Stream | None) -> tuple[Checker, Outcome | None]:
        """With no stream it is an experiment on copies, which is no part of the program.

        The outcome, if any, is what lies outside the launch: races with other calls, and advice on what it copies back.
        """
        if stream is None:
            return execute(job, observers), None
        arguments = job.arguments
        with self._turn:
            self._streams.races.clear()  # An interrupted launch may have left some.
            self._order.launched(stream)
            awaited, advice = arguments.awaited(stream), []
            # A lone host that waits for the launch at once cannot race with it for a pinned argument.
            is_exposed = arguments.pinned and (awaited is not stream or threading.active_count() > 1)
            is_heard = is_exposed or self._is_heard(stream, arguments.buffers)
            try:
                checker = self._launch_heard(job, observers, stream) if is_heard else execute(job, observers)
                for array in arguments.outputs:
                    advice += self._bring_back(array)
            finally:
                if arguments.pinned and not is_heard:
                    for mirror, part in arguments.pinned_parts():
                        mirror.show(part, None, is_alone=True)
            if awaited:
                self._await_stream(awaited)
            if not (advice or self._streams.races):
                return checker, None
            races, name = self._streams.take_races(), job.compiled.program.name
            return checker, Outcome(stream_findings(races, host_spelling(), job.rules, name), advice)

    def _is_heard(self, stream: Stream, buffers: Sequence[Buffer]) -> bool:
        """Most programs use one stream and no pinned memory, and then no observer needs to know of their work."""
        return len(self.observers) > 1 or self._streams.has_pending_work or self._streams.watches(stream, buffers)

    def _launch_heard(self, job: Job, observers: Sequence[Observer], stream: Stream) -> Checker:
        arguments, call = job.arguments, Call(host_place(), f"kernel {job.compiled.program.name}", stream)
        lent = list(arguments.mirrored_parts())
        # A caller's observer may look at any byte, and a pinned argument is copied whole.
        may_wait = not (observers or arguments.pinned)
        threads = job.geometry.blocks * job.geometry.threads
        at_once = {mirror for mirror, part in lent if not (may_wait and is_vast(part, threads))}
        for mirror, part in lent:
            (mirror.lend if mirror in at_once else mirror.lend_on_demand)(part)
            self._check_edits(mirror)
        for array in arguments.pinned:
            self._tell_copy(Call(call.place, _STAGING, stream), None, array)
        watchers = filter(None, [observer.launching(call, arguments.resident) for observer in self.observers])
        try:
            checker = execute(job, [*watchers, *observers])
        finally:
            for mirror, _ in lent:
                mirror.fetch = None
        if lent and not (checker.failure or checker.has_faults):  # Or it may have been cut short.
            for mirror, _ in lent:
                mirror.unnoted_uses -= 1
        for array in arguments.pinned and arguments.pinned_results():
            self._tell_copy(Call(call.place, _STAGING, stream), array, None)
        return checker

    def _tell_copy(self, call: Call, target: DeviceArray | None, source: DeviceArray | None) -> None:
        for observer in self.observers:
            observer.copied(call, None if target is None else target.region, None if source is None else source.region)

    def _bring_back(self, array: DeviceArray) -> list[Finding]:
        if (unwritten := poison_unwritten(array)) is None:
            return []
        return [
            unwritten_advice(host_place(), unwritten, "bytes" if is_opaque(array.dtype) else "cells", host_spelling())
        ]

    def _conclude(self, advice: Sequence[Finding] = ()) -> None:
        """Ends a call that is no launch."""
        if self._streams.races or advice:
            races = self._streams.take_races()
            outcome = hooks.review(Outcome(stream_findings(races, host_spelling(), hooks.rules), list(advice)))
            if outcome.findings:
                with at_callers_line:
                    raise KernelFault("", outcome.findings, outcome.advice)

    # ---- the host's own use of memory

    @property
    def has_pending_work(self) -> bool:
        return self._streams.has_pending_work

    def is_busy(self, buffer: Buffer) -> bool:
        """Whether work that the host has not waited for uses it."""
        return self._streams.is_busy(buffer)

    def is_host_visible(self, buffer: Buffer) -> bool:
        return buffer in self._streams.host_can_see

    def busy(self) -> list[Buffer]:
        return self._streams.busy()

    def pending_pages(self, buffer: Buffer, stream: Stream | None = None) -> tuple[np.ndarray, np.ndarray] | None:
        """Flags for the pages that such work uses at all, and for those that it writes. A callback gives its stream."""
        with self._turn:
            used, written = (self._streams.pending_pages(buffer, stream, mode) for mode in (Mode.WRITE, Mode.READ))
        return None if used is None else (used, np.zeros_like(used) if written is None else written)

    def host_access(self, array: DeviceArray, writes: bool, stream: Stream | None = None) -> None:
        """Raises KernelFault if the host, or a callback in this stream, is too early."""
        with self._turn:
            call, mode = Call(host_place(), "the host", stream), Mode.WRITE if writes else Mode.READ
            self._streams.host_access(call, array.buffer, Cells.of(array.region), mode)
            self._conclude()

    def _used_part(self, mirror: Mirror) -> slice:
        """Holds all that pending work has used, which may be far less than it was lent."""
        lent = mirror.in_use or slice(0, 0)
        if mirror.unnoted_uses or 0 < lent.stop - lent.start <= _QUICKER_COMPARED_THAN_BOUNDED:
            return lent
        return slice(*self._streams.bounds(mirror))

    def _check_edits(self, mirror: Mirror) -> None:
        while mirror.edits:
            call = Call(host_place(), "somewhere before this line, the host", None)
            self._streams.host_access(call, mirror, Cells(mirror.edits.pop(0), 1, 1), Mode.WRITE)

    # ---- order

    def create_stream(self, blocking: bool = True) -> Stream:
        if not blocking:
            self.expect_non_blocking()
        self._streams.streams_made += 1
        return Stream(next(self._handles), blocking)

    def expect_non_blocking(self) -> None:
        """From now on, work on the default stream is watched like any other."""
        self._streams.has_non_blocking = True

    def record(self, event: object, stream: Stream) -> None:
        with self._turn:
            for observer in self.observers:
                observer.recorded(event, stream)

    def is_unreached(self, event: object) -> bool:
        """Whether it was recorded behind a launch, for which the host has not waited."""
        return self._order.is_unreached(event)

    def timed(self, start: object, stop: object, milliseconds: float) -> float:
        for observer in self.observers:
            observer.timed(start, stop, milliseconds)
        return milliseconds

    def wait(self, event: object, stream: Stream | None = None) -> None:
        """Makes a stream wait for the event, or else the host."""
        with self._turn:
            if stream:
                for observer in self.observers:
                    observer.waited(event, stream)
                return
            self._wait(lambda observer: observer.waited(event, None))
            self._conclude()

    def synchronize(self, stream: Stream | None = None) -> None:
        """The host waits for a stream, or else for all of them."""
        with self._turn:
            self._await_stream(stream)
            self._conclude()

    def _await_stream(self, stream: Stream | None) -> None:
        if MIRRORS:
            return self._wait(lambda observer: observer.synchronized(stream))
        for observer in self.observers:
            observer.synchronized(stream)

    def _wait(self, tell: Callable[[HostObserver], None]) -> None:
        lent = [(mirror, self._used_part(mirror)) for mirror in MIRRORS if mirror.in_use] if MIRRORS else []
        is_alone = bool(lent) and threading.active_count() == 1
        for mirror, part in lent:
            mirror.absorb(part)
            self._check_edits(mirror)
        for observer in self.observers:
            tell(observer)
        for mirror, part in lent:
            if self.is_busy(mirror):
                mirror.show(part, self._streams.pending(mirror, None, Mode.READ, part.start, part.stop), is_alone)
            else:
                mirror.show(part, None, is_alone)
                mirror.in_use = None


DEVICE = Device()
