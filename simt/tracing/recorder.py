"""The observer that gathers the machine's instructions into steps, for the lanes of chosen blocks."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from simt.ir import instructions as ir
from simt.ir.gates import KEYS_PER_BLOCK
from simt.ir.opcodes import Op
from simt.ir.program import Space
from simt.ir.tensors import Product, as_numbers
from simt.ir.values import LaneValues, uniform
from simt.machine import cells as memory
from simt.machine import events
from simt.machine.events import Access, AtGate, BarrierPassed, Batch, Event, Exchanged, Observer, Setup
from simt.machine.lanes import Lanes
from simt.reports.findings import Finding, Site
from simt.tracing.arrays import Catalogue
from simt.tracing.flights import Flights
from simt.tracing.offers import Offers
from simt.tracing.provenance import NOTHING, Inputs, Provenance
from simt.tracing.selection import Recorded, alike, select
from simt.tracing.steps import Action, Array, Effect, Fragment, Step
from simt.tracing.unseen import UnseenWrites

MAX_VALUES = 4_000_000  # A value for each lane of each effect. This bounds the memory, whatever the number of steps.

_ACTIONS: dict[type, Action] = {ir.Load: Action.LOAD, ir.Store: Action.STORE, ir.Atomic: Action.ATOMIC}
# Other lines branch too, as in `return a or b`, but a reader would not say that a thread takes them.
_TEST = re.compile(r"\W*(else\s+)?(if|elif|while|for)\b")


class Recorder(Observer):
    watches_steps = True

    def __init__(self, blocks: Sequence[int], max_steps: int) -> None:
        self.steps: list[Step] = []
        self.effects: list[Effect] = []
        self.stopped_at: int | None = None  # The machine's time when the recording reached a limit.
        self.failure: tuple[int | None, int] | None = None  # The step, if recorded, and the lane that first failed.
        self._blocks, self._max_steps = np.array(blocks, np.int64), max_steps
        self._size = 0
        self._time = 0
        self._start_times: list[int] = []
        self._in_step: set[ir.Instruction] = set()
        self._accesses: list[Access] = []  # Of the instruction that is running.
        self._latest: tuple[Batch, Lanes, Recorded | None] | None = None

    def begin(self, setup: Setup) -> None:
        slots, program = self._blocks.size * setup.geometry.threads, setup.program
        self.catalogue, self.provenance = Catalogue(setup), Provenance(slots)
        self._kernel_span = program.span
        self._made_at = {result: each.span[:2] for each in program.instructions() for result in each.results}
        self._step_has = np.zeros(slots, np.bool_)
        self._offers, self._flights, self._cluster = Offers(slots), Flights(slots), setup.geometry.cluster_blocks
        self._factors: dict[ir.Register, np.ndarray] = {}  # What each lane brought to a product.
        self._unseen = UnseenWrites() if self._blocks.size < setup.geometry.blocks else None

    def end(self) -> None:
        self._latest = None

    # ---- which lanes, and which step

    def _recorded(self, event: Event[Any]) -> Recorded | None:
        batch, lanes = event.batch, event.lanes
        if self.stopped_at is not None:
            return None
        if not (self._latest and self._latest[0] is batch and self._latest[1] is lanes):
            self._latest = batch, lanes, select(self._blocks, batch, lanes)
        return self._latest[2]

    def _shows_as_line(self, instruction: ir.Instruction) -> bool:
        """Where paths join, and at the kernel's end, the front end adds instructions that are no line of the user's."""
        if isinstance(instruction, ir.Compute):
            return instruction.operation.op is not Op.CONVERT
        if isinstance(instruction, ir.Exit):
            return instruction.span != self._kernel_span
        return not isinstance(instruction, ir.Move | ir.Jump | ir.Unset | ir.Discard | ir.Reached)

    def _enter_step(self, who: Recorded, instruction: ir.Instruction) -> None:
        """A step lasts while its lanes, or some of them, go on along its line without coming round again."""
        span, step = instruction.span, self.steps[-1] if self.steps else None
        same_line = step is not None and (step.source, step.line) == span[:2] and instruction not in self._in_step
        if not (step and same_line and (who.lanes is step.lanes or self._step_has[who.slots].all())):
            if len(self.steps) == self._max_steps or self._size + len(self.provenance.sets) > MAX_VALUES:
                self.stopped_at = self._time
                return
            self.steps.append(Step(len(self.steps), span.source, span.line, who.lanes))
            self._size += who.lanes.size
            self._start_times.append(self._time)
            self._in_step.clear()
            self._step_has[:] = False
            self._step_has[who.slots] = True
        self._in_step.add(instruction)

    def _add(self, action: Action, name: str, at: ir.Instruction, who: Recorded, **details: Any) -> int:
        """Returns the set of inputs that stands for the new effect."""
        if isinstance(details.get("inputs"), int):
            details["inputs"] = alike(uniform(details["inputs"]), who.lanes.size)
        effect = Effect(action, name, at.span, who.lanes, **details)
        step = self.steps[-1]
        step.effects.append(effect)
        if step.taken is not None and action in (Action.ASSIGN, Action.STORE):
            took = step.taken[step.lanes.searchsorted(who.lanes)]
            step.taken = step.taken if took.all() else None  # Else the last branch was not the line's own test.
        self.effects.append(effect)
        self._size += who.lanes.size
        return self.provenance.only(len(self.effects) - 1)

    # ---- the machine's events

    def access(self, access: Access) -> None:
        self._accesses += self.catalogue.as_declared(access)
        writes = access.buffer.space is Space.GLOBAL and not isinstance(access.instruction, ir.Load)
        if writes and self._unseen and self.stopped_at is None:
            self._unseen.note(access, self._recorded(access), len(self.effects))

    def failed(self, event: Event[ir.Exit]) -> None:
        if self.failure is None:
            lane, who = int(event.threads[0]), self._recorded(event)
            self.failure = len(self.steps) - 1 if who and who.lanes[0] == lane else None, lane

    def step(self, event: events.Step) -> None:
        if self.stopped_at is not None:
            return self._accesses.clear()
        who, instruction = self._recorded(event), event.instruction
        if who and self._shows_as_line(instruction):
            self._enter_step(who, instruction)
        if who and self.stopped_at is None:
            self._follow(event, who, instruction)
        self._accesses.clear()
        self._time = event.time

    def _follow(self, event: events.Step, who: Recorded, instruction: ir.Instruction) -> None:
        provenance, slots = self.provenance, who.slots
        if type(instruction) is ir.Bind:
            self._assign(event, who, instruction)
        elif isinstance(instruction, ir.Load | ir.Store | ir.Atomic):
            self._touch(event, who, instruction)
        elif isinstance(instruction, ir.CopyGroup) and instruction.args:
            self._add(Action.RESUME, "copies", instruction, who)
        elif isinstance(instruction, ir.Terminator):
            self._stop(event, who, instruction)
        elif isinstance(instruction, ir.Move):
            moved: list[Inputs] = [provenance.read(arg, slots) for arg in instruction.args]
            for result, inputs in zip(instruction.results, moved, strict=True):
                provenance.write(result, slots, inputs)
        else:
            for result in instruction.results:
                provenance.write(result, slots, provenance.combined(instruction.args, slots))

    def _assign(self, event: events.Step, who: Recorded, bind: ir.Bind) -> None:
        register, columns = bind.args[-2:][0], [who.pick(event.values[arg]) for arg in bind.args]
        effect = self._add(
            Action.ASSIGN,
            bind.variable,
            bind,
            who,
            values=self.catalogue.pointers(columns[0], columns[1] * columns[2]) if columns[1:] else columns[0],
            undefined=who.undefined(event, register),
            inputs=self.provenance.read(register, who.slots),
            function=bind.function,
            is_copy=self._made_at.get(register) != bind.span[:2],
        )
        self.provenance.write(register, who.slots, effect)

    def _touch(self, event: events.Step, everyone: Recorded, instruction: ir.Indexed) -> None:
        action = _ACTIONS[type(instruction)]
        for result in instruction.results:  # A lane whose index is bad has no access, and gets its value from nowhere.
            self.provenance.write(result, everyone.slots, NOTHING)
        undefined = everyone.undefined(event, (instruction.operands or instruction.results)[0])
        for access, who, array, cells in self._cells(event):
            is_atomic = action is Action.ATOMIC
            effect = self._add(
                action,
                array.name,
                instruction,
                who,
                values=who.pick(memory.read(access) if is_atomic or access.values is None else access.values),
                found=who.pick(access.values) if is_atomic and access.values is not None else None,
                undefined=None if undefined is None else undefined[everyone.lanes.searchsorted(who.lanes)],
                inputs=self.provenance.combined(instruction.operands, who.slots),
                array=array,
                cells=cells,
                width=access.instruction.width,
                landed=self._flights.start(who) if instruction.asynchronous and action is Action.STORE else None,
            )
            for result in instruction.results:
                self.provenance.add(result, who.slots, effect)

    def _cells(self, event: events.Step) -> Iterator[tuple[Access, Recorded, Array, np.ndarray]]:
        """The running instruction's accesses, apart for each neighbour whose memory they use."""
        for access in self._accesses:
            if not (who := self._recorded(access)):
                continue
            away, bytes_ = np.divmod(who.pick(access.position) * access.unit, access.buffer.size)
            array, cells = self.catalogue.locate(event, access, bytes_)
            if not away.any():
                yield access, who, array, cells
                continue
            ranks = np.where(away, (who.lanes // access.lanes.width + away) % self._cluster, -1)
            for rank in np.unique(ranks).tolist():
                theirs = array if rank < 0 else self.catalogue.of_neighbour(array, rank)
                yield access, who.subset(ranks == rank), theirs, cells[ranks == rank]

    def _stop(self, event: events.Step, who: Recorded, instruction: ir.Terminator) -> None:
        if isinstance(instruction, ir.Exit) and self.steps:
            self._offers.withdraw(who)
            self._add(Action.EXIT, "exit", instruction, who)
        elif isinstance(instruction, ir.Branch) and _TEST.match((step := self.steps[-1]).text):
            if step.taken is None:
                step.taken = np.zeros(step.lanes.size, np.bool_)
            step.taken[step.lanes.searchsorted(who.lanes)] = who.pick(event.values[instruction.args[0]])
        elif isinstance(instruction, ir.Barrier):
            self._offers.inputs[who.slots] = self.provenance.combined(instruction.args, who.slots)
            self._add(Action.WAIT, "barrier", instruction, who)
        elif isinstance(instruction, ir.Await):
            if not instruction.results:  # A mere test is not shown as a wait, since it may end without the barrier.
                self._add(Action.WAIT, "barrier", instruction, who)
        elif isinstance(instruction, ir.Matrix):
            self._offers.inputs[who.slots] = self.provenance.combined(instruction.args, who.slots)
            for arg in instruction.args[1:] if isinstance(instruction.work, Product) else ():
                values = who.pick(event.values[arg])
                self._factors.setdefault(arg, np.zeros(self._step_has.size, values.dtype))[who.slots] = values
            self._add(Action.WAIT, instruction.name, instruction, who)
        elif isinstance(instruction, ir.Collective) and instruction.free:
            return
        elif isinstance(instruction, ir.Collective) and instruction.results:
            mask, offer = instruction.args[:2]
            undefined = who.undefined(event, offer)
            self._offers.make(who, event.values[mask], self.provenance.read(offer, who.slots), undefined)
            self._add(
                Action.WAIT,
                instruction.call.value,
                instruction,
                who,
                values=who.pick(event.values[offer]),
                undefined=undefined,
            )
        elif isinstance(instruction, ir.Collective):
            self._add(Action.WAIT, instruction.call.value, instruction, who)

    def barrier(self, event: BarrierPassed) -> None:
        if who := self._recorded(event):
            self._add(Action.RESUME, "barrier", event.instruction, who)
            if event.vote is not None:
                self._receive(who, event.instruction, f"syncthreads_{event.instruction.vote}", event.vote, None)

    def collective(self, event: Exchanged) -> None:
        if not (who := self._recorded(event)) or event.instruction.free:
            return
        if isinstance(event.instruction, ir.Matrix):
            self._add(Action.RESUME, event.instruction.name, event.instruction, who)
            self._multiplied(who, event.instruction, event.results)
        else:
            name = event.instruction.call.value
            self._add(Action.RESUME, name, event.instruction, who)
            if event.results:
                self._receive(who, event.instruction, name, event.results[0], event.source)

    def _multiplied(self, who: Recorded, at: ir.Matrix, results: Sequence[LaneValues]) -> None:
        inputs: Inputs = self._offers.inputs[who.slots]
        if isinstance(product := at.work, Product):
            factors, (of_a, of_b, of_d) = (self._factors[arg][who.slots] for arg in at.args[1:]), product.layouts
            a, b = (np.stack([next(factors) for _ in layout.items]) for layout in (of_a, of_b))
            fragments = (
                Fragment("A", of_a.holders, as_numbers(a, product.kinds[0])),
                Fragment("B", of_b.holders, as_numbers(b, product.kinds[1])),
                Fragment("D", of_d.holders, np.stack([*map(who.pick, results)])),
            )
            inputs = self._add(
                Action.VOTE, at.name, at, who, values=who.pick(results[0]), inputs=inputs, fragments=fragments
            )
        for result in at.results:
            self.provenance.write(result, who.slots, inputs)

    def copy_group(self, event: events.Step) -> None:
        if (who := self._recorded(event)) and event.values:
            self._flights.wait(who, who.pick(*event.values.values()), len(self.effects))
        elif who:
            self._flights.close_group(who)

    def arrived(self, event: AtGate) -> None:
        if (who := self._recorded(event)) and getattr(event.instruction, "how", None) is ir.Arrival.COPIES:
            self._flights.tie(who, self._gate_keys(event, who), event.phases[who.places])

    def awaited(self, event: AtGate) -> None:
        if who := self._recorded(event):
            self._flights.pass_gate(self._gate_keys(event, who), event.phases[who.places], len(self.effects))
            if not event.instruction.results:
                self._add(Action.RESUME, "barrier", event.instruction, who)

    @staticmethod
    def _gate_keys(event: AtGate, who: Recorded) -> np.ndarray:
        return event.keys[who.places] + event.batch.first_block * KEYS_PER_BLOCK

    def _receive(
        self, who: Recorded, at: ir.Terminator, name: str, values: LaneValues, source: LaneValues | None
    ) -> None:
        """The inputs of a shuffle are the sender's; those of a vote are the lane's own."""
        if source is None:
            action, details = Action.VOTE, {"inputs": self._offers.inputs[who.slots]}
        else:
            action, details = Action.SHUFFLE, self._offers.shuffled(who, source)
        effect = self._add(action, name, at, who, values=who.pick(values), **details)
        for result in at.results:
            self.provenance.write(result, who.slots, effect)

    # ---- afterwards

    def arrays(self) -> list[Array]:
        return self.catalogue.finished(self.effects, self._unseen, is_complete=self.stopped_at is None)

    def steps_of(self, finding: Finding, threads: int) -> tuple[int | None, ...]:
        """For each site of a finding, the step at which it happened, if that was recorded."""
        timed = next((site for site in finding.sites if site.thread and site.time is not None), None)
        return tuple(self._step_at(site, site if site.thread else timed, threads) for site in finding.sites)

    def _step_at(self, site: Site, clock: Site | None, threads: int) -> int | None:
        """The last step on the site's line that began before the time of `clock`, and that its thread ran."""
        on_line = [step for step in self.steps if (step.source, step.line) == site.span[:2]]
        if clock is None or clock.thread is None or clock.time is None:
            return on_line[0].number if on_line else None
        if self.stopped_at is not None and clock.time > self.stopped_at:
            return None
        lane = clock.thread.block * threads + clock.thread.thread
        earlier = [step for step in reversed(on_line) if self._start_times[step.number] < clock.time]
        return next((step.number for step in earlier if lane in step.lanes), None)
