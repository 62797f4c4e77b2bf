"""One launch: it sets up memory, and runs the grid's blocks in waves."""

from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any, NoReturn

import numpy as np

from simt.errors import LaunchError, StepLimitError
from simt.ir.arrays import NamedArray
from simt.ir.instructions import Register
from simt.ir.program import Allocation, Space, c_strides
from simt.ir.values import LaneValues, uniform
from simt.machine.events import Observer, Place, Progress, Setup, Stall, Trouble
from simt.machine.geometry import Geometry
from simt.machine.lanes import Lanes
from simt.machine.memory import Buffer
from simt.machine.schedules import Lagging, Schedule
from simt.machine.steps import Executable
from simt.machine.taint import Origins
from simt.machine.wave import Wave

WAVE_LANES = 65536
_POLLING_WAVE_LANES, _POLLING_WAVE_BLOCKS = 256, 4  # The least. Blocks that poll must overlap, to show their races.
_FEW_POLLS = 16  # For each lane.
_WAVE_BYTES = 32 << 20  # Of shared and local memory.
_LARGE_LAUNCH = 8192  # Threads, from which on it pays to look for patterns in their accesses.
_CHECKPOINT_STEPS = 256
_STEPS_AFTER_A_FAULT = 4096  # Enough to count the fault and to find others, without following it for long.

_NOWHERE = Buffer(np.zeros(0, np.uint8))


class _Stopped(Exception):
    pass


_numbers = lru_cache(maxsize=256)(uniform)
_whole = lru_cache(maxsize=16)(Lanes.whole)


@lru_cache(maxsize=64)
def _special_values(geometry: Geometry, names: tuple[str, ...], first_block: int, whole: Lanes) -> list[LaneValues]:
    return [geometry.special(name, whole.block + first_block, whole.thread) for name in names]


