"""A race check too slow to use and simple enough to trust. It shares no logic with simt.checks.

Every access and fence of every thread is an event, and what comes before it is a set of events, kept as the bits of
an integer. All pairs of accesses to each byte are then compared.
"""

from collections import defaultdict
from itertools import combinations
from typing import NamedTuple

from simt.ir.instructions import Atomic, Store
from simt.ir.program import Space
from simt.machine.events import Observer


class Event(NamedTuple):
    number: int
    kind: str
    thread: int
    time: int
    line: int
    met: int  # The events before it by program order, barriers and syncwarps.
    before: int  # The same, and by hand-offs.


class Oracle(Observer):
    """The source marks an atomic whose result counts with `# used`, and a load that feeds a swap with `# guess`."""

    def begin(self, setup):
        self.width, self.blocks = setup.geometry.threads, setup.geometry.blocks
        self.met, self.before = defaultdict(int), defaultdict(int)
        self.events, self.copies = 0, set()  # A copy races even with a store of the same value.
        self.fences, self.used = [], []
        self.atomics = defaultdict(list)  # By cell, in their order.
        self.touches = defaultdict(list)  # By byte, each with the value that it stores.

    def _event(self, kind, thread, time, instruction):
        event = Event(self.events, kind, thread, time, instruction.span.line, self.met[thread], self.before[thread])
        self.met[thread] |= 1 << self.events
        self.before[thread] |= 1 << self.events
        self.events += 1
        return event

    def access(self, access):
        instruction, lanes = access.instruction, access.lanes
        mark = instruction.span.line_text.partition("# ")[2].strip()
        kind = {Store: "store", Atomic: "atomic"}.get(type(instruction), "atomic" if mark == "guess" else "load")
        for place, thread in enumerate(access.threads.tolist()):
            event = self._event(kind, thread, access.time, instruction)
            memory, start = self._place(access, event, int(lanes.flat(access.position)[place]) * access.unit)
            stored = lanes.flat(access.values)[place].tobytes() if kind == "store" else None
            for byte in range(instruction.dtype.itemsize):
                self.touches[memory, start + byte].append((event, stored and stored[byte]))
            if kind == "atomic":
                self.atomics[memory, start].append(event)
                if mark == "used":
                    self.used.append((event, list(self.atomics[memory, start])))

    def _place(self, access, event, byte):
        return (access.number, event.thread // self.width if access.buffer.space is Space.SHARED else None), byte

    def _meet(self, threads):
        """Threads that have exited are among them, and bring what they knew."""
        for table in (self.met, self.before):
            pooled = 0
            for thread in threads:
                pooled |= table[thread]
            table.update({thread: pooled for thread in threads if thread in self._present})

    def barrier(self, event):
        self._present = set(event.threads.tolist())
        if event.instruction.whole_grid:
            return self._meet(range(self.blocks * self.width))
        for block in {thread // self.width for thread in self._present}:
            self._meet(range(block * self.width, (block + 1) * self.width))

    def warp_sync(self, event):
        callers = defaultdict(set)
        for thread, its_mask in zip(event.threads.tolist(), event.lanes.flat(event.mask).tolist(), strict=True):
            callers[thread // self.width, thread % self.width // 32, its_mask].add(thread)
        for (block, warp, its_mask), self._present in callers.items():
            named = [warp * 32 + lane for lane in range(32) if its_mask >> lane & 1]
            self._meet([block * self.width + thread for thread in named if thread < self.width])

    def fence(self, event):
        for thread in event.threads.tolist():
            block, wide = thread // self.width, event.instruction.device_wide
            seen = {each for used, so_far in self.used if self.met[thread] >> used.number & 1 for each in so_far}
            signalled = 0
            for atomic in seen:
                if wide or atomic.thread // self.width == block:
                    signalled |= atomic.met
                    self.before[thread] |= 1 << atomic.number
            for fence in self.fences:
                if signalled >> fence.number & 1 and (fence.kind == "device" or fence.thread // self.width == block):
                    self.before[thread] |= fence.before
            self.fences.append(self._event("device" if wide else "block", thread, event.time, event.instruction))

    def races(self):
        """For each buffer that has any, the pairs of events that race."""
        found = defaultdict(set)
        for ((buffer, _), _), touches in self.touches.items():
            for (a, a_value), (b, b_value) in combinations(touches, 2):
                if (
                    a.kind != b.kind or a_value != b_value or (a.kind == "store" and a.number in self.copies)
                ) and not b.before >> a.number & 1:
                    found[buffer].add(((a.thread, a.time, a.line), (b.thread, b.time, b.line)))
        return found
