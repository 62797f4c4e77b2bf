"""Variables that live in registers. Each is a few cells: the values last stored in it, by their offsets."""

import numpy as np

from simt.cpp.llvm import types
from simt.cpp.llvm.types import Leaf, Number, PointerTo, Type
from simt.cpp.lowering.pointers import Pointers, retyped
from simt.cpp.lowering.values import Pointer, Scalar, Variable, size_of
from simt.cpp.symbols import DeviceVariable
from simt.ir import instructions as ir
from simt.ir.arithmetic.dtypes import BOOL, INT64, unsigned
from simt.ir.builder import Operand
from simt.ir.opcodes import Op


def part_of(variable: Variable, offset: int, size: int) -> tuple[str, Type | None]:
    """The user's name for these bytes, such as "hit.at[2]", and their type if they are just one number or pointer."""
    steps = list(types.inside(variable.type, offset, size))
    _, type_, rest = steps[-1]
    is_leaf = isinstance(type_, Number | PointerTo) and not rest and type_.size == size
    return variable.name + "".join(step for step, _, _ in steps), type_ if is_leaf else None


def overlapping(cells: dict[int, Scalar], offset: int, size: int) -> list[int]:
    starts = cells if len(cells) < size + 8 else range(offset - 7, offset + size)
    return sorted(at for at in starts if at in cells and at < offset + size and offset < at + size_of(cells[at]))


class Variables:
    def __init__(self, pointers: Pointers) -> None:
        self.b, self.pointers = pointers.b, pointers

    def unset(self, variable: Variable, offset: int, dtype: np.dtype, size: int = 0) -> Operand:
        with self.b.at(variable.span):
            return self.b.emit(ir.Unset, (dtype,), variable=part_of(variable, offset, size or dtype.itemsize)[0])[0]

    def read(self, variable: Variable, offset: int, leaf: Leaf) -> Scalar:
        """The bytes as they were stored. If they are pieces of several stores, the gaps between count as zeros."""
        b, cells = self.b, self.b.cells.get(variable, {})
        if offset in cells and size_of(cells[offset]) == leaf.size:
            return cells[offset]
        starts = overlapping(cells, offset, leaf.size)
        if not starts:
            return self.unset(variable, offset, leaf.dtype)
        total = b.constant(0, unsigned(leaf.dtype))
        for start in starts:
            piece = b.convert(self._bytes_from(cells[start], max(0, offset - start)), total.type)
            total = b.binary(Op.OR, total, b.by(Op.SHIFT_LEFT, piece, 8 * max(0, start - offset)))
        return total

    def _bytes_from(self, value: Scalar, first: int) -> Operand:
        number = self.pointers.address(value)
        return self.b.by(Op.SHIFT_RIGHT, self.b.bits_as(number, unsigned(number.type)), 8 * first)

    def without(self, variable: Variable, offset: int, size: int) -> dict[int, Scalar]:
        """A copy of its cells that lacks these bytes. A cell that they cut keeps its other bytes."""
        cells = dict(self.b.cells.get(variable, {}))
        for start in overlapping(cells, offset, size):
            value = cells.pop(start)
            kept = types.integers_over(start, offset) + types.integers_over(offset + size, start + size_of(value))
            cells |= {at: self.b.convert(self._bytes_from(value, at - start), leaf.dtype) for at, leaf in kept}
        return cells

    def write(self, variable: Variable, offset: int, value: Scalar) -> None:
        b, size = self.b, size_of(value)
        name, declared = part_of(variable, offset, size)
        if isinstance(declared, PointerTo) and isinstance(value, Pointer):
            value = retyped(
                value._replace(name=name) if variable.is_shown and self._roams(value) else value, declared.target()
            )
        elif isinstance(declared, Number) and isinstance(value, Operand) and value.type.kind in "iu":
            if declared.dtype == BOOL:
                value = b.truth_in(value) or value
            elif declared.dtype.kind != "f":
                value = b.convert(value, declared.dtype)
        b.cells[variable] = self.without(variable, offset, size) | {offset: value}
        if variable.is_shown:
            self._show(variable, name, declared, value)

    def _roams(self, pointer: Pointer) -> bool:
        """Whether it takes a run to tell which array it leads into. It is then called by the variable that holds it."""
        base, b = pointer.base, self.b
        if not isinstance(base, Operand) or base.register in b.array_parameters:
            return False
        return all(each.register != base.register for each in b.allocations.values())

    def _show(self, variable: Variable, name: str, declared: Type | None, value: Scalar) -> None:
        b, names = self.b, {"variable": name, "function": variable.function}
        if isinstance(declared, PointerTo):
            pointer = self.pointers.resolve(value)
            # A variable in registers has no address, and showing a constant must not make the launch carry it.
            if isinstance(pointer.base, Operand) or (
                isinstance(pointer.base, DeviceVariable) and not pointer.base.is_fixed
            ):
                unit = pointer.granule
                where = self.pointers.buffer(pointer), self.pointers.position(pointer, unit)
                b.emit(ir.Bind, (), *where, b.constant(unit, INT64), **names)
        elif isinstance(value, Operand):
            b.emit(ir.Bind, (), b.bits_as(value, declared.dtype) if isinstance(declared, Number) else value, **names)
