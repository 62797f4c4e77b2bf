"""Shows that it makes no difference which block finishes last and does the rest, so that no other order is needed.

The run has judged what the other blocks handed over. Another block would do the same after its ticket, so it only
remains to see that the last one handed over all of its own accesses too.
"""

from typing import Any

import numpy as np

from simt.ir.instructions import Fence, Load
from simt.ir.patterns import any_of
from simt.ir.program import Space
from simt.ir.tickets import Ticket
from simt.machine.events import Access, BarrierPassed, Event, Observer, Setup
from simt.machine.memory import Buffer


class LastBlock(Observer):
    """Follows the grid's last block, which draws the last ticket when all threads are in step."""

    merges_trips = True

    def __init__(self, ticket: Ticket) -> None:
        self._ticket, self._is_plain, self._has_drawn = ticket, True, False
        self._draws: set[tuple[Buffer, int, int]] = set()  # The counter's cell, and who in a block draws there.
        self._changed_early: set[Buffer] = set()

    @property
    def could_be_any(self) -> bool:
        counters = [counter for counter, _, _ in self._draws]
        return self._is_plain and self._has_drawn and len(counters) == 1 and counters[0] not in self._changed_early

    def begin(self, setup: Setup) -> None:
        self._uses, self._anywhere, self._last = setup.uses, setup.analysis.uses[None], setup.geometry.blocks - 1
        self._flags = np.zeros((3, setup.geometry.threads), np.bool_)
        # Since its last barrier: the threads with an access that they have not fenced, with any, and with a fence.
        self._unfenced, self._busy, self._fencing = self._flags
        self._owes_fence = False  # For an access before that barrier.

    def watches(self, buffer: Buffer, number: int, atomics: bool) -> bool:
        return buffer.space is Space.GLOBAL and self._uses.get(number, self._anywhere) != {Load}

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
        instruction = access.instruction
        if instruction in self._ticket.after:
            self._is_plain = self._has_drawn and access.batch.first_block + access.lanes.first[0] == self._last
        elif self._has_drawn:
            self._is_plain = False
        elif instruction is self._ticket.draw:
            self._draw(access)
        else:
            self._flags[:2, self._threads(access)] = True
            if instruction.writes:
                self._changed_early.add(access.buffer)

    def _draw(self, access: Access) -> None:
        cell, thread = access.position.item(0), access.lanes.first[1]
        self._draws.add((access.buffer, cell, thread))
        self._is_plain = not (any_of(access.position != cell) or any_of(access.lanes.thread != thread))
        if self._threads(access).size:
            self._has_drawn, self._busy[thread] = True, self._unfenced[thread]
            self._is_plain &= not any_of(self._busy) and bool(self._fencing[thread] or not self._owes_fence)

    def fence(self, event: Event[Fence]) -> None:
        if event.instruction.device_wide:
            threads = self._threads(event)
            self._unfenced[threads], self._fencing[threads] = False, True

    def barrier(self, event: BarrierPassed) -> None:
        if event.batch.first_block + event.lanes.ends[1] // event.lanes.width == self._last:
            self._owes_fence = any_of(self._unfenced) or (self._owes_fence and not any_of(self._fencing))
            self._flags[:] = False
