"""Order between threads that hand data over through fences and atomics: locks, flags, the last block done.

A thread releases what it has done by a fence and then an atomic. Another acquires it by a later atomic on the same
cell, whose result it uses, and then a fence. The atomics on one cell form a channel with a single order, so what a
thread knows is just how far it has got in each channel. This runs only for kernels that have a fence.
"""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from simt.checks.ordering import Clock
from simt.ir.instructions import Atomic, Fence
from simt.ir.operation import LaneValues
from simt.ir.program import Program, Space
from simt.limits import WARP_SIZE
from simt.machine.access import Access
from simt.machine.lanes import Lanes
from simt.machine.wave import Wave

_DEVICE = -1
ChannelKey = tuple[int, int]  # The cell, and the block to which a threadfence_block limits it, or _DEVICE.
Knowledge = dict[ChannelKey, int]  # The last position seen in each channel. Never changed once made.


def cell_key(number: int, space: Space, block: LaneValues, byte: LaneValues) -> LaneValues:
    return (number << 52) + byte + (block << 20 if space is Space.SHARED else 0)


def _position(time: int, thread: int) -> int:
    return time << 32 | thread


def _merged(known: Knowledge, more: Knowledge) -> Knowledge:
    news = {channel: position for channel, position in more.items() if position > known.get(channel, -1)}
    return known | news if news else known


@dataclass
class _History:
    """Knowledge that grows, by the time or position at which it grew."""

    moments: list[int] = field(default_factory=lambda: [-1])
    knowledge: list[Knowledge] = field(default_factory=lambda: [{}])

    def at(self, moment: int) -> Knowledge:
        return self.knowledge[bisect_right(self.moments, moment) - 1]

    def learn(self, moment: int, more: Knowledge) -> None:
        if (merged := _merged(self.knowledge[-1], more)) is not self.knowledge[-1]:
            self.moments.append(moment)
            self.knowledge.append(merged)


class _Release(NamedTuple):
    position: int
    channel: ChannelKey
    thread: int
    fence_time: int
    clock: Clock


class _LaneState:
    def __init__(self, count: int) -> None:
        self.fenced, self.device_fenced, self.seen_time = np.zeros((3, count), np.int64)
        self.seen_cell, self.released_cell = np.full((2, count), -1)