class Machine:
    """`arguments` has a scalar for each of the program's parameters, and `buffers` the memory that they number."""

    def __init__(
        self,
        executable: Executable,
        geometry: Geometry,
        arguments: Sequence[Any],
        buffers: Sequence[Buffer],
        arrays: Sequence[NamedArray],
        schedule: Schedule,
        observers: Sequence[Observer],
        step_limit: int | None = None,
    ) -> None:
        program = executable.program
        self.executable, self.geometry, self.schedule, self.observers = executable, geometry, schedule, observers
        self.buffers, self.arrays = list(buffers), list(arrays)
        self.uniform = program.constants | dict(zip(program.parameters, arguments, strict=True))
        self.access_watchers = [each for each in observers if type(each).access is not Observer.access]
        self.step_listeners = [each.step for each in observers if each.watches_steps]
        self.is_large = geometry.blocks * geometry.threads >= _LARGE_LAUNCH
        self.origins = Origins(observers)
        self.time = 0
        self.steps = 0
        self.next_checkpoint = min(_CHECKPOINT_STEPS, step_limit or _CHECKPOINT_STEPS)
        self.memory_version = 0
        self.blocks_done = 0
        self._step_limit = step_limit
        self._blocks_started = 0
        self._polling_height = self._lowest_height = max(_POLLING_WAVE_BLOCKS, _POLLING_WAVE_LANES // geometry.threads)
        self._give_up_at: int | None = None
        self._resident: deque[Wave] = deque()
        self._number_allocations()

    def run(self) -> None:
        program, analysis = self.executable.program, self.executable.analysis
        self.tell("begin", Setup(program, analysis, self.geometry, self.buffers, self.arrays, self.uniform))
        with suppress(_Stopped), np.errstate(all="ignore"):
            self._run_waves()
        for observer in self.observers:
            observer.end()

    def _run_waves(self) -> None:
        """A wave normally runs to its end. One that waits for later blocks makes room for them, as on a GPU."""
        blocks, resident = self.geometry.blocks, self._resident
        capacity = self.geometry.resident_blocks(self._bytes_per_block(Space.SHARED)) if blocks > 1 else 1
        unstarted = self._waves(capacity)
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
            self._adapt(wave)
            if not wave.alive:
                unfinished_blocks.pop(wave, None)
                self._end_wave(resident.popleft())
            elif wave.watchdog.hopeless:
                self.stop(Trouble.STATE_REPEATS, wave.places())
            else:
                unfinished_blocks[wave] = int(np.count_nonzero(wave.alive_per_block()))
                resident.rotate(-1)
            is_stuck = wave.alive and wave.watchdog.stuck
            if is_stuck and version == self.memory_version:
                idle_at[wave] = version
            if (
                is_stuck
                and len(resident) == 1
                and self._blocks_started == wave.batch.first_block + wave.whole.height < blocks
            ):
                wave.note_waiting_for(wave.whole.height)
            idle = is_stuck and (version == self.memory_version or wave.watchdog.churning)
            stuck_in_a_row = stuck_in_a_row + 1 if idle else 0

    def _waves(self, capacity: int) -> Iterator[tuple[int, int]]:
        """The first block and the height of each. No more blocks start than a GPU would hold, if they may wait."""
        analysis, blocks, threads = self.executable.analysis, self.geometry.blocks, self.geometry.threads
        if analysis.syncs_grid and blocks > capacity:
            raise LaunchError(
                f"A grid sync needs all {blocks:,} blocks to run at once, but an H100 holds at most "
                f"{capacity:,} blocks of this size. Launch fewer, and loop over the work."
            )
        if analysis.syncs_grid or blocks == 1:
            yield 0, blocks
            return
        memory = self._bytes_per_block(Space.SHARED) + self._bytes_per_block(Space.LOCAL) * threads
        cluster = self.geometry.cluster_blocks  # A wave holds whole ones. Checking it takes more memory for each lane.
        tallest = cluster * max(1, min(WAVE_LANES // threads // cluster, _WAVE_BYTES // max(1, memory)) // cluster)
        adapts = analysis.polls and not isinstance(self.schedule, Lagging)
        for first in self.schedule.order(range(0, blocks, tallest)):
            end = min(first + tallest, blocks)
            while first < end:
                height = min(end - first, self._polling_height) if adapts else end - first
                if analysis.polls:
                    waiting = sum(int(np.count_nonzero(wave.alive_per_block())) for wave in self._resident)
                    height = min(height, capacity - waiting)
                yield first, (height := height + -height % cluster)
                first += height

    def _adapt(self, wave: Wave) -> None:
        """Each hand-over of a contended cell costs a lap of every lane that wants it, so then fewer should run."""
        if wave.alive or wave.lane_polls < _FEW_POLLS * wave.whole.count:
            self._polling_height = max(self._polling_height, 4 * wave.whole.height)
        elif wave.lane_polls > 4 * _FEW_POLLS * wave.whole.count:
            self._polling_height = max(self._lowest_height, wave.whole.height // 2)

    def _number_allocations(self) -> None:
        """Constant arrays follow the arguments in the list of buffers. Each wave adds its shared and local ones."""
        self._per_wave: list[Allocation] = []
        dynamic = None
        for allocation in sorted(self.executable.program.allocations, key=lambda each: each.contents is None):
            number = len(self.buffers) + len(self._per_wave)
            if allocation.contents is not None:
                self.buffers.append(Buffer.holding(allocation.contents, allocation.space))
            elif allocation.size is None and dynamic is not None:
                number = dynamic  # All dynamic shared arrays are the same bytes.
            else:
                dynamic = number if allocation.size is None else dynamic
                self._per_wave.append(allocation)
            self.uniform[allocation.register] = _numbers(number)
            dtype = allocation.dtype
            shape = (self.geometry.shared_bytes // dtype.itemsize,) if allocation.size is None else allocation.shape
            strides = c_strides(shape, dtype.itemsize) if allocation.contents is None else allocation.contents.strides
            self.arrays.append(NamedArray(allocation.name, allocation.space, number, 0, shape, strides, dtype))

    def _row_bytes(self, allocation: Allocation) -> int:
        """Padded, so that every row starts where any of the kernel's accesses can."""
        multiple = 16 if allocation.size is None else self.executable.analysis.alignment
        return -(-self._extent(allocation) // multiple) * multiple

    def _extent(self, allocation: Allocation) -> int:
        return self.geometry.shared_bytes if allocation.size is None else allocation.size

    def _bytes_per_block(self, space: Space) -> int:
        return sum(self._row_bytes(allocation) for allocation in self._per_wave if allocation.space is space)

    def _start_wave(self, first_block: int, height: int) -> Wave:
        whole, buffers = _whole(height, self.geometry.threads), list(self.buffers)
        for allocation in self._per_wave:
            rows = height if allocation.space is Space.SHARED else whole.count
            buffers.append(Buffer.allocate(self._row_bytes(allocation), allocation.space, rows))
            buffers[-1].extent = self._extent(allocation)
        wave = Wave(self, first_block, whole, [*buffers, _NOWHERE])
        self._blocks_started += height
        self.tell("begin_batch", wave.batch)
        return wave

    def _end_wave(self, wave: Wave) -> None:
        self.blocks_done += wave.whole.height
        self.tell("end_batch", wave.batch)
        wave.release_memory()
        if self.blocks_done < self.geometry.blocks:
            self.tell("progress", Progress(self.blocks_done, self.steps))

    def coordinates(self, first_block: int, whole: Lanes) -> dict[Register, LaneValues]:
        specials = self.executable.program.specials
        values = _special_values(self.geometry, tuple(specials), first_block, whole)
        return dict(zip(specials.values(), values, strict=True))

    def tell(self, method: str, event: object) -> None:
        """Calls this method of Observer on all the observers."""
        for observer in self.observers:
            getattr(observer, method)(event)

    def checkpoint(self) -> None:
        if self._give_up_at is not None and self.steps >= self._give_up_at:
            raise _Stopped
        self.next_checkpoint = self.steps + _CHECKPOINT_STEPS
        if self._step_limit is not None:
            if self.steps > self._step_limit:
                if self._give_up_at is not None:
                    raise _Stopped
                message = f"The kernel was still running after {self._step_limit:,} steps."
                raise StepLimitError(message, self.places()[0].instruction.span)
            self.next_checkpoint = min(self.next_checkpoint, self._step_limit + 1)
        self.tell("progress", Progress(self.blocks_done, self.steps))

    def fault(self, method: str, event: object) -> None:
        """After a bad index or an undefined value the launch goes on, but not for long unless that is overlooked."""
        self.tell(method, event)
        if self._give_up_at is None and not any(each.overlooks() for each in self.observers):
            self._give_up_at = self.steps + _STEPS_AFTER_A_FAULT

    def balk(self, trouble: Trouble, places: Sequence[Place]) -> None:
        """Stops at what a GPU may get past, unless that is overlooked."""
        self.tell("stall", Stall(trouble, places, self._blocks_started, can_go_on=True))
        if not any(each.overlooks() for each in self.observers):
            raise _Stopped

    def stop(self, trouble: Trouble, places: Sequence[Place]) -> NoReturn:
        if self._give_up_at is None or trouble is not Trouble.STATE_REPEATS:  # A hang may only follow from the fault.
            self.tell("stall", Stall(trouble, places, self._blocks_started))
        raise _Stopped

    def places(self) -> list[Place]:
        """Where the lanes of all unfinished waves stand."""
        return [place for wave in self._resident for place in wave.places()]
