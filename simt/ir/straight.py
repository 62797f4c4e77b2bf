"""Turns a stretch of pure instructions into one Python function, which saves dispatching each of them.

It calls the same functions as the instructions would one by one. A value that is used once is never named, which
also lets NumPy compute the next value in its memory.
"""

import operator
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any

import numpy as np

from simt.ir.arithmetic.lanewise import choose
from simt.ir.instructions import Compute, Instruction, Move, Register, Select
from simt.ir.values import LaneValues

_INFIX: dict[Any, str] = {
    **{operator.add: "+", operator.sub: "-", operator.mul: "*", operator.truediv: "/"},
    **{operator.and_: "&", operator.or_: "|", operator.xor: "^", operator.lshift: "<<", operator.rshift: ">>"},
    **{operator.eq: "==", operator.ne: "!=", operator.lt: "<", operator.le: "<=", operator.gt: ">", operator.ge: ">="},
}
_LONGEST_EXPRESSION = 200  # Characters. Python's parser has a limit on nesting.


def is_straight(instruction: Instruction, constants: Mapping[Register, Any]) -> bool:
    """Whether it only computes. A division that may be by zero has to say so."""
    if isinstance(instruction, Compute):
        return not instruction.operation.divides_integers or bool(constants.get(instruction.args[1]))
    return type(instruction) in (Move, Select)


def compiled(
    stretch: Sequence[Instruction], constants: Mapping[Register, Any], needed: Collection[Register]
) -> Callable[[dict[Register, LaneValues]], None]:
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