class Handoffs:
    def __init__(self, program: Program, width: int) -> None:
        self._width = width
        self._block_scoped = any(isinstance(each, Fence) and not each.device_wide for each in program.instructions())
        self._lanes: dict[Wave, _LaneState] = {}
        self._fence_clocks: dict[int, Clock] = {}
        self._channels: dict[ChannelKey, _History] = {}
        self._seen_earlier: dict[int, dict[int, int]] = defaultdict(dict)  # For a thread, the time of each cell.
        self._threads: dict[int, _History] = {}
        self._blocks: dict[int, _History] = {}
        self._informed: dict[int, set[int]] = defaultdict(set)  # Threads that know more than their block does.
        self._thread_releases: dict[int, list[_Release]] = defaultdict(list)
        self._block_releases: dict[int, list[_Release]] = defaultdict(list)

    def begin_wave(self, wave: Wave) -> None:
        self._lanes[wave] = _LaneState(wave.whole.count)

    def end_wave(self, wave: Wave) -> None:
        del self._lanes[wave]

    def atomic(self, access: Access) -> None:
        wave, lanes, instruction = access.wave, access.lanes, access.instruction
        assert isinstance(instruction, Atomic)
        state, ids, first = self._lanes[wave], lanes.ids, wave.first_block * self._width
        byte = access.position * instruction.unit
        cells = lanes.flat(cell_key(access.number, access.buffer.space, wave.first_block + lanes.block, byte))
        releasing = (state.fenced[ids] > 0) & (state.released_cell[ids] != cells)
        for lane, cell in zip(ids[releasing].tolist(), cells[releasing].tolist(), strict=True):
            thread = first + lane
            if state.device_fenced[lane]:
                self._release(thread, int(state.device_fenced[lane]), (cell, _DEVICE), access.time)
            if self._block_scoped:
                self._release(thread, int(state.fenced[lane]), (cell, thread // self._width), access.time)
            state.released_cell[lane] = cell
        if instruction.observes:
            if self._channels:
                unacquired = (state.seen_cell[ids] != cells) & (state.seen_time[ids] > state.device_fenced[ids])
                for lane in ids[unacquired].tolist():
                    self._seen_earlier[first + lane][int(state.seen_cell[lane])] = int(state.seen_time[lane])
            state.seen_cell[ids], state.seen_time[ids] = cells, access.time

    def _release(self, thread: int, fence_time: int, channel: ChannelKey, time: int) -> None:
        release = _Release(_position(time, thread), channel, thread, fence_time, self._fence_clocks[fence_time])
        self._thread_releases[thread].append(release)
        self._block_releases[thread // self._width].append(release)
        known = {key: position for key, position in self._known(thread, fence_time).items() if key != channel}
        self._channels.setdefault(channel, _History()).learn(release.position, known)

    def fence(self, wave: Wave, lanes: Lanes, device_wide: bool, clock: Clock) -> None:
        state, ids, time = self._lanes[wave], lanes.ids, wave.machine.time
        self._fence_clocks[time] = clock
        for lane in ids[state.seen_time[ids] > state.device_fenced[ids]].tolist():
            thread = wave.first_block * self._width + lane
            seen = self._seen_earlier.pop(thread, {}) if device_wide else dict(self._seen_earlier.get(thread, {}))
            seen[int(state.seen_cell[lane])] = int(state.seen_time[lane])
            scopes = [_DEVICE] * device_wide + [thread // self._width] * self._block_scoped
            acquired: Knowledge = {}
            for cell, seen_time in seen.items():
                position = _position(seen_time, thread)
                for scope in scopes:
                    if channel := self._channels.get((cell, scope)):
                        acquired = _merged(acquired, channel.at(position))
                    acquired = _merged(acquired, {(cell, scope): position})
            self._inform(thread, time, acquired)
        state.fenced[ids], state.released_cell[ids] = time, -1
        if device_wide:
            state.device_fenced[ids] = time

    def barrier(self, wave: Wave, lanes: Lanes) -> None:
        if self._informed:
            for block in (wave.first_block + lanes.per_block().nonzero()[0]).tolist():
                for thread in self._informed.pop(block, ()):
                    known = self._threads[thread].knowledge[-1]
                    self._blocks.setdefault(block, _History()).learn(wave.machine.time, known)

    def warp_sync(self, wave: Wave, lanes: Lanes, mask: LaneValues) -> None:
        if not self._informed:
            return
        parties = defaultdict(list)
        threads = (wave.first_block * self._width + lanes.ids).tolist()
        for thread, its_mask in zip(threads, lanes.flat(mask).tolist(), strict=True):
            parties[thread - thread % self._width % WARP_SIZE, its_mask].append(thread)
        for (leader, its_mask), members in parties.items():
            known: Knowledge = {}
            for thread in self._informed.get(leader // self._width, ()):
                if 0 <= thread - leader < WARP_SIZE and its_mask >> (thread - leader) & 1:
                    known = _merged(known, self._threads[thread].knowledge[-1])
            for thread in members if known else ():
                self._inform(thread, wave.machine.time, known)

    def _inform(self, thread: int, time: int, knowledge: Knowledge) -> None:
        self._threads.setdefault(thread, _History()).learn(time, knowledge)
        self._informed[thread // self._width].add(thread)

    def _known(self, thread: int, time: int) -> Knowledge:
        own, shared = self._threads.get(thread), self._blocks.get(thread // self._width)
        if own and shared:
            return _merged(own.at(time), shared.at(time))
        return own.at(time) if own else shared.at(time) if shared else {}

    def could_order(self, later: np.ndarray) -> np.ndarray:
        """Whether each thread has acquired anything at all."""
        return np.isin(later, list(self._threads)) | np.isin(later // self._width, list(self._blocks))

    def orders(self, earlier: int, time: int, atomic_cell: int, later: int, later_time: int) -> bool:
        """Whether a hand-off puts one access before another. `atomic_cell` is -1 unless the first is an atomic."""
        known, block = self._known(later, later_time), earlier // self._width
        if max(known.get((atomic_cell, scope), -1) for scope in (_DEVICE, block)) >= _position(time, earlier):
            return True
        for releases in (self._thread_releases.get(earlier, []), self._block_releases.get(block, [])):
            for index in range(bisect_left(releases, (_position(time, 0),)), len(releases)):
                release = releases[index]
                if known.get(release.channel, -1) >= release.position and self._covers(release, earlier, time):
                    return True
        return False

    def _covers(self, release: _Release, thread: int, time: int) -> bool:
        if release.thread == thread:
            return time < release.fence_time
        return bool(release.clock.knows(release.thread, thread, time)[0])
