"""Decodes each instruction, once, into a function that runs it for a group of lanes."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import singledispatch
from types import BuiltinFunctionType

import numpy as np

from simt.ir import instructions as ir
from simt.ir.analysis import Analysis
from simt.ir.loops import Loop
from simt.ir.operation import LaneValues
from simt.ir.program import Program
from simt.machine.addressing import Addressing
from simt.machine.lanes import choose
from simt.machine.registers import Group
from simt.machine.taint import Origin
from simt.machine.transfers import memory_step
from simt.machine.warps import Warps

Step = Callable[[Group], None]
Constants = dict[ir.Register, LaneValues]

_DIVISIONS = {"operator.floordiv", "operator.mod", "operator.truediv", "builtins.divmod"}


@dataclass(slots=True)
class Decoded:
    """A basic block, ready to run. The `live` sets leave out registers that no instruction writes."""

    steps: list[tuple[Step, ir.Instruction]]
    end: ir.Terminator
    live: frozenset[ir.Register]
    live_waiting: frozenset[ir.Register]  # In lanes that wait at its end.
    loop: Loop | None  # The one that starts here.


class Executable:
    """A program with everything that can be worked out before a launch."""

    def __init__(self, program: Program) -> None:
        self.program = program
        self.analysis = analysis = Analysis(program)
        written = {result for instruction in program.instructions() for result in instruction.results}
        live = [registers & written for registers in analysis.live]
        self.blocks = []
        for number, block in enumerate(program.blocks):
            end = block.end
            waiting = live[end.targets[0]].union(written.intersection(end.args)) if end.targets else frozenset()
            steps = [(decode(instruction, program.constants), instruction) for instruction in block.body]
            self.blocks.append(Decoded(steps, end, live[number], waiting, analysis.loops.get(number)))


@singledispatch
def decode(instruction: ir.Instruction, constants: Constants) -> Step:
    raise NotImplementedError(type(instruction))


@decode.register
def _compute(instruction: ir.Compute, constants: Constants) -> Step:
    operation, (result,), args = instruction.operation, instruction.results, instruction.args
    function, first, second = operation.function, args[0], args[-1]

    def unary(group: Group) -> None:
        group[result] = function(group[first])

    def binary(group: Group) -> None:
        group[result] = function(group[first], group[second])

    def with_constant(group: Group) -> None:
        values = group[first]
        group[result] = function(values, as_array if values.ndim else as_scalar)

    def general(group: Group) -> None:
        group[result] = function(*[group[arg] for arg in args])

    def division(group: Group) -> None:
        divisor = group[second]
        if np.count_nonzero(divisor) < divisor.size if divisor.ndim else not divisor:
            lanes, _ = group.lanes.where(divisor == 0)
            group.wave.machine.time += 1
            for observer in group.wave.machine.observers:
                observer.zero_divisor(group.wave, lanes, instruction)
        group[result] = function(group[first], divisor)

    if operation.name in _DIVISIONS and operation.params[1].kind in "iu" and not constants.get(second):
        return division
    if len(args) == 2 and second in constants and isinstance(function, BuiltinFunctionType):
        # NumPy would make an array of the scalar at every call, which for one warp is a third of the time.
        as_scalar, as_array = constants[second], np.array(constants[second])
        return with_constant
    return {1: unary, 2: binary}.get(len(args), general)


@decode.register
def _move(instruction: ir.Move, constants: Constants) -> Step:
    results, args = instruction.results, instruction.args

    def in_parallel(group: Group) -> None:
        group.update(zip(results, [group[arg] for arg in args], strict=True))

    def in_turn(group: Group) -> None:
        for result, arg in pairs:
            group[result] = group[arg]

    pairs = list(zip(results, args, strict=True))
    return in_turn if set(results).isdisjoint(args) else in_parallel


@decode.register
def _select(instruction: ir.Select, constants: Constants) -> Step:
    (result,), (condition, if_true, if_false) = instruction.results, instruction.args

    def step(group: Group) -> None:
        group[result] = choose(group[condition], group[if_true], group[if_false])

    return step


@decode.register
def _unset(instruction: ir.Unset, constants: Constants) -> Step:
    def step(group: Group) -> None:
        (result,), machine = instruction.results, group.wave.machine
        group[result] = machine.executable.program.types[result].type(0)
        group.set_taint(result, machine.origins.code(Origin(instruction)))

    return step


@decode.register
def _bind(instruction: ir.Bind, constants: Constants) -> Step:
    return lambda group: None


@decode.register
def _print(instruction: ir.Print, constants: Constants) -> Step:
    def step(group: Group) -> None:
        columns = [group.lanes.each(group[arg]) for arg in instruction.args]
        rows = zip(*columns, strict=True) if columns else [()] * group.lanes.count
        text = "".join(instruction.template % row for row in rows)
        for observer in group.wave.machine.observers:
            observer.printed(text)

    return step


@decode.register
def _locate(instruction: ir.Locate, constants: Constants) -> Step:
    return Addressing(instruction).locate


@decode.register
def _transfer(instruction: ir.Load | ir.Store | ir.Atomic, constants: Constants) -> Step:
    return memory_step(instruction)


@decode.register
def _discard(instruction: ir.Discard, constants: Constants) -> Step:
    return lambda group: group.wave.buffers[group[instruction.args[0]]].discard(group.lanes.ids)


@decode.register
def _fence(instruction: ir.Fence, constants: Constants) -> Step:
    def step(group: Group) -> None:
        group.wave.machine.time += 1
        for observer in group.wave.machine.observers:
            observer.fence(group.wave, group.lanes, instruction)

    return step


@decode.register
def _active_mask(instruction: ir.ActiveMask, constants: Constants) -> Step:
    def step(group: Group) -> None:
        group[instruction.results[0]] = Warps.of(group.lanes).present.astype(np.uint32)

    return step
