"""A loop is lowered on a guess at which cells it changes. If its end proves the guess wrong, it is lowered again."""

from typing import NamedTuple

from simt.cpp.lowering.emitter import Emitter
from simt.cpp.lowering.joins import Cell, Form, Slot, fill_slots, form_of, same, with_slots
from simt.cpp.lowering.memory import Memory
from simt.cpp.lowering.values import Pointer, Variable, size_of
from simt.ir.builder import Operand
from simt.ir.opcodes import Op
from simt.ir.program import BasicBlock

_ORDERINGS = (Op.LESS, Op.LESS_EQUAL, Op.GREATER, Op.GREATER_EQUAL, Op.NOT_EQUAL)
_DEEPEST_PROOF = 6


class Test(NamedTuple):
    """The condition of a branch out of the loop."""

    condition: Operand
    dominators: int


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

    def repeat(self, own: list[Variable]) -> bool:
        """Jumps to the top, unless the guess was wrong. `own` are the variables that end with each lap."""
        m, b = self._m, self._m.b
        for variable in own:
            b.cells.pop(variable, None)
        if self._learn():
            return False
        counted = self._is_counted()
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

    def _is_counted(self) -> bool:
        """Whether every lap tests a counter, which only ever takes a fixed step, against something fixed."""
        b = self._m.b
        counters = {slot.registers[-1].register for cell, slot in self._slots.items() if self._steps(cell, slot)}
        for condition, dominators in self.tests:
            operation, args = b.made.get(condition.register, (None, ()))
            if operation and operation.op in _ORDERINGS and dominators & ~b.dominators == 0:
                for counter, bound in (args, args[::-1]):
                    if (b.widened_from(counter) or counter).register in counters and self._is_fixed(bound):
                        return True
        return False

    def _steps(self, cell: Cell, slot: Slot) -> bool:
        b, value = self._m.b, self._m.b.cells.get(cell[0], {}).get(cell[1])
        if isinstance(value, Pointer):
            return not slot.form.roams and value.terms == slot.value.terms and value.offset != 0  # type: ignore[union-attr]
        operation, args = b.made.get(_any_sign(b, value).register, (None, ())) if value else (None, ())
        if not operation or operation.op not in (Op.ADD, Op.SUBTRACT) or operation.result.kind == "f":
            return False
        if operation.result.itemsize < 4:  # It may wrap before it reaches its bound.
            return False
        return _any_sign(b, args[0]).register == slot.registers[0].register and _never_zero(b, args[1])

    def _is_fixed(self, value: Operand, depth: int = _DEEPEST_PROOF) -> bool:
        b = self._m.b
        if value.constant is not None or value.register < self._first_register or value.register in b.specials.values():
            return True
        operation, args = b.made.get(value.register, (None, ()))
        return bool(operation and depth) and all(self._is_fixed(arg, depth - 1) for arg in args)


def _any_sign(b: Emitter, value: Operand) -> Operand:
    source = b.widened_from(value)
    return source if source and source.type.itemsize == value.type.itemsize else value


def _never_zero(b: Emitter, value: Operand, depth: int = _DEEPEST_PROOF) -> bool:
    """A constant, or a product of those and of the launch's sizes."""
    if value.constant is not None:
        return bool(value.constant)
    if any(register == value.register and "Dim" in name for name, register in b.specials.items()):
        return True
    operation, args = b.made.get(value.register, (None, ()))
    keeps = operation and depth and (operation.op is Op.MULTIPLY or b.widened_from(value))
    return bool(keeps) and all(_never_zero(b, arg, depth - 1) for arg in args)
