"""Turns a basic block into one Python function, which saves dispatching each instruction.

It calls the same functions as the instructions would one by one. At anything unusual, such as a bad index, a divisor of
0 or an undefined value, it hands the rest of the basic block back to be run that way, so it never reports anything.
"""

import operator
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any

import numpy as np

from simt.ir.analysis import Analysis
from simt.ir.arithmetic.integers import floordiv, lshift, rshift
from simt.ir.arithmetic.lanewise import choose, identity
from simt.ir.dataflow import is_straight
from simt.ir.instructions import (
    Branch,
    Compute,
    Indexed,
    Instruction,
    Load,
    Locate,
    Move,
    Register,
    Select,
    Terminator,
)
from simt.ir.opcodes import Op
from simt.ir.patterns import HUGE, agreement, all_of, any_of, highest
from simt.ir.values import ZERO, Unusual

_INFIX: dict[Any, str] = {
    **{operator.add: "+", operator.sub: "-", operator.mul: "*", operator.truediv: "/", operator.floordiv: "//"},
    **{operator.and_: "&", operator.or_: "|", operator.xor: "^", operator.lshift: "<<", operator.rshift: ">>"},
    **{operator.eq: "==", operator.ne: "!=", operator.lt: "<", operator.le: "<=", operator.gt: ">", operator.ge: ">="},
}
# What these come to if the second operand is a positive constant of ordinary size.
_PLAIN: dict[Any, Any] = {lshift: operator.lshift, rshift: operator.rshift, floordiv: operator.floordiv}
_ZERO_IS_NEUTRAL = {Op.ADD: "+", Op.SUBTRACT: "-", Op.OR: "|", Op.XOR: "^"}
_TAKE_BOXES = {Op.MINIMUM, Op.MAXIMUM, Op.MODULO}
_TOOLS = {each.__name__: each for each in (choose, highest, agreement, all_of, any_of, Unusual)}
_LONGEST_EXPRESSION = 200  # Characters. Python's parser has a limit on nesting.


def compiled(
    steps: Mapping[Instruction, Any],
    known: Analysis,
    needed: Collection[Register],
    rest: Callable[[Any, int], int | None],
    end: Terminator | int | None = None,
    passed: Sequence[Register] | None = None,
) -> Callable[..., int | None]:
    """A function of a group, which sets those registers that are `needed` later and returns the next basic block.

    That is `end`, or where a branch sends all the lanes, or else None. `rest(group, n)` runs from the n-th instruction
    on. With registers to be `passed`, the function takes rows of their values too, and makes a trip for each.
    """
    writer = Writer(steps, known, needed, passed or ())
    writer.write()
    writer.finish(end)
    names, held = writer.names, writer.held

    def hand_back(group: Any, place: int, variables: dict[str, Any]) -> int | None:
        if place < 0:  # Nothing has been done, and no row taken.
            return rest(group, 0) if passed is None else None
        group.update((register, variables.get(name, names.get(name))) for register, name in held[place].items())
        return rest(group, place)

    names["hand_back"] = hand_back
    exec(writer.source(makes_trips=passed is not None), names)
    return names["run"]


