"""Decodes each instruction, once, into a function that runs it for a group of lanes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import singledispatch
from itertools import islice
from typing import Any

import numpy as np

from simt.ir import codegen
from simt.ir import instructions as ir
from simt.ir.analysis import Analysis
from simt.ir.arithmetic.lanewise import choose
from simt.ir.outlines import Live, Outline, outlines
from simt.ir.patterns import agreement, all_of
from simt.ir.program import Program, Space
from simt.ir.values import uniform
from simt.ir.warps import Warps
from simt.machine import events, taint
from simt.machine.addressing import Addressing
from simt.machine.events import Event, Origin, Place, Trouble, Use
from simt.machine.registers import Group
from simt.machine.transfers import Transfer

Step = Callable[[Group], None]
# The lanes that go on after a shortcut, if any; their basic block; and their next instruction if they have begun it.
Resumption = tuple[Group | None, int, int | None]

PROPAGATING = (ir.Compute, ir.Move, ir.Select, ir.AddressOf, ir.Resolve)  # They pass undefined values on.
_LONGEST_STRING = 1 << 16
_WARM = 1 << 15  # After 32 runs for few lanes, or 4 for a full wave, compiling a basic block pays.


@dataclass
class Decoded(Outline):
    """A basic block, ready to run."""

    steps: dict[ir.Instruction, Step]
    known: Analysis
    quick: Callable[..., int | None] | None = None  # The same as `run` in one call, if its `registers` are defined.
    registers: Live = frozenset()
    warmth: int = 0
    shortcut: Callable[[Group], Resumption | None] | None = None  # It is offered the lanes that come here.

    def run(self, group: Group, start: int = 0) -> int | None:
        """Returns the basic block to which all the lanes go on, if its end needs no more than that."""
        wave, end, tainted = group.wave, self.end, group.wave.tainted
        for instruction, step in islice(self.steps.items(), start, None):
            passes_on = tainted and isinstance(instruction, PROPAGATING)
            if passes_on and not tainted.isdisjoint(instruction.args + instruction.results):
                taint.propagate(group, instruction)
            step(group)
            if wave.is_watched:
                wave.show(group, instruction, instruction.args + instruction.results)
        if wave.is_watched:
            wave.show(group, end, end.args)
        elif self.quick is None:
            self.warmth += 1024 + group.lanes.count // 16
            if self.warmth >= _WARM:
                self.compile()
        if type(end) is not ir.Branch:
            return self.onward
        if end.args[0] in tainted:
            taint.report(group, end, Use.BRANCH, group.taint(end.args[0]))
        agreed = agreement(condition) if (condition := group[end.args[0]]).ndim else condition
        return None if agreed is None else end.targets[not agreed]

    def compile(self, passed: Sequence[ir.Register] | None = None) -> None:
        end, needed = self.end, self.live_after.union(self.end.args)
        self.registers = frozenset(end.args).union(*(each.args + each.results for each in self.steps))
        onward = end if type(end) is ir.Branch else self.onward
        self.quick = codegen.compiled(self.steps, self.known, needed, self.run, onward, passed)


class Executable:
    """A program with everything that can be worked out before a launch."""

    def __init__(self, program: Program) -> None:
        self.program, self.analysis, self.code = program, (known := Analysis(program)), []
        self.kept: dict[object, Any] = {}  # The latest parting, or steady values, at each place of a small wave.
        for block, outline in zip(program.code, outlines(known), strict=True):
            steps = {instruction: decode(instruction, known) for instruction in block.body}
            self.code.append(Decoded(**vars(outline), steps=steps, known=known))

    def note_busy(self, pc: int) -> None:
        """At each checkpoint, with the basic block that is running. Whoever offers shortcuts wants to know."""

    def note_parting(self, pc: int, is_new: bool) -> None:
        """Likewise, when lanes part into lists. They may have parted in just that way the last time."""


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
        if not all_of(divisor):
            lanes, _ = group.lanes.where(divisor == 0)
            group.wave.machine.tell("zero_divisor", group.wave.event(Event, lanes, instruction))
        group[result] = function(group[first], divisor)

    if operation.divides_integers and not known.program.constants.get(second):
        return division
    return binary if len(args) == 2 else general


@decode.register
def _move(instruction: ir.Move | ir.Freeze, known: Analysis) -> Step:
    results, args = instruction.results, instruction.args

    def step(group: Group) -> None:
        group.update(zip(results, [group[arg] for arg in args], strict=True))

    return step


@decode.register
def _next_trip(instruction: ir.NextTrip, known: Analysis) -> Step:
    return lambda group: group.update({instruction.results[0]: group[instruction.args[0]] + 1})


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
    stop = start + min(buffer.extent, offset + _LONGEST_STRING)
    if buffer.fetch:
        buffer.fetch(start + offset, stop)
    text = buffer.bytes[start + offset : stop].tobytes()
    return text.partition(b"\0")[0].decode(errors="surrogateescape")


@decode.register
def _locate(instruction: ir.Locate, known: Analysis) -> Step:
    return Addressing(instruction, known.fixed).locate


@decode.register
def _transfer(instruction: ir.Load | ir.Store | ir.Atomic, known: Analysis) -> Step:
    return Transfer(instruction, known)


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
        warps = Warps.of(group.lanes)
        group[instruction.results[0]] = warps.spread(warps.present.astype(np.uint32))

    return step
