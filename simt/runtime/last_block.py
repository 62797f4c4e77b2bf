"""Shows that it makes no difference which block finishes last and does the rest, so that no other order is needed.

The run has judged what the other blocks handed over. Another block would take the same steps after its ticket, if it
relies on nothing that it left in its own memory. It remains to see that the last block, which needed no hand-off from
itself, released its earlier accesses and acquired before its later ones all the same.
"""

from typing import Any

import numpy as np

from simt.ir.instructions import Fence, Load, Store
from simt.ir.patterns import all_of, any_of
from simt.ir.program import Space
from simt.ir.tickets import Ticket
from simt.machine.cells import in_buffer
from simt.machine.events import Access, BarrierPassed, Batch, Event, Exchanged, Observer, Setup
from simt.machine.memory import Buffer


class _Release:
    """Whether a thread's atomic would release all of its block's accesses so far. Threads come as their numbers."""

    def __init__(self, width: int) -> None:
        self._flags = np.zeros((3, width), np.bool_)
        # Since the last barrier: the threads with an access that they have not fenced, with any, and with a fence.
        self._unfenced, self._busy, self._fencing = self._flags
        self._owes_fence = False  # For an access before that barrier.

    def access(self, threads: np.ndarray) -> None:
        self._unfenced[threads] = self._busy[threads] = True

    def fence(self, threads: np.ndarray) -> None:
        self._unfenced[threads], self._fencing[threads] = False, True

    def barrier(self) -> None:
        self._owes_fence = any_of(self._unfenced) or (self._owes_fence and not any_of(self._fencing))
        self._flags[:] = False

    def is_complete(self, thread: int) -> bool:
        others_are_idle = np.count_nonzero(self._busy) == self._busy[thread]
        return bool(others_are_idle and not self._unfenced[thread] and (self._fencing[thread] or not self._owes_fence))


class _Acquisition:
    """Which threads of a block have acquired what one's atomic found."""

    def __init__(self, width: int, thread: int) -> None:
        self._told, self._acquired = np.zeros((2, width), np.bool_)
        self._told[thread] = True

    def fence(self, threads: np.ndarray) -> None:
        self._acquired[threads] |= self._told[threads]

    def barrier(self) -> None:
        self._told[:], self._acquired[:] = True, any_of(self._acquired)

    def covers(self, access: Access, threads: np.ndarray) -> bool:
        is_fresh = access.instruction.volatile and type(access.instruction) is Load
        return all_of((self._told if is_fresh else self._acquired)[threads])


class LastBlock(Observer):
    """Follows the grid's last block, which draws the last ticket when all threads are in step."""

    merges_trips = True

    def __init__(self, ticket: Ticket) -> None:
        self._ticket, self._is_plain = ticket, True
        self._draws: set[tuple[Buffer, int, int]] = set()  # The counter's cell, and who in a block draws there.
        self._changed_early: set[Buffer] = set()
        self._stored_late: dict[Buffer, np.ndarray] = {}  # A flag for each byte of shared or local memory.
        # Of shared memory: the buffers used since all last met, each with its one user's number, if it had only one.
        self._open: set[tuple[int, int | None]] = set()
        self._exposed: set[int] = set()  # Those that any but the drawing thread had used, at a draw.
        self._have_met = False  # Since the latest draw.
        self._acquisition: _Acquisition | None = None  # Once it has drawn.

    @property
    def could_be_any(self) -> bool:
        counters = [counter for counter, _, _ in self._draws]
        has_one_counter = len(counters) == 1 and counters[0] not in self._changed_early
        return self._is_plain and has_one_counter and self._acquisition is not None

    def begin(self, setup: Setup) -> None:
        self._uses, self._anywhere, self._last = setup.uses, setup.analysis.uses[None], setup.geometry.blocks - 1
        self._release = _Release(setup.geometry.threads)

    def end_batch(self, batch: Batch) -> None:
        self._stored_late.clear()
        self._open.clear()

    def watches(self, buffer: Buffer, number: int, atomics: bool) -> bool:
        return buffer.space in (Space.SHARED, Space.LOCAL) or self._uses.get(number, self._anywhere) != {Load}

    def _threads(self, event: Event[Any]) -> np.ndarray:
        """Those of the last block."""
        lanes = event.lanes
        first = (self._last - event.batch.first_block) * lanes.width
        if lanes.is_flat:
            return lanes.ids[lanes.ids.searchsorted(first) :] - first
        return lanes.thread[: 0 if lanes.ends[1] < first else None]

    def access(self, access: Access) -> None:
        if not (self._is_plain and self.watches(access.buffer, access.number, False)):
            return
        instruction, is_global = access.instruction, access.buffer.space is Space.GLOBAL
        if instruction in self._ticket.after:
            self._is_plain = self._is_acquired(access) if is_global else self._is_stored_late(access)
        elif self._acquisition:  # Someone lags behind the last ticket.
            self._is_plain = False
        elif instruction is self._ticket.draw:
            self._is_plain = is_global and self._is_a_plain_draw(access)
        elif is_global:
            self._release.access(self._threads(access))
            if instruction.writes:
                self._changed_early.add(access.buffer)
        elif access.buffer.space is Space.SHARED:
            lanes, thread = access.lanes, access.lanes.first[1]
            is_alone = lanes.count <= lanes.height and not any_of(lanes.thread != thread)
            self._open.add((access.number, thread if is_alone else None))

    def _is_a_plain_draw(self, access: Access) -> bool:
        cell, thread = access.position.item(0), access.lanes.first[1]
        self._draws.add((access.buffer, cell, thread))
        self._exposed.update(number for number, user in self._open if user != thread)
        self._have_met = False
        if self._threads(access).size:
            self._acquisition = _Acquisition(access.lanes.width, thread)
        is_released = not self._acquisition or self._release.is_complete(thread)
        return is_released and not (any_of(access.position != cell) or any_of(access.lanes.thread != thread))

    def _is_acquired(self, access: Access) -> bool:
        is_the_last = access.batch.first_block + access.lanes.first[0] == self._last
        return bool(is_the_last and self._acquisition and self._acquisition.covers(access, self._threads(access)))

    def _is_stored_late(self, access: Access) -> bool:
        if access.number in self._exposed and not self._have_met:
            return False
        if (stored := self._stored_late.get(access.buffer)) is None:
            stored = self._stored_late[access.buffer] = np.zeros(access.buffer.bytes.size, np.bool_)
        starts = in_buffer(access, access.position, access.unit) * access.unit
        places = np.add.outer(starts, np.arange(access.instruction.dtype.itemsize))
        if type(access.instruction) is Store:
            stored[places] = True
        return all_of(stored[places])

    def collective(self, event: Exchanged) -> None:
        self._is_plain &= not self._acquisition or event.instruction in self._ticket.after

    def fence(self, event: Event[Fence]) -> None:
        if event.instruction.device_wide:
            (self._acquisition or self._release).fence(self._threads(event))

    def barrier(self, event: BarrierPassed) -> None:
        if event.lanes.count == event.alive:
            self._open, self._have_met = set(), True
        if event.batch.first_block + event.lanes.ends[1] // event.lanes.width == self._last:
            (self._acquisition or self._release).barrier()
