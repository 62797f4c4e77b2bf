"""One launch: it sets up memory, and runs the grid's blocks in waves."""

from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from math import inf
from typing import NoReturn

import numpy as np

from simt.errors import LaunchError, StepLimitError
from simt.ir.program import Space
from simt.machine.events import Observer, Place, Progress, Setup, Stall, Trouble
from simt.machine.lanes import Lanes
from simt.machine.memory import NOWHERE, Buffer
from simt.machine.plan import Plan
from simt.machine.schedules import Lagging, Schedule
from simt.machine.taint import Origins
from simt.machine.wave import Wave

WAVE_LANES = 131072
_WAVE_BYTES = 32 << 20  # Of shared and local memory.
_POLLING_WAVE_LANES, _POLLING_WAVE_BLOCKS = 256, 4  # The least. Blocks that poll must overlap, to show their races.
_FEW_POLLS = 16  # For each lane.
_CHECKPOINT_STEPS = 256
_STEPS_AFTER_A_FAULT = 4096  # Enough to count the fault and to find others, without following it for long.


class _Stopped(Exception):
    pass


_UNTIL_STOPPED = suppress(_Stopped)
_whole = lru_cache(maxsize=16)(Lanes.whole)


class Machine:
    def __init__(
        self, plan: Plan, setup: Setup, schedule: Schedule, observers: Sequence[Observer], step_limit: int | None
    ) -> None:
        self.plan, self._setup, self.schedule, self.observers = plan, setup, schedule, observers
        self.uniform = setup.uniform
        self.access_watchers: list[Observer] = []
        self.step_listeners = []
        for each in observers:
            if type(each).access is not Observer.access:
                self.access_watchers.append(each)
            if each.watches_steps:
                self.step_listeners.append(each.step)
        self.origins = Origins(observers)
        self.time = self.steps = self.memory_version = self.blocks_done = self._blocks_started = 0
        self.next_checkpoint = min(_CHECKPOINT_STEPS, step_limit or _CHECKPOINT_STEPS)
        self._step_limit = step_limit
        self._polling_height = self._lowest_height = 0  # Of waves whose height follows how much they poll.
        self._fewest_polls = inf
        self.give_up_at: int | None = None
        self._resident: deque[Wave] = deque()

    def run(self) -> None:
        for observer in self.observers:
            observer.begin(self._setup)
        with _UNTIL_STOPPED:
            self._run_waves()
        for observer in self.observers:
            observer.end()

    @np.errstate(all="ignore")
    def _run_waves(self) -> None:
        """A wave normally runs to its end. One that waits for later blocks makes room for them, as on a GPU."""
        blocks, capacity = self.plan.geometry.blocks, self.plan.capacity
        resident, unstarted = self._resident, self._waves()
        unfinished_blocks: dict[Wave, int] = {}  # Of the waves that were set aside.
        idle_at: dict[Wave, int] = {}  # The version of memory under which each could do nothing.
        stuck_in_a_row = 0
        while self.blocks_done < blocks:
            fresh = next(unstarted, None) if sum(unfinished_blocks.values()) < capacity else None
            if fresh is not None:
                resident.appendleft(self._start_wave(*fresh))
                stuck_in_a_row = 0
            elif stuck_in_a_row >= len(resident):
                self.stop(Trouble.STATE_REPEATS, self.places())
            wave, version = resident[0], self.memory_version
            if idle_at.get(wave) != version:
                # A wave that starts while others wait will probably wait too, and a GPU holds a thousand of them.
                if wave.watchdog.stuck or (fresh is not None and unfinished_blocks):
                    wave.watchdog.watch()
                wave.run()
            if self._polling_height:
                self._adapt(wave)
            if not wave.alive:
                unfinished_blocks.pop(wave, None)
                self._end_wave(resident.popleft())
                stuck_in_a_row = 0
                continue
            if wave.watchdog.hopeless:
                self.stop(Trouble.STATE_REPEATS, wave.places())
            unfinished_blocks[wave] = int(np.count_nonzero(wave.alive_per_block()))
            resident.rotate(-1)
            is_stuck, end = wave.watchdog.stuck, wave.batch.first_block + wave.whole.height
            if is_stuck and version == self.memory_version:
                idle_at[wave] = version
            if is_stuck and len(resident) == 1 and self._blocks_started == end < blocks:
                wave.note_waiting_for(wave.whole.height)
            idle = is_stuck and (version == self.memory_version or wave.watchdog.churning)
            stuck_in_a_row = stuck_in_a_row + 1 if idle else 0

    def _waves(self) -> Iterator[tuple[int, int]]:
        """The first block and the height of each."""
        analysis, geometry, capacity = self.plan.analysis, self.plan.geometry, self.plan.capacity
        blocks, cluster = geometry.blocks, geometry.cluster_blocks
        if analysis.syncs_grid and blocks > capacity:
            raise LaunchError(
                f"A grid sync needs all {blocks:,} blocks to run at once, but an H100 holds at most "
                f"{capacity:,} blocks of this size. Launch fewer, and loop over the work."
            )
        if analysis.syncs_grid or blocks == 1:
            return iter([(0, blocks)])
        # A wave holds whole clusters. Checking it takes more memory for each lane, and a strided loop more cache.
        lanes = WAVE_LANES // (1 + self.plan.strides)
        fitting = min(lanes // geometry.threads // cluster, _WAVE_BYTES // (self.plan.bytes_per_block or 1))
        tallest = cluster * (fitting // cluster or 1)
        return iter([(0, blocks)]) if blocks <= tallest and not analysis.polls else self._several_waves(tallest)

    def _several_waves(self, tallest: int) -> Iterator[tuple[int, int]]:
        """No more blocks start than a GPU would hold, if they may wait."""
        analysis, geometry, capacity = self.plan.analysis, self.plan.geometry, self.plan.capacity
        blocks, cluster = geometry.blocks, geometry.cluster_blocks
        if analysis.polls and not isinstance(self.schedule, Lagging):
            self._polling_height = self._lowest_height = max(
                _POLLING_WAVE_BLOCKS, _POLLING_WAVE_LANES // geometry.threads
            )
        for first in self.schedule.order(range(0, blocks, tallest)):
            end = min(first + tallest, blocks)
            while first < end:
                height = min(end - first, self._polling_height or tallest)
                if analysis.polls:
                    waiting = sum(int(np.count_nonzero(wave.alive_per_block())) for wave in self._resident)
                    height = min(height, capacity - waiting)
                    if self._polling_height and analysis.waits and not waiting and 0 < first < blocks - 1:
                        height -= first + height == blocks  # If all end without the last block, none needs it.
                yield first, (height := height + -height % cluster)
                first += height

    def _adapt(self, wave: Wave) -> None:
        """Each hand-over of a contended cell costs a lap of every lane that wants it, so then fewer should run."""
        polls, height = wave.lane_polls / wave.whole.count, wave.whole.height
        self._fewest_polls = min(self._fewest_polls, max(polls, 1))
        if wave.alive or polls < min(_FEW_POLLS, 1.5 * self._fewest_polls):
            self._polling_height = max(self._polling_height, height * (4 if wave.alive or polls < 2 else 2))
        elif polls > min(4 * _FEW_POLLS, 2 * self._fewest_polls):
            self._polling_height = max(self._lowest_height, height // 2)

    def _start_wave(self, first_block: int, height: int) -> Wave:
        whole, buffers = _whole(height, self.plan.geometry.threads), [*self._setup.buffers]
        for space, extent, size in self.plan.rows:
            buffers.append(Buffer.allocate(size, space, height if space is Space.SHARED else whole.count))
            buffers[-1].extent = extent
        wave = Wave(self, first_block, whole, [*buffers, NOWHERE])
        self._blocks_started += height
        for observer in self.observers:
            observer.begin_batch(wave.batch)
        return wave

    def _end_wave(self, wave: Wave) -> None:
        self.blocks_done += wave.whole.height
        for observer in self.observers:
            observer.end_batch(wave.batch)
        wave.release_memory()
        if self.blocks_done < self.plan.geometry.blocks:
            self.tell("progress", Progress(self.blocks_done, self.steps))

    def tell(self, method: str, event: object) -> None:
        """Calls this method of Observer on all the observers."""
        for observer in self.observers:
            getattr(observer, method)(event)

    def checkpoint(self) -> None:
        if self.give_up_at is not None and self.steps >= self.give_up_at:
            raise _Stopped
        self.next_checkpoint = self.steps + _CHECKPOINT_STEPS
        if self._step_limit is not None:
            if self.steps > self._step_limit:
                if self.give_up_at is not None:
                    raise _Stopped
                message = f"The kernel was still running after {self._step_limit:,} steps."
                raise StepLimitError(message, self.places()[0].instruction.span)
            self.next_checkpoint = min(self.next_checkpoint, self._step_limit + 1)
        self.tell("progress", Progress(self.blocks_done, self.steps))

    def fault(self, method: str, event: object) -> None:
        """After a bad index or an undefined value the launch goes on, but not for long unless that is overlooked."""
        self.tell(method, event)
        if self.give_up_at is None and not any(each.overlooks() for each in self.observers):
            self.give_up_at = self.steps + _STEPS_AFTER_A_FAULT
            self.next_checkpoint = self.steps + _CHECKPOINT_STEPS  # So where it stops depends on nothing before.

    def balk(self, trouble: Trouble, places: Sequence[Place]) -> None:
        """Stops at what a GPU may get past, unless that is overlooked."""
        self.tell("stall", Stall(trouble, places, self._blocks_started, can_go_on=True))
        if not any(each.overlooks() for each in self.observers):
            raise _Stopped

    def stop(self, trouble: Trouble, places: Sequence[Place]) -> NoReturn:
        if self.give_up_at is None or trouble is not Trouble.STATE_REPEATS:  # A hang may only follow from the fault.
            self.tell("stall", Stall(trouble, places, self._blocks_started))
        raise _Stopped

    def places(self) -> list[Place]:
        """Where the lanes of all unfinished waves stand."""
        return [place for wave in self._resident for place in wave.places()]
