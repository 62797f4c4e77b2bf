"""Catches the host at managed or pinned memory while work on it is pending, by shutting the pages that the work uses.

A page may also hold bytes that the host is free to touch. Such an access is let through for one instruction, up to a
budget, after which the page stays open until the program's next call.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import pairwise
from mmap import PAGESIZE

import numpy as np

from simt.cpp import system
from simt.cpp.host.context import Context
from simt.cpp.host.memory import Allocation, Memory, Pointer
from simt.cpp.host.process import Access, Verb
from simt.machine.memory import Buffer
from simt.reports.findings import KernelFault
from simt.runtime.arrays import DeviceArray
from simt.runtime.device import DEVICE, Stream

_STEPS_FOR_A_PAGE = 1024
_STEPS_FOR_A_PROGRAM = 20_000


class Guard:
    def __init__(self, context: Context, memory: Memory) -> None:
        self._context, self._memory, self._process = context, memory, context.process
        self._shut: dict[Allocation, np.ndarray] = {}  # The Access of each page, where any is limited.
        self._worked_on: list[Buffer] = []  # Since the last update.
        self._steps = Counter[int]()
        self._steps_left = _STEPS_FOR_A_PROGRAM
        self._told: Stream | None = None  # It waits for all the work that a callback may have told the host of.

    def called_back(self, stream: Stream) -> None:
        """A callback can signal the program's threads in ways that we cannot see, so assume that it has."""
        self._told = self._told or DEVICE.create_stream(blocking=False)
        DEVICE.record(self, stream)
        DEVICE.wait(self, self._told)

    @contextmanager
    def working_on(self, parts: Sequence[tuple[Pointer, int]]) -> Iterator[None]:
        """Around the Device's work on these stretches of memory."""
        mirrored = []
        visible = [pointer.buffer for pointer, _ in parts if pointer.allocation.is_host_visible]
        self._worked_on += visible
        for pointer, size in parts:
            if pointer.allocation.is_mirrored:
                self.open(pointer.allocation)
                mirrored.append((pointer, self._memory.fetch(pointer, size).copy()))
        yield
        for pointer, before in mirrored:
            self._memory.write_back(pointer, before)
        for buffer in visible:  # The host's writes are not seen, so any byte may have a value.
            buffer.undefined = buffer.origins = None

    def update(self) -> None:
        """Gives every page the access that the pending work allows. Only a wait changes pages that no work has used."""
        context, visible = self._context, self._memory.host_visible
        if not (context.has_new_order or self._worked_on):
            return
        changed = DEVICE.busy() if context.has_new_order and visible else self._worked_on
        wanted = {visible[each]: self._allowed(each, visible[each]) for each in changed if each in visible}
        for allocation in self._shut | wanted if context.has_new_order else wanted:
            self._set(allocation, wanted.get(allocation))
        self._steps.clear()
        context.has_new_order, self._worked_on = False, []

    def open(self, allocation: Allocation) -> None:
        self._set(allocation, None)

    def _allowed(self, buffer: Buffer, allocation: Allocation) -> np.ndarray | None:
        if (pending := DEVICE.pending_pages(buffer, self._context.callback_stream or self._told)) is None:
            return None
        skipped = allocation.pages.start - allocation.address // PAGESIZE
        used, written = (flags[skipped : skipped + len(allocation.pages)].view(np.uint8) for flags in pending)
        return Access.READ_AND_WRITE.value - used - written

    def _set(self, allocation: Allocation, wanted: np.ndarray | None) -> None:
        current = self._shut.pop(allocation, None)
        if wanted is not None:
            self._shut[allocation] = wanted
        elif current is None:
            return
        else:
            wanted = np.full_like(current, Access.READ_AND_WRITE)
        if wanted.size and (current is None or (current != wanted).any()):
            edges = [0, *(np.flatnonzero(np.diff(wanted)) + 1).tolist(), wanted.size]
            for start, stop in pairwise(edges):
                address = (allocation.pages.start + start) * PAGESIZE
                self._process.order(Verb.PROTECT, address, (stop - start) * PAGESIZE, int(wanted[start]))

    def lets_pass(self, address: int, writes: bool, instruction: int) -> bool:
        """Whether a fault was only the guard's own. Raises the race, if the access is one."""
        page = address // PAGESIZE
        owners = [(buffer, each) for buffer, each in self._memory.host_visible.items() if page in each.pages]
        if not owners:
            return False
        buffer, allocation = owners[0]
        access, index = self._shut.get(allocation), page - allocation.pages.start
        self._process.order(Verb.PROTECT, page * PAGESIZE, PAGESIZE, Access.READ_AND_WRITE)
        if access is None or access[index] == Access.READ_AND_WRITE:  # Another thread's call has just opened it.
            return True
        self._check(buffer, address - allocation.address, writes or access[index] == Access.READ, instruction)
        self._steps[page] += 1
        if self._steps_left and self._steps[page] <= _STEPS_FOR_A_PAGE and system.CAN_STEP:
            self._steps_left -= 1
            self._process.order(Verb.PROTECT_AFTER_STEP, page * PAGESIZE, PAGESIZE, int(access[index]))
        else:
            access[index], self._context.has_new_order = Access.READ_AND_WRITE, True
        return True

    def _check(self, buffer: Buffer, offset: int, writes: bool, instruction: int) -> None:
        if offset >= buffer.size:
            return
        byte, callback = DeviceArray.of_bytes(buffer, offset, 1), self._context.callback_stream
        with DEVICE.called_from(lambda: self._context.span_of_fault(instruction)):
            if self._told and not callback:
                with suppress(KernelFault):  # Its words would be about that stream.
                    return DEVICE.host_access(byte, writes, self._told)
            DEVICE.host_access(byte, writes, callback)
