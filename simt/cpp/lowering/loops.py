"""A loop is lowered on a guess at which cells it changes. If its end proves the guess wrong, it is lowered again."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from simt.cpp.lowering.emitter import Emitter
from simt.cpp.lowering.joins import Cell, Form, Slot, fill_slots, form_of, same, with_slots
from simt.cpp.lowering.memory import Memory
from simt.cpp.lowering.values import Pointer, Value, Variable, size_of
from simt.ir.arithmetic.dtypes import INT64
from simt.ir.builder import Operand
from simt.ir.instructions import Demand, Rule
from simt.ir.opcodes import Op
from simt.ir.program import BasicBlock

_MIRRORED = {
    **{Op.LESS: Op.GREATER, Op.LESS_EQUAL: Op.GREATER_EQUAL, Op.EQUAL: Op.EQUAL},
    **{Op.GREATER: Op.LESS, Op.GREATER_EQUAL: Op.LESS_EQUAL, Op.NOT_EQUAL: Op.NOT_EQUAL},
}
_DEEPEST_PROOF = 6


class Test(NamedTuple):
    """The condition of a branch out of the loop."""

    condition: Operand
    dominators: int
    stays: bool  # Whether lanes stay in the loop where it holds.


class Count(NamedTuple):
    """Every lap tests `counter op bound`, and neither the bound nor the step ever changes."""

    op: Op
    counter: Operand
    bound: Operand
    step: Operand
    goes_down: bool  # The step is subtracted.
    is_stepped: bool  # The test comes after the step.


class OpenLoop:
    """`forms` has the cells that are known to change, and is kept from one try to the next."""

    def __init__(self, m: Memory, forms: dict[Cell, Form], assigned: list[Variable]) -> None:
        self._m, self._forms, b = m, forms, m.b
        self.tests: list[Test] = []
        for variable in assigned:
            for offset, first in b.cells.get(variable, {}).items():
                forms.setdefault((variable, offset), form_of(first))
        self._first_register = len(b.types)
        self._slots: dict[Cell, Slot] = {}
        for (variable, offset), form in forms.items():
            if not variable.in_memory:
                value = b.cells.get(variable, {}).get(offset)
                form = form._replace(roams=True) if value is None and form.unit else form.widened(value, value)
                self._slots[variable, offset] = Slot.new(m, form, value)
        fill_slots(m, self._slots)
        self._top = BasicBlock()
        b.go_on(self._top)
        self._cells = with_slots(b.cells, self._slots)
        b.cells = dict(self._cells)
        b.start_stretch(b.dominators)

    def repeat(self, own: list[Variable], has_one_way_out: bool) -> bool:
        """Jumps to the top, unless the guess was wrong. `own` are the variables that end with each lap."""
        m, b = self._m, self._m.b
        for variable in own:
            b.cells.pop(variable, None)
        if self._learn():
            return False
        if has_one_way_out and self.tests:
            self._demand_an_end(self.tests[0])
        counted = self._is_counted(has_one_way_out)
        fill_slots(m, self._slots)
        b.jump(self._top, counted)
        return True

    def _learn(self) -> bool:
        """Whether the lap changed anything that the slots cannot hold."""
        learnt, cells = False, self._m.b.cells
        for variable in cells | self._cells:
            before, after = self._cells.get(variable, {}), cells.get(variable, {})
            for offset in () if before is after else before | after:
                old, new = before.get(offset), after.get(offset)
                if same(old, new):
                    continue
                if old is not None and new is not None and size_of(old) != size_of(new):
                    raise variable.escape()
                slot = self._slots.get((variable, offset))
                form = (slot.form if slot else form_of(before[offset] if new is None else old or new)).widened(new, old)
                if not slot or form != slot.form:
                    self._forms[variable, offset], learnt = form, True
        return learnt

    def _is_counted(self, has_one_way_out: bool) -> bool:
        """Whether every lap tests a counter, which only ever takes a fixed step, against something fixed."""
        b = self._m.b
        return any(
            # A step that can miss the bound is safe only where `_demand_an_end` looks after it.
            _never_zero(b, count.step) and (count.op is not Op.NOT_EQUAL or _is_odd(count.step) or has_one_way_out)
            for test in self.tests
            for count in self._counts(test)
            if count.op is not Op.EQUAL and not count.is_stepped
        )

    def _demand_an_end(self, test: Test) -> None:
        """A counter takes too long to come round for the watchdog to see it, so it is stopped once past its bound."""
        b = self._m.b
        for op, counter, bound, step, goes_down, _ in self._counts(test):
            assert b.current
            start, signed = len(b.current.body), np.dtype(f"i{counter.type.itemsize}")
            if op is (Op.NOT_EQUAL if test.stays else Op.EQUAL) and not _is_odd(step):
                counter, bound, step = (b.convert(each, signed) for each in (counter, bound, step))
                gap = b.binary(Op.SUBTRACT, *((counter, bound) if goes_down else (bound, counter)))
                low_bits = b.binary(Op.AND, b.by(Op.SUBTRACT, step, 1), b.by(Op.XOR, step, -1))  # No step changes them.
                meets = b.by(Op.EQUAL, b.binary(Op.AND, gap, low_bits), 0)
                holds = b.binary(Op.OR, meets, b.by(Op.GREATER_EQUAL, b.binary(Op.XOR, gap, step), 0))
                rule = Rule.COUNTER_MEETS_BOUND
            elif op is (Op.GREATER_EQUAL if test.stays else Op.LESS) and bound.type.kind == "u" and bound.constant == 0:
                holds, rule = b.by(Op.GREATER_EQUAL, b.convert(counter, signed), 0), Rule.COUNTER_HAS_A_SIGN
            else:
                continue
            b.emit(Demand, (), holds, b.convert(counter, INT64), rule=rule)
            for each in b.current.body[start:]:
                each.free = True

    def _counts(self, test: Test) -> Iterator[Count]:
        b = self._m.b
        operation, args = b.made.get(test.condition.register, (None, ()))
        if not operation or operation.op not in _MIRRORED or test.dominators & ~b.dominators:
            return
        for (compared, bound), op in ((args, operation.op), (args[::-1], _MIRRORED[operation.op])):
            if not self._is_fixed(bound):
                continue
            register = (b.widened_from(compared) or compared).register
            for (variable, offset), slot in self._slots.items():
                counter, following = slot.registers[-1], b.cells.get(variable, {}).get(offset)
                is_stepped = isinstance(following, Operand) and register == _any_sign(b, following).register
                if (is_stepped or register == counter.register) and (step := self._step(slot, following)):
                    yield Count(op, counter, bound, *step, is_stepped)

    def _step(self, slot: Slot, value: Value) -> tuple[Operand, bool] | None:
        """The fixed amount by which every lap changes a counter, and whether that is subtracted."""
        b = self._m.b
        if isinstance(value, Pointer):
            is_counter = not slot.form.roams and value.terms == slot.value.terms and value.offset  # type: ignore[union-attr]
            return (b.integer(value.offset // slot.form.unit), False) if is_counter else None
        operation, args = (
            b.made.get(_any_sign(b, value).register, (None, ())) if isinstance(value, Operand) else (None, ())
        )
        if not operation or operation.op not in (Op.ADD, Op.SUBTRACT) or operation.result.kind == "f":
            return None
        if operation.result.itemsize < 4:  # It may wrap before it reaches its bound.
            return None
        is_counter = _any_sign(b, args[0]).register == slot.registers[0].register and self._is_fixed(args[1])
        return (args[1], operation.op is Op.SUBTRACT) if is_counter else None

    def _is_fixed(self, value: Operand, depth: int = _DEEPEST_PROOF) -> bool:
        b = self._m.b
        if value.constant is not None or value.register < self._first_register or value.register in b.specials.values():
            return True
        operation, args = b.made.get(value.register, (None, ()))
        return bool(operation and depth) and all(self._is_fixed(arg, depth - 1) for arg in args)


def _any_sign(b: Emitter, value: Operand) -> Operand:
    source = b.widened_from(value)
    return source if source and source.type.itemsize == value.type.itemsize else value


def _is_odd(step: Operand) -> bool:
    """Such a step reaches every number in the end."""
    return bool((step.constant or 0) & 1)


def _never_zero(b: Emitter, value: Operand, depth: int = _DEEPEST_PROOF) -> bool:
    """A constant, or a product of those and of the launch's sizes."""
    if value.constant is not None:
        return bool(value.constant)
    if any(register == value.register and "Dim" in name for name, register in b.specials.items()):
        return True
    operation, args = b.made.get(value.register, (None, ()))
    keeps = operation and depth and (operation.op is Op.MULTIPLY or b.widened_from(value))
    return bool(keeps) and all(_never_zero(b, arg, depth - 1) for arg in args)