class Writer:
    """Each value gets a variable of its own, but one that is used once gets none, so NumPy can reuse its memory.

    What coordinates and arguments alone decide is steady. It comes first, and is kept with what it was made of: given
    the very same values as last time it gives the very same results, so that later steps can tell that too.
    """

    def __init__(
        self,
        steps: Mapping[Instruction, Any],
        known: Analysis,
        needed: Collection[Register],
        passed: Sequence[Register] = (),
        names: dict[str, Any] | None = None,
    ) -> None:
        self._steps, code = steps, list(steps)
        self._known, self._constants, self._needed = known, known.program.constants, needed
        self._uses = Counter(arg for each in code for arg in each.args)
        self._written = {*passed, *(result for each in code for result in each.results)}
        self._live = [self._written.intersection(needed)]  # Before each instruction, and after the last.
        for each in reversed(code):
            self._live.append(self._written & self._live[-1].difference(each.results).union(each.args))
        self._live.reverse()
        self.names: dict[str, Any] = {} if names is None else names
        self.names.update(_TOOLS, ZERO=ZERO, HUGE=HUGE)
        self.held: dict[int, dict[Register, str]] = {}  # Where they are, at each place that may hand back.
        self._passed = [f"r{register}" for register in passed]
        self._spelled = dict(zip(passed, self._passed, strict=True))
        self._variables: dict[str, str] = {}  # By their expressions, so that nothing is worked out twice.
        self._made: dict[Register, tuple[Op, list[str]]] = {}
        self._leaves: dict[str, str | None] = {}  # A variable in each expression that has none of its own.
        self._fixed: set[str] = set()
        self._steady: dict[str, None] = {}
        self._steady_inputs: dict[str, None] = {}
        self.opening: list[str] = []
        self._steady_lines: list[str] = []
        self._lines: list[str] = []

    # ---- values

    def _global(self, value: object) -> str:
        self.names[name := f"g{len(self.names)}"] = value
        return name

    def _value(self, register: Register) -> str:
        if register not in self._spelled:
            name = self._spelled[register] = self._fetch(register)
            if register in self._known.fixed:
                self._fixed.add(name)
            if register in self._known.steady and register not in self._written:
                self._steady[name] = None
        return self._spelled[register]

    def _fetch(self, register: Register) -> str:
        name = f"r{register}"
        if register in self._constants:
            self.names[name] = self._constants[register]
        else:
            (self._lines if register in self._written else self.opening).append(f"{name} = group[{register}]")
        return name

    def _name(self, register: Register) -> str:
        name = self._spelled[register] = self._named(self._value(register))
        return name

    def _is_steady(self, operands: Sequence[str]) -> bool:
        return bool(operands) and all(each in self._steady for each in operands)

    def _named(self, expression: str, *operands: str) -> str:
        if not expression.isidentifier() and expression not in self._variables:
            name = self._variables[expression] = f"v{len(self._variables)}"
            self._add(f"{name} = {expression}", *operands)
            if self._is_steady(operands):
                self._steady[name] = None
        return self._variables.get(expression, expression)

    def _add(self, line: str, *operands: str) -> None:
        if self._is_steady(operands):
            self._steady_inputs.update((each, None) for each in operands if each[0] == "r" and each not in self.names)
        (self._steady_lines if self._is_steady(operands) else self._lines).append(line)

    def _require_not(self, test: str, *operands: str) -> None:
        if test not in self._variables:
            self._variables[test] = ""
            self._add(f"if {test}: raise Unusual", *operands)

    def _may_hand_back(self, place: int) -> None:
        self.held[place] = {register: self._name(register) for register in self._live[place]}
        self._lines.append(f"place = {self.label(place)}")

    def label(self, place: int) -> int:
        return place

    # ---- instructions

    def write(self) -> None:
        for place, (each, step) in enumerate(self._steps.items()):
            if isinstance(each, Compute) or type(each) in (Move, Select):
                self.compute(place, each)
            elif isinstance(each, Indexed):
                self.access(place, each, step)
            else:
                self.call(place, each, step)

    def compute(self, place: int, each: Instruction) -> None:
        if isinstance(each, Move):
            self._spelled.update(zip(each.results, [self._name(arg) for arg in each.args], strict=True))
            self._made = {register: made for register, made in self._made.items() if register not in each.results}
            return
        if not is_straight(each, self._constants):
            self._may_hand_back(place)
            self._require_not(f"not all_of({self._name(each.args[1])})", *map(self._name, each.args))
        if isinstance(each, Select):
            expression, args = self._masked(each) or self._selected(each)
        else:
            assert isinstance(each, Compute)
            args = [*map(self._value, each.args)]
            expression = self._applied(each, list(args))
            self._made[each.results[0]] = each.operation.op, args
        (result,) = each.results
        stays_inline = self._uses[result] == 1 and result not in self._needed and not self._is_steady(args)
        self._leaves[expression] = next(filter(None, map(self._variable_in, args)), None)
        is_short = len(expression) < _LONGEST_EXPRESSION
        self._spelled[result] = expression if stays_inline and is_short else self._named(expression, *args)

    def _selected(self, each: Instruction) -> tuple[str, list[str]]:
        args = condition, if_true, if_false = [*map(self._name, each.args)]
        for_lanes = f"choose({condition}, {self._boxed(if_true)}, {self._boxed(if_false)})"
        return f"({for_lanes} if {condition}.ndim else {if_true} if {condition} else {if_false})", args

    def _masked(self, each: Instruction) -> tuple[str, list[str]] | None:
        """On integers, `x + y if c else x` is `x + y * c`, which takes under half the passes."""
        if self._known.program.types[each.results[0]].kind not in "iu":
            return None
        test, if_true, if_false = each.args
        for changed, kept, negation in ((if_true, if_false, ""), (if_false, if_true, "~")):
            op, operands = self._made.get(changed, (None, []))
            if op not in _ZERO_IS_NEUTRAL or self._value(changed).isidentifier():  # It is worked out anyway.
                continue
            x, y = operands if op is Op.SUBTRACT or operands[0] == self._value(kept) else operands[::-1]
            if x == self._value(kept):
                condition, sign = self._name(test), _ZERO_IS_NEUTRAL[op]
                amount = negation + condition if self.names.get(y) == 1 else f"{self._boxed(y)} * {negation}{condition}"
                for_one = f"{self._value(if_true)} if {condition} else {self._value(if_false)}"
                return f"({x} {sign} {amount} if {condition}.ndim else {for_one})", [condition, x, y]
        return None

    def _applied(self, each: Compute, args: list[str]) -> str:
        function = each.operation.function
        if function is identity:
            return args[0]
        if function in _PLAIN and 0 < self._constants.get(each.args[-1], 0) < 1 << 31:
            function = _PLAIN[function]
        if function in _INFIX:
            return self._infix(args[0], _INFIX[function], args[1])
        if each.operation.op in _TAKE_BOXES and each.operation.result.kind in "iu":
            args = [*self._boxed_for_lanes(*args)]
        call, operation = f"{self._global(function)}({', '.join(args)})", each.operation
        if operation.op is Op.CONVERT and args[0].isidentifier() and np.can_cast(operation.params[0], operation.result):
            return f"({args[0]}.astype({self._global(operation.result)}) if {args[0]}.ndim else {call})"
        return call

    def _infix(self, left: str, sign: str, right: str) -> str:
        left, right = self._boxed_for_lanes(left, right)
        return f"({left} {sign} {right})"

    def _boxed_for_lanes(self, left: str, right: str) -> tuple[str, str]:
        """Two operands. A constant is boxed where a variable in the other one is an array."""
        return self._boxed_beside(left, right), self._boxed_beside(right, left)

    def _boxed_beside(self, operand: str, other: str) -> str:
        if (variable := self._variable_in(other)) and (boxed := self._boxed(operand)) != operand:
            return f"({boxed} if {variable}.ndim else {operand})"
        return operand

    def _variable_in(self, expression: str) -> str | None:
        if not expression.isidentifier():
            return self._leaves.get(expression)
        return None if expression in self.names or expression in self._fixed else expression

    def _boxed(self, name: str) -> str:
        """NumPy would make an array of a constant at every call, which for one warp is a third of the time."""
        return self._global(np.array(self.names[name])) if name in self.names else name

    def call(self, place: int, each: Instruction, step: Callable[[Any], None]) -> None:
        """Runs an instruction's own step, which may leave a result undefined."""
        group = self._group_with(each.args)
        self._lines.append(f"{self._global(step)}({group})")
        for result in each.results:
            self._lines.append(f"w{place}_{result} = {group}[{result}]")
            self._spelled[result] = f"w{place}_{result}"
        if each.results:
            self._may_hand_back(place + 1)
            self._lines.append(f"if not wave.tainted.isdisjoint({each.results}): raise Unusual")

    def _group_with(self, args: Sequence[Register]) -> str:
        self._lines += [f"group[{arg}] = {self._name(arg)}" for arg in self._written.intersection(args)]
        return "group"

    def access(self, place: int, each: Indexed, step: Any) -> None:
        self._may_hand_back(place)
        if isinstance(each, Locate):
            self._spelled[each.results[0]] = self._position(each)
            return
        addressing, view = step.addressing, self._view(step.addressing)
        position = self._position(each)
        if addressing.has_fixed_reach:
            position = self._named(f"{position} if {view}.is_safe else {view}.checked({position})")
        elif addressing.multiple > 1:
            position = self._named(f"{view}.checked({position})")
        else:
            self._require_not(f"{self._highest(position)} > {view}.last")
        args = ", ".join([view, "lanes", self._global(each), position, *map(self._name, each.operands)])
        call = f"{self._global(step.quick)}({args})"
        if type(each) is Load and not each.volatile and self._known.written.isdisjoint(self._known.targets[each]):
            call = f"{view}.cells[{position}] if {position}.size <= {view}.unheard else {call}"
        self._lines.append(f"w{place} = {call}")
        self._spelled.update(dict.fromkeys(each.results, f"w{place}"))

    def _view(self, addressing: Any) -> str:
        number = f"group[{addressing.buffer}]" if addressing.has_fixed_buffer else self._name(addressing.buffer)
        if (which := f"{addressing.key} at {number}") not in self._variables:
            known = f"wave.views.get({self._global(addressing.key)}) or " * addressing.has_fixed_buffer
            self._variables[which] = self._named(f"{known}{self._global(addressing.view)}(group, {number})")
        return self._variables[which]

    def _highest(self, name: str) -> str:
        if name in self.names:
            return str(highest(self.names[name]))
        return self._named(f"highest({name}) if {name}.ndim else {name} if {name} >= ZERO else HUGE", name)

    def _scaled(self, index: str, stride: Register) -> str:
        if stride in self._known.program.unit_strides or self._constants.get(stride) == 1:
            return index
        return self._named(self._infix(index, "*", self._name(stride)), index, self._name(stride))

    def _position(self, each: Indexed) -> str:
        """Checks each index. The steady terms are added up first."""
        args, fixed, terms = each.address_args, self._known.fixed, []
        for registers in zip(args[2::3], args[3::3], args[4::3], strict=True):
            index, extent = map(self._name, registers[:2])
            if each.wraps and not each.computed and self._constants.get(registers[0], 0) < 0:
                index = self._named(f"{index} + {extent}", index, extent)
            test = f"{self._highest(index)} >= {extent}"
            if registers[1] not in fixed:
                test = f"any_of(({index} < ZERO) | ({index} >= {extent})) if {extent}.ndim else {test}"
            self._require_not(test)
            if self.names.get(index) != 0:
                terms.append(self._scaled(index, registers[2]))
        offset = self._name(args[1])
        if not terms:
            return offset
        total, *others = sorted(terms, key=lambda term: term not in self._steady)
        if self.names.get(offset) != 0:
            is_often_zero = f" if {offset} else {total}" * (args[1] in fixed)
            total = self._named(f"{total} + {offset}{is_often_zero}", total, offset)
        for term in others:
            total = self._named(self._infix(total, "+", term), total, term)
        return total

    # ---- the function

    def finish(self, end: Terminator | int | None) -> None:
        self._lines += [f"group[{register}] = {self._name(register)}" for register in sorted(self._live[-1])]
        if isinstance(end, Branch):
            condition, (taken, other) = self._name(end.args[0]), end.targets
            self._lines += [
                f"agreed = agreement({condition}) if {condition}.ndim else {condition}",
                f"return None if agreed is None else {taken} if agreed else {other}",
            ]
        elif isinstance(end, int):
            self._lines.append(f"return {end}")

    def lines(self, makes_trips: bool = False) -> list[str]:
        lines = self._lines
        if makes_trips:
            lines = [f"for {', '.join([*self._passed, '_'])} in rows:", *indented(lines)]
        if self._steady_lines:
            inputs, key = list(self._steady_inputs), self._global(object())
            kept = ", ".join([*inputs, *(name for name in self._steady if name[0] == "v")])
            is_same = "".join(f" and kept[{place}] is {name}" for place, name in enumerate(inputs))
            lines = [
                f"if (kept := wave.kept.get({key})){is_same}: {kept}, = kept",
                "else:",
                *indented([*self._steady_lines, f"wave.kept[{key}] = {kept},"]),
                *lines,
            ]
        return lines

    def source(self, makes_trips: bool) -> str:
        lines = self.lines(makes_trips)
        if self.held:
            lines = [
                "place = -1",
                "try:",
                *indented(lines),
                "except Unusual: return hand_back(group, place, locals())",
            ]
        text = "\n".join(lines)
        opening = [f"{name} = group.{name}" for name in ("wave", "lanes") if name in text]
        return "\n".join([f"def run(group{', rows' * makes_trips}):", *indented([*opening, *self.opening, *lines])])


def indented(lines: list[str]) -> list[str]:
    return [f"    {line}" for line in lines or ["pass"]]
