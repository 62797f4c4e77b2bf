"""Decodes each instruction, once, into a function that runs it for a group of lanes."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import singledispatch
from typing import Any

import numpy as np

from simt.ir import instructions as ir
from simt.ir import straight
from simt.ir.analysis import Analysis
from simt.ir.arithmetic.lanewise import choose
from simt.ir.loops import Loop
from simt.ir.program import Program, Space
from simt.ir.values import uniform
from simt.ir.warps import Warps
from simt.machine import events, taint
from simt.machine.addressing import Addressing
from simt.machine.events import Event, Origin, Place, Trouble, Use
from simt.machine.registers import Group
from simt.machine.transfers import memory_step

Step = Callable[[Group], None]
Steps = list[tuple[Step, ir.Instruction]]

PROPAGATING = (ir.Compute, ir.Move, ir.Select, ir.AddressOf, ir.Resolve)  # They pass undefined values on.
_LONGEST_STRING = 1 << 16
_WARM = 1 << 14  # After 16 runs for few lanes, or 4 for a full wave, compiling a basic block pays.


@dataclass(slots=True)
class Decoded:
    """A basic block, ready to run. The `live` sets leave out registers that no instruction writes."""

    steps: Steps
    end: ir.Terminator
    live: frozenset[ir.Register]
    live_waiting: frozenset[ir.Register]  # In lanes that wait at its end.
    live_after: set[ir.Register]
    loop: Loop | None  # The one that starts here.
    known: Analysis
    # The same steps in fewer calls. Each stretch has the registers that must be defined for that, and its own steps.
    stretches: list[tuple[Step, set[ir.Register], Steps]] | None = None
    warmth: int = 0
    ahead: Any = None  # At the top of a loop: False if it has no `Ahead`, and None until that is known.

    def run(self, group: Group) -> None:
        """All but its end."""
        tainted = group.wave.tainted
        if group.wave.is_watched or (self.stretches is None and not self._warm_up(group.lanes.count)):
            return _run_each(group, self.steps)
        for run, registers, steps in self.stretches:  # type: ignore[union-attr]
            if tainted and not tainted.isdisjoint(registers):
                _run_each(group, steps)
            else:
                run(group)

    def _warm_up(self, lanes: int) -> bool:
        """Compiles the stretches once the basic block has run often enough, and returns whether it has."""
        self.warmth += 1024 + lanes // 16
        if self.warmth < _WARM:
            return False
        steps = {instruction: step for step, instruction in self.steps}
        needed, stretches = self.live_after.union(self.end.args), []
        for code, run in straight.stretches(list(steps), self.known.program.constants, self.known.steady, needed):
            used = {each for instruction in code for each in (*instruction.args, *instruction.results)}
            own = [(steps[instruction], instruction) for instruction in code]
            stretches.append((run or own[0][0], used if isinstance(code[0], PROPAGATING) else set(), own))
        self.stretches = stretches  # Only now, or an interrupt would leave later launches half of them.
        return True


def _run_each(group: Group, steps: Steps) -> None:
    wave, tainted = group.wave, group.wave.tainted
    for step, instruction in steps:
        if tainted and isinstance(instruction, PROPAGATING):
            taint.propagate(group, instruction)
        step(group)
        if wave.is_watched:
            wave.show(group, instruction, instruction.args + instruction.results)


class Executable:
    """A program with everything that can be worked out before a launch."""

    def __init__(self, program: Program) -> None:
        self.program = program
        self.analysis = analysis = Analysis(program)
        written = {result for instruction in program.instructions() for result in instruction.results}
        live = [registers & written for registers in analysis.live]
        self.code = []
        for number, block in enumerate(program.code):
            end = block.end
            waiting = live[end.targets[0]].union(written.intersection(end.args)) if end.targets else frozenset()
            steps = [(decode(instruction, analysis), instruction) for instruction in block.body]
            after = set[int]().union(*(live[target] for target in end.targets))
            loop = analysis.loops.get(number)
            self.code.append(Decoded(steps, end, live[number], waiting, after, loop, analysis))


@singledispatch
def decode(instruction: ir.Instruction, known: Analysis) -> Step:
    raise NotImplementedError(type(instruction))


@decode.register
def _compute(instruction: ir.Compute, known: Analysis) -> Step:
    operation, (result,), args = instruction.operation, instruction.results, instruction.args
    function, first, second = operation.function, args[0], args[-1]

    def binary(group: Group) -> None:
        group[result] = function(group[first], group[second])

    def general(group: Group) -> None:
        group[result] = function(*[group[arg] for arg in args])

    def division(group: Group) -> None:
        divisor = group[second]
        if np.count_nonzero(divisor) < divisor.size if divisor.ndim else not divisor:
            lanes, _ = group.lanes.where(divisor == 0)
            group.wave.machine.tell("zero_divisor", group.wave.event(Event, lanes, instruction))
        group[result] = function(group[first], divisor)

    if operation.divides_integers and not known.program.constants.get(second):
        return division
    return binary if len(args) == 2 else general


@decode.register
def _move(instruction: ir.Move, known: Analysis) -> Step:
    results, args = instruction.results, instruction.args

    def step(group: Group) -> None:
        group.update(zip(results, [group[arg] for arg in args], strict=True))

    return step


@decode.register
def _next_trip(instruction: ir.NextTrip, known: Analysis) -> Step:
    def step(group: Group) -> None:
        group[instruction.results[0]] = group[instruction.args[0]] + 1

    return step


@decode.register
def _select(instruction: ir.Select, known: Analysis) -> Step:
    (result,), (condition, if_true, if_false) = instruction.results, instruction.args

    def step(group: Group) -> None:
        group[result] = choose(group[condition], group[if_true], group[if_false])

    return step


@decode.register
def _unset(instruction: ir.Unset, known: Analysis) -> Step:
    def step(group: Group) -> None:
        (result,), machine = instruction.results, group.wave.machine
        group[result] = machine.plan.program.types[result].type(0)
        group.set_taint(result, machine.origins.code(Origin(instruction)))

    return step


@decode.register
def _freeze(instruction: ir.Freeze, known: Analysis) -> Step:
    return lambda group: group.update({instruction.results[0]: group[instruction.args[0]]})


@decode.register
def _bind(instruction: ir.Bind, known: Analysis) -> Step:
    return lambda group: None


@decode.register
def _print(instruction: ir.Print, known: Analysis) -> Step:
    def step(group: Group) -> None:
        taint.report(group, instruction, Use.PRINT, taint.combined(group, instruction.args * instruction.is_strict))
        columns = [group.lanes.each(group[arg]) for arg in instruction.args]
        for place in reversed(instruction.strings):
            pointers = zip(*columns[place : place + 2], group.lanes.ids, strict=True)
            columns[place : place + 2] = [[_c_string(group, *pointer) for pointer in pointers]]
        rows = zip(*columns, strict=True) if columns else [()] * group.lanes.count
        group.wave.machine.tell("printed", "".join(instruction.template % row for row in rows))

    return step


def _c_string(group: Group, number: int, offset: int, lane: int) -> str | None:
    buffer = group.wave.buffers[number]
    if not 0 <= offset < buffer.extent:
        return None
    start = buffer.size * {Space.SHARED: lane // group.lanes.width, Space.LOCAL: lane}.get(buffer.space, 0)
    text = buffer.bytes[start + offset : start + min(buffer.extent, offset + _LONGEST_STRING)].tobytes()
    return text.partition(b"\0")[0].decode(errors="replace")


@decode.register
def _locate(instruction: ir.Locate, known: Analysis) -> Step:
    return Addressing(instruction, known).locate


@decode.register
def _transfer(instruction: ir.Load | ir.Store | ir.Atomic, known: Analysis) -> Step:
    return memory_step(instruction, known)


@decode.register
def _address_of(instruction: ir.AddressOf, known: Analysis) -> Step:
    def step(group: Group) -> None:
        group[instruction.results[0]] = group.wave.addresses.address(*(group[arg] for arg in instruction.args))

    return step


@decode.register
def _resolve(instruction: ir.Resolve, known: Analysis) -> Step:
    def step(group: Group) -> None:
        group.update(zip(instruction.results, group.wave.addresses.resolve(group[instruction.args[0]]), strict=True))

    return step


@decode.register
def _discard(instruction: ir.Discard, known: Analysis) -> Step:
    def step(group: Group) -> None:
        number, copy = (group[arg] for arg in instruction.args)
        group.wave.buffers[number].discard(group.lanes.ids, group.lanes.flat(copy) * instruction.size, instruction.size)

    return step


@decode.register
def _fence(instruction: ir.Fence, known: Analysis) -> Step:
    return lambda group: group.wave.machine.tell("fence", group.wave.event(Event, group.lanes, instruction))


@decode.register
def _manage(instruction: ir.Manage, known: Analysis) -> Step:
    def step(group: Group) -> None:
        heap, requests = group.wave.buffers[group[instruction.args[0]]], group.lanes.flat(group[instruction.args[1]])
        taint.report(group, instruction, Use.INDEX, group.taint(instruction.args[1]))
        answers, recycled = instruction.function(heap, requests.tolist())
        group[instruction.results[0]] = np.array(answers, np.int64).reshape(group.lanes.shape)
        if recycled:
            group.wave.machine.tell("recycled", heap)

    return step


@decode.register
def _arrive(instruction: ir.Arrive, known: Analysis) -> Step:
    return lambda group: group.wave.gates.count(group, instruction)  # type: ignore[union-attr]


@decode.register
def _copy_group(instruction: ir.CopyGroup, known: Analysis) -> Step:
    def step(group: Group) -> None:
        values = {arg: group[arg] for arg in instruction.args}
        group.wave.machine.tell("copy_group", group.wave.event(events.Step, group.lanes, instruction, values, {}))

    return step


@decode.register
def _demand(instruction: ir.Demand, known: Analysis) -> Step:
    def step(group: Group) -> None:
        holds, shown = (group[arg] for arg in instruction.args)
        if not holds.all():
            lanes, chosen = group.lanes.where(~holds)
            place = group.wave.event(Place, lanes, instruction, False, int(group.lanes.flat(shown)[chosen[0]]))
            group.wave.machine.stop(Trouble.DEMAND_NOT_MET, [place])

    return step


@decode.register
def _clock(instruction: ir.Clock, known: Analysis) -> Step:
    def step(group: Group) -> None:
        machine = group.wave.machine
        machine.time += 1
        # It runs ever faster, so that a loop which waits for a billion cycles ends within thousands of laps.
        group[instruction.results[0]] = uniform(16 * machine.time**2)

    return step


@decode.register
def _in_space(instruction: ir.InSpace, known: Analysis) -> Step:
    def step(group: Group) -> None:
        found = np.array([buffer.space == instruction.space for buffer in group.wave.buffers[:-1]] + [False])
        group[instruction.results[0]] = found[group[instruction.args[0]]]

    return step


@decode.register
def _active_mask(instruction: ir.ActiveMask, known: Analysis) -> Step:
    def step(group: Group) -> None:
        group[instruction.results[0]] = Warps.of(group.lanes).present.astype(np.uint32)

    return step
