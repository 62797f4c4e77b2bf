"""Turns a stretch of pure instructions into one Python function, which saves dispatching each of them.

It calls the same functions as the instructions would one by one. A value that is used once is never named, which
also lets NumPy compute the next value in its memory.
"""

import operator
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from simt.ir.arithmetic.lanewise import choose
from simt.ir.instructions import Compute, Instruction, Move, Register, Select
from simt.ir.values import WORTH_KEEPING, LaneValues

Run = Callable[[dict[Register, LaneValues]], None]

_INFIX: dict[Any, str] = {
    **{operator.add: "+", operator.sub: "-", operator.mul: "*", operator.truediv: "/"},
    **{operator.and_: "&", operator.or_: "|", operator.xor: "^", operator.lshift: "<<", operator.rshift: ">>"},
    **{operator.eq: "==", operator.ne: "!=", operator.lt: "<", operator.le: "<=", operator.gt: ">", operator.ge: ">="},
}
_SIZE = operator.attrgetter("size")
_LONGEST_EXPRESSION = 200  # Characters. Python's parser has a limit on nesting.


def is_straight(instruction: Instruction, constants: Mapping[Register, Any]) -> bool:
    """Whether it only computes. A division that may be by zero has to say so."""
    if isinstance(instruction, Compute):
        return not instruction.operation.divides_integers or bool(constants.get(instruction.args[1]))
    return type(instruction) in (Move, Select)


class Stretch(NamedTuple):
    """Instructions in a row, and the function that runs them all if they only compute."""

    code: list[Instruction]
    run: Run | None


def stretches(
    code: Sequence[Instruction], constants: Mapping[Register, Any], steady: set[Register], needed: set[Register]
) -> list[Stretch]:
    """A basic block's body, of which the registers `needed` are used later. What is `steady` comes first."""
    first = [each for each in code if each.results and steady.issuperset(each.results)]
    rest = groupby(
        (each for each in code if not (each.results and each.results[0] in steady)),
        lambda each: is_straight(each, constants),
    )
    parts = [first] if first else []
    for is_pure, group in rest:
        parts += [[*group]] if is_pure else [[each] for each in group]
    found: list[Stretch] = []
    for part in reversed(parts):
        run = compiled(part, constants, needed) if is_straight(part[0], constants) else None
        found.append(Stretch(part, _remembering(run, part, constants, needed) if run and part is first else run))
        needed = needed.union(*(each.args for each in part))
    return found[::-1]


def _remembering(run: Run, code: list[Instruction], constants: Mapping[Register, Any], needed: set[Register]) -> Run:
    """Given the very same values as last time, it gives the very same results, so later steps can tell that too."""
    written = {result for each in code for result in each.results}
    inputs = sorted({arg for each in code for arg in each.args}.difference(written, constants))
    outputs, latest = sorted(written & needed), None

    def remembering(registers: dict[Register, LaneValues]) -> None:
        nonlocal latest
        given, kept = [*map(registers.__getitem__, inputs)], latest  # Another thread may replace it meanwhile.
        if kept is not None and all(map(operator.is_, given, kept[0])):
            return registers.update(zip(outputs, kept[1], strict=True))
        run(registers)
        results = [*map(registers.__getitem__, outputs)]
        latest = (given, results) if max(map(_SIZE, given + results), default=0) <= WORTH_KEEPING else None

    return remembering


def compiled(stretch: Sequence[Instruction], constants: Mapping[Register, Any], needed: Collection[Register]) -> Run:
    """A function of a group's registers. Of those that the stretch writes, it sets only the `needed` ones."""
    names: dict[str, Any] = {"choose": choose}
    uses = Counter(arg for each in stretch for arg in each.args)
    spelled: dict[Register, str] = {}
    lines: list[str] = []

    def named(expression: str) -> str:
        if expression.isidentifier():
            return expression
        lines.append(f"v{len(lines)} = {expression}")
        return f"v{len(lines) - 1}"

    def value(register: Register) -> str:
        if register in constants:
            names[f"c{register}"] = constants[register]
            return f"c{register}"
        if register not in spelled:
            spelled[register] = named(f"registers[{register}]")
        return spelled[register]

    def computed(each: Compute, args: list[str]) -> str:
        function = each.operation.function
        if function not in _INFIX:
            names[name := f"f{len(names)}"] = function
            return f"{name}({', '.join(args)})"
        if (right := each.args[1]) in constants and args[0].isidentifier():
            # NumPy would make an array of the scalar at every call, which for one warp is a third of the time.
            names[f"a{right}"] = np.array(constants[right])
            args[1] = f"(a{right} if {args[0]}.ndim else c{right})"
        return f"({args[0]} {_INFIX[function]} {args[1]})"

    for each in stretch:
        args = list(map(value, each.args))
        if isinstance(each, Move):
            spelled.update(zip(each.results, map(named, args), strict=True))
            continue
        expression = computed(each, args) if isinstance(each, Compute) else f"choose({', '.join(args)})"
        (result,) = each.results
        used_once = uses[result] == 1 and result not in needed and len(expression) < _LONGEST_EXPRESSION
        spelled[result] = expression if used_once else named(expression)
    written = {result for each in stretch for result in each.results}
    lines += [f"registers[{register}] = {spelled[register]}" for register in sorted(written.intersection(needed))]
    exec("\n    ".join(["def run(registers):", *lines, "return"]), names)
    return names["run"]
