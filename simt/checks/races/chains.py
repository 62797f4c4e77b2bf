"""Follows what every thread knows through any chain of hand-offs, event by event. `handoffs` has the rule.

The atomics on one cell form a channel with a single order, so what a thread knows is just how far it has got in each
channel.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from simt.checks.races.knowledge import Knowledge, Pool, RecordedPool, Timeline, merged, merged_all
from simt.checks.races.ordering import Clock, reach_of
from simt.ir.instructions import Atomic, Fence, Indexed, Load
from simt.ir.program import Program, Space
from simt.ir.values import LaneValues
from simt.limits import WARP_SIZE
from simt.machine.events import Access, AtGate, BarrierPassed, Batch, Event, WarpSynced
from simt.machine.memory import Buffer

_DEVICE = -1
Channel = tuple[int, int]  # The cell, and the block to which a threadfence_block limits it, or _DEVICE.


def cell_key(number: Any, row_bytes: Any, block: LaneValues, byte: LaneValues) -> LaneValues:
    return (number << 52) + byte + block * row_bytes


def row_bytes(buffer: Buffer) -> int:
    """How far each block's part of the buffer lies from the last one's."""
    return buffer.size * (buffer.space is Space.SHARED)


def observes(instruction: Indexed) -> bool:
    """Of an atomic, or of a volatile access that acts as one."""
    return instruction.observes if isinstance(instruction, Atomic) else isinstance(instruction, Load)


def _position(time: int, thread: int) -> int:
    return time << 32 | thread


class _Fenced(NamedTuple):
    """What lies behind the fences of one scope: accesses by the block itself, and what it had acquired."""

    device_wide: bool
    reach: Pool
    acquired: Pool


class _Release(NamedTuple):
    position: int
    channel: Channel
    reach: tuple[Knowledge, Knowledge]


class _LaneState:
    """Arrays that keep the laps of a spinning batch out of Python."""

    def __init__(self, count: int) -> None:
        self.may_release = np.zeros(count, np.bool_)
        self.released_cell = np.full(count, -1, np.int64)  # A repeat would release nothing new.
        self.seen_cell = np.full(count, -1, np.int64)  # Of the latest atomic, until it is moved to the pool.
        self.seen_time = np.zeros(count, np.int64)


class Chains:
    def __init__(self, program: Program, width: int) -> None:
        self._width = width
        scopes = {True} | {each.device_wide for each in program.instructions() if isinstance(each, Fence)}
        self._fenced = [_Fenced(device_wide, Pool(width), Pool(width)) for device_wide in scopes]
        self._seen, self._known = Pool(width), RecordedPool(width)  # Positions in cells, and in channels.
        self._lanes: dict[Batch, _LaneState] = {}
        self._channels: dict[Channel, Timeline] = defaultdict(Timeline)
        self._thread_releases: dict[int, list[_Release]] = defaultdict(list)
        self._block_releases: dict[int, list[_Release]] = defaultdict(list)
        self._gates: dict[tuple[object, ...], int] = {}  # A cell for each phase. They are below -1.
        self._seen_at_gates: dict[int, Knowledge] = defaultdict(dict)
        self._pools = [self._seen, self._known, *(pool for each in self._fenced for pool in each[1:])]

    def begin_batch(self, batch: Batch) -> None:
        self._lanes[batch] = _LaneState(batch.lanes.count)

    def end_batch(self, batch: Batch) -> None:
        del self._lanes[batch]
        for pool in self._pools:
            for block in range(batch.first_block, batch.first_block + batch.lanes.height):
                pool.drop(block)

    def atomic(self, access: Access) -> None:
        batch, lanes, instruction = access.batch, access.lanes, access.instruction
        state, ids, first = self._lanes[batch], lanes.ids, batch.first_block * self._width
        byte = access.position * access.unit
        cells = lanes.flat(cell_key(access.number, row_bytes(access.buffer), batch.first_block + lanes.block, byte))
        if instruction.writes:  # A load leaves nothing in its cell for another thread to see.
            releasing = state.may_release[ids] & (state.released_cell[ids] != cells)
            for lane, cell in zip(ids[releasing].tolist(), cells[releasing].tolist(), strict=True):
                self._release(first + lane, cell, access.time)
            state.released_cell[ids] = cells
        if observes(instruction):
            self._note_seen(batch, ids[state.seen_cell[ids] != cells])
            state.seen_cell[ids], state.seen_time[ids] = cells, access.time

    def _release(self, thread: int, cell: int, time: int) -> None:
        block = thread // self._width
        for fenced in self._fenced:
            if any(reach := fenced.reach.of(thread)):
                release = _Release(_position(time, thread), (cell, _DEVICE if fenced.device_wide else block), reach)
                self._thread_releases[thread].append(release)
                self._block_releases[block].append(release)
                acquired = merged(*fenced.acquired.of(thread))
                passed_on = {channel: position for channel, position in acquired.items() if channel != release.channel}
                self._channels[release.channel].learn(release.position, passed_on)

    def _note_seen(self, batch: Batch, ids: np.ndarray) -> None:
        state = self._lanes[batch]
        ids, first = ids[state.seen_cell[ids] >= 0], batch.first_block * self._width
        if ids.size:
            columns = ids.tolist(), state.seen_cell[ids].tolist(), state.seen_time[ids].tolist()
            for lane, cell, time in zip(*columns, strict=True):
                self._seen.learn(first + lane, time, {cell: _position(time, first + lane)})
            state.seen_cell[ids] = -1

    def acquire(self, event: Event[Any], device_wide: bool) -> None:
        self._note_seen(event.batch, event.lanes.ids)
        scopes = self._scopes(device_wide)
        for thread in event.threads.tolist():
            for seen in filter(None, self._seen.of(thread)):
                self._known.learn(thread, event.time, self._acquired(seen, thread // self._width, scopes))
            if device_wide:
                self._seen.forget_own(thread)

    def fence(self, event: Event[Fence], clock: Clock) -> None:
        state, lanes, time = self._lanes[event.batch], event.lanes, event.time
        self.acquire(event, event.instruction.device_wide)
        scopes = self._scopes(event.instruction.device_wide)
        for thread, reach in zip(event.threads.tolist(), clock.reaches(lanes, time), strict=True):
            known = merged(*self._known.of(thread))
            for fenced in scopes:
                fenced.reach.learn(thread, time, reach)
                fenced.acquired.learn(thread, time, known)
        state.may_release[lanes.ids], state.released_cell[lanes.ids] = True, -1

    def _scopes(self, device_wide: bool) -> list[_Fenced]:
        return [each for each in self._fenced if device_wide or not each.device_wide]

    def _acquired(self, seen: Knowledge, block: int, scopes: list[_Fenced]) -> Knowledge:
        direct = {(cell, _DEVICE if each.device_wide else block): seen[cell] for cell in seen for each in scopes}
        return merged_all([direct, *(self._channels[key].at(direct[key]) for key in direct if key in self._channels)])

    def barrier(self, event: BarrierPassed) -> None:
        batch, lanes, time = event.batch, event.lanes, event.time
        blocks = lanes.per_block().nonzero()[0]
        self._note_seen(batch, (blocks[:, None] * self._width + np.arange(self._width)).reshape(-1))
        for block in blocks.tolist():
            told = [pool.barrier(batch.first_block + block, time) for pool in self._pools]
            if any(told[2:]):
                self._renew(batch, slice(block * self._width, (block + 1) * self._width))

    def warp_sync(self, event: WarpSynced) -> None:
        batch, lanes, time, mask = event.batch, event.lanes, event.time, event.mask
        state, first = self._lanes[batch], batch.first_block * self._width
        if not (state.may_release.any() or state.seen_time.any()):
            return
        parties = defaultdict(list)
        for lane, its_mask in zip(lanes.ids.tolist(), lanes.flat(mask).tolist(), strict=True):
            parties[lane - lane % self._width % WARP_SIZE, its_mask].append(first + lane)
        for (leader, its_mask), callers in parties.items():
            existing = range(min(WARP_SIZE, self._width - leader % self._width))
            named = [first + leader + lane for lane in existing if its_mask >> lane & 1]
            self._note_seen(batch, np.array(named) - first)
            told = [pool.warp_sync(named, callers, time) for pool in self._pools]
            if any(told[2:]):
                self._renew(batch, np.array(callers) - first)

    def _at_gates(self, event: AtGate) -> Iterator[tuple[int, int]]:
        """Each thread with its phase's cell. The cell below that carries what the arrivals' own fences cover."""
        for thread, *phase in zip(event.threads.tolist(), event.keys.tolist(), event.phases.tolist(), strict=True):
            yield thread, self._gates.setdefault((event.batch, *phase), -2 * len(self._gates) - 2)

    def arrived(self, event: AtGate, clock: Clock) -> None:
        """An arrival releases all that the thread knows, with no fence."""
        self._note_seen(event.batch, event.lanes.ids)
        for (thread, cell), reach in zip(self._at_gates(event), clock.reaches(event.lanes, event.time), strict=True):
            release = _Release(_position(event.time, thread), (cell, _DEVICE), (reach, {}))
            self._thread_releases[thread].append(release)
            self._block_releases[thread // self._width].append(release)
            self._channels[release.channel].learn(release.position, merged(*self._known.of(thread)))
            self._seen_at_gates[cell] = merged(self._seen_at_gates[cell], merged(*self._seen.of(thread)))
            self._release(thread, cell - 1, event.time)

    def awaited(self, event: AtGate) -> None:
        time, now = event.time, _position(event.time, 0)
        for thread, cell in self._at_gates(event):
            self._known.learn(thread, time, {(cell, _DEVICE): now} | self._channels[cell, _DEVICE].at(now))
            self._seen.learn(thread, time, self._seen_at_gates[cell])
            for fenced in self._fenced:
                if (channel := (cell - 1, _DEVICE if fenced.device_wide else thread // self._width)) in self._channels:
                    fenced.acquired.learn(thread, time, {channel: now} | self._channels[channel].at(now))
                    fenced.reach.learn(thread, time, {thread % self._width: 0})  # So that its atomics release.
        self._renew(event.batch, event.lanes.ids)

    def _renew(self, batch: Batch, lanes: slice | np.ndarray) -> None:
        """These lanes have learned of others' fences, which their next atomics release."""
        state = self._lanes[batch]
        state.may_release[lanes], state.released_cell[lanes] = True, -1

    def could_order(self, later: np.ndarray) -> np.ndarray:
        """Whether each thread has acquired anything at all."""
        return np.isin(later, list(self._known.threads)) | np.isin(later // self._width, list(self._known.blocks))

    def orders(self, earlier: int, time: int, atomic_cell: int, later: int, later_time: int) -> bool:
        """Whether a hand-off puts one access before another. `atomic_cell` is -1 unless the first is an atomic."""
        own, shared = self._known.at(later, later_time)
        block, thread = divmod(earlier, self._width)

        def has_seen(channel: Channel, position: int) -> bool:
            return own.get(channel, -1) >= position or shared.get(channel, -1) >= position

        if atomic_cell >= 0 and any(has_seen((atomic_cell, s), _position(time, earlier)) for s in (_DEVICE, block)):
            return True
        for releases in (self._thread_releases.get(earlier, []), self._block_releases.get(block, [])):
            start, stop = (bisect_left(releases, (_position(moment, 0),)) for moment in (time, later_time))
            for position, channel, reach in map(releases.__getitem__, range(start, stop)):
                if has_seen(channel, position) and any(time < reach_of(part, thread) for part in reach):
                    return True
        return False
