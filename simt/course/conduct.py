"""What the grader measures of a launch besides its costs. It goes by the IR and the run, so it suits any language."""

from collections import Counter, defaultdict
from dataclasses import dataclass

import numpy as np

from simt.checks.costs import CostCounter, Costs
from simt.ir import instructions as ir
from simt.ir.dataflow import inputs_by_register, reaching
from simt.ir.loops import Loop
from simt.ir.program import Program, Space
from simt.machine.events import Access, BarrierPassed, Batch, Setup, Step
from simt.source import Span


@dataclass
class Conduct(Costs):
    shared_bytes: int = 0  # Declared, for a block.
    local_bytes: int = 0  # Declared, for a thread.
    grid_syncs: int = 0
    waiting_loops: int = 0  # Loops that end on what an atomic finds.
    patient_loops: int = 0  # Those of them that go on for as long as it takes.
    atomic_cells: int = 0  # Different cells of global memory that atomics touch.
    busiest_atomic_cells: int = 0  # The most of those that one thread touches.
    bypassed_barrier: Span | None = None  # One that threads went round. Returning before it is another thing.


class ConductCounter(CostCounter):
    costs: Conduct

    def __init__(self) -> None:
        super().__init__()
        self.costs = Conduct()
        self._places: dict[ir.Instruction, int] = {}  # In the order of the source.
        self._latest_exit: dict[Batch, np.ndarray] = {}  # For each block, the place of its threads' furthest exit.
        self._threads_by_cell: dict[tuple[int, int], set[int]] = defaultdict(set)

    def begin(self, setup: Setup) -> None:
        super().begin(setup)
        program, loops = setup.program, setup.analysis.loops
        self._places = {instruction: place for place, instruction in enumerate(program.instructions())}
        self.costs.shared_bytes = _declared(program, Space.SHARED)
        self.costs.local_bytes = _declared(program, Space.LOCAL)
        waiting = [loop for loop in loops.values() if loop.polls]
        self.costs.waiting_loops = len(waiting)
        self.costs.patient_loops = sum(not _counts_laps(program, loop) for loop in waiting)

    def begin_batch(self, batch: Batch) -> None:
        super().begin_batch(batch)
        self._latest_exit[batch] = np.zeros(batch.lanes.height, np.int64)

    def end(self) -> None:
        super().end()
        cells_by_thread = Counter(thread for threads in self._threads_by_cell.values() for thread in threads)
        self.costs.atomic_cells = len(self._threads_by_cell)
        self.costs.busiest_atomic_cells = max(cells_by_thread.values(), default=0)

    def step(self, step: Step) -> None:
        super().step(step)
        if isinstance(step.instruction, ir.Exit):
            latest, leaving = self._latest_exit[step.batch], step.lanes.per_block() > 0
            latest[leaving] = np.maximum(latest[leaving], self._places[step.instruction])

    def access(self, access: Access) -> None:
        super().access(access)
        instruction, lanes, space = access.instruction, access.lanes, access.buffer.space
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
        if (self._latest_exit[event.batch][event.lanes.per_block() > 0] > self._places[instruction]).any():
            self.costs.bypassed_barrier = self.costs.bypassed_barrier or instruction.span


def _declared(program: Program, space: Space) -> int:
    return sum(allocation.size or 0 for allocation in program.allocations if allocation.space is space)


def _counts_laps(program: Program, loop: Loop) -> bool:
    """Whether a number that each lap works out from its own last value has a say in when the loop ends.

    No case can show that, since an answer may allow more tries than a case has threads.
    """
    inside = [instruction for block in program.code[loop.first : loop.last + 1] for instruction in block]
    inputs = inputs_by_register(each for each in inside if not isinstance(each, ir.Load | ir.Atomic))
    deciding = reaching(inputs, loop.state)
    return loop.counted or any(
        result in deciding and result in reaching(inputs, each.args) and program.types[result].kind != "b"
        for each in inside
        if isinstance(each, ir.Compute) and len(each.args) > 1
        for result in each.results
    )
