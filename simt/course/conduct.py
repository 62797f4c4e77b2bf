"""What the grader measures of a launch besides its costs. It goes by the IR and the run, so it suits any language."""

from collections import Counter, defaultdict
from dataclasses import dataclass

import numpy as np

from simt.checks.costs import CostCounter, Costs
from simt.course.retries import giving_up
from simt.ir import instructions as ir
from simt.ir.program import Space
from simt.ir.warps import Warps
from simt.limits import WARP_SIZE
from simt.machine.events import Access, BarrierPassed, Batch, Event, Exchanged, Setup, Step, WarpSynced
from simt.source import Span


@dataclass
class Conduct(Costs):
    shared_bytes: int = 0  # Declared, for a block.
    local_bytes: int = 0  # Declared, for a thread.
    grid_syncs: int = 0
    waiting_loops: int = 0  # Loops that end on what an atomic finds.
    impatient_loops: int = 0  # Those of them that give up after some number of tries.
    narrow_shared_stores: int = 0  # Of 16 bits.
    short_handed_calls: int = 0  # Shuffles, votes and syncwarps whose mask names a lane that has exited.
    atomic_cells: int = 0  # Different cells of global memory that atomics touch.
    busiest_atomic_cells: int = 0  # The most of those that one thread touches.
    bypassed_barrier: Span | None = None  # One that threads went round. Returning before it is another thing.


class ConductCounter(CostCounter):
    costs: Conduct

    def __init__(self) -> None:
        super().__init__()
        self.costs = Conduct()
        self._places: dict[ir.Instruction, int] = {}  # In the order of the source.
        self._exits: dict[Batch, np.ndarray] = {}  # For each thread, the place where it exited, or -1.
        self._masks: dict[Batch, np.ndarray] = {}  # For each thread, its mask when it last came with part of its warp.
        self._buffers: dict[ir.Instruction, tuple[int, Space]] = {}
        self._setup: Setup | None = None
        self._threads_by_cell: dict[tuple[int, int], set[int]] = defaultdict(set)

    def begin(self, setup: Setup) -> None:
        super().begin(setup)
        self._setup, program = setup, setup.program
        self._places = {instruction: place for place, instruction in enumerate(program.instructions())}
        self.costs.shared_bytes = program.declared_bytes(Space.SHARED)
        self.costs.local_bytes = program.declared_bytes(Space.LOCAL)

    def begin_batch(self, batch: Batch) -> None:
        super().begin_batch(batch)
        self._exits[batch] = np.full(batch.lanes.count, -1)
        self._masks[batch] = np.zeros(batch.lanes.count, np.int64)

    def end(self) -> None:
        super().end()
        cells_by_thread = Counter(thread for threads in self._threads_by_cell.values() for thread in threads)
        self.costs.atomic_cells = len(self._threads_by_cell)
        self.costs.busiest_atomic_cells = max(cells_by_thread.values(), default=0)
        if self._setup:
            waiting = [loop for loop in self._setup.analysis.loops.values() if loop.polls]
            self.costs.waiting_loops = len(waiting)
            self.costs.impatient_loops = len(giving_up(self._setup.program, waiting, self._buffers))

    def step(self, step: Step) -> None:
        super().step(step)
        instruction, lanes = step.instruction, step.lanes
        if isinstance(instruction, ir.Exit):
            self._exits[step.batch][lanes.ids] = self._places[instruction]
        elif isinstance(instruction, ir.Collective) and not Warps.of(lanes).complete:
            self._masks[step.batch][lanes.ids] = lanes.flat(step.values[instruction.args[0]])

    def access(self, access: Access) -> None:
        super().access(access)
        instruction, lanes, space = access.instruction, access.lanes, access.buffer.space
        self._buffers[instruction] = access.number, space
        if space is Space.SHARED and isinstance(instruction, ir.Store) and instruction.dtype.itemsize == 2:
            self.costs.narrow_shared_stores += lanes.count
        if not isinstance(instruction, ir.Atomic):
            return
        # Or an atomic would be a way round every limit on loads and stores.
        for kind in ("stores", "loads") if instruction.observes else ("stores",):
            self._count_lanes(f"{space}_{kind}", access)
        if space is Space.GLOBAL:
            for thread, position in zip(access.threads.tolist(), lanes.each(access.position), strict=True):
                self._threads_by_cell[access.number, position * access.unit].add(thread)

    def barrier(self, event: BarrierPassed) -> None:
        super().barrier(event)
        instruction = event.instruction
        self.costs.grid_syncs += instruction.whole_grid
        exits = self._exits[event.batch].reshape(-1, event.lanes.width)
        if (exits[event.lanes.per_block() > 0] > self._places[instruction]).any():
            self.costs.bypassed_barrier = self.costs.bypassed_barrier or instruction.span

    def collective(self, event: Exchanged) -> None:
        super().collective(event)
        self._look_for_absent_lanes(event)

    def warp_sync(self, event: WarpSynced) -> None:
        self._look_for_absent_lanes(event)

    def _look_for_absent_lanes(self, event: Event[ir.Collective]) -> None:
        lanes, warps = event.lanes, Warps.of(event.lanes)
        if warps.complete:
            return
        absent = self._masks[event.batch][lanes.ids] & lanes.flat(warps.existing & ~warps.present)
        caller, lane = np.nonzero(absent[:, None] >> np.arange(WARP_SIZE) & 1)
        exits = self._exits[event.batch][(lanes.ids - lanes.flat(warps.lane))[caller] + lane]
        self.costs.short_handed_calls += bool((exits >= 0).any())
