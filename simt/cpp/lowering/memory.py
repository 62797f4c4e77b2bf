"""Loads, stores and atomics through any pointer: to a variable in registers, to a constant, or into memory."""

from math import gcd
from typing import Any

import numpy as np

from simt.cpp.llvm import types
from simt.cpp.llvm.types import Array, Leaf, Number, PointerTo, Struct, Type
from simt.cpp.lowering.emitter import Emitter
from simt.cpp.lowering.pointers import Pointers, described
from simt.cpp.lowering.values import Choice, Pointer, Scalar, Value, Variable, size_of
from simt.cpp.lowering.variables import Variables
from simt.cpp.lowering.window import Window
from simt.cpp.symbols import DeviceVariable, Linker
from simt.ir import instructions as ir
from simt.ir.arithmetic.dtypes import BOOL, UINT8, unsigned
from simt.ir.builder import Operand
from simt.ir.opcodes import Op
from simt.ir.program import BasicBlock


class Memory:
    """`fields` go to the instruction, if one is needed."""

    def __init__(self, b: Emitter, linker: Linker) -> None:
        self.b = b
        self.pointers = Pointers(b, linker)
        self.variables = Variables(self.pointers)
        self.window = Window(self.pointers)

    def load(self, pointer: Pointer, type_: Type, **fields: Any) -> Value:
        b = self.b
        if isinstance(type_, Struct | Array):
            return tuple(self.load(pointer.plus(at), part, **_inner(fields, at)) for at, part in types.parts(type_))
        leaf = self.leaf(type_)
        if isinstance(leaf, Number) and leaf.is_odd:
            total = b.constant(0, unsigned(leaf.dtype))
            for at, piece in _pieces(leaf):
                part = b.convert(self.load(pointer.plus(at), piece, alignment=1), piece.dtype)
                total = b.binary(Op.OR, total, b.by(Op.SHIFT_LEFT, b.convert(part, total.type), 8 * at))
            return total
        value = self.load_bits(pointer, leaf, **fields)
        if isinstance(leaf, PointerTo):
            if isinstance(value, Pointer):
                return value
            name, declared = described(pointer, leaf.size)
            resolved = self.pointers.resolve(value, name)
            return (
                resolved._replace(pointee=declared.target(), within=0) if isinstance(declared, PointerTo) else resolved
            )
        number = self.pointers.address(value)
        return number if number.type.kind in "iu" and leaf.dtype.kind in "iu" else b.bits_as(number, leaf.dtype)

    def load_bits(self, pointer: Pointer, leaf: Leaf, **fields: Any) -> Scalar:
        """As many bytes as the leaf has, as whatever type they are to be had."""
        base = pointer.base
        if isinstance(base, Variable):
            return self.variables.read(base, self.place_in(base, pointer, leaf.size), leaf)
        if isinstance(base, Choice) and (offset := pointer.fixed_offset) is not None:
            return self._load_chosen(base, offset, leaf, fields)
        at = pointer.fixed_offset if isinstance(base, DeviceVariable) and base.is_fixed else None
        if isinstance(base, DeviceVariable) and at is not None and 0 <= at <= base.size - leaf.size:
            contents, pointers = base.initial
            if at in pointers and leaf.size == 8:
                target, offset = pointers[at]
                return self.pointers.to(target).plus(offset)
            if all(start + 8 <= at or at + leaf.size <= start for start in pointers):
                return self.b.constant(contents[at : at + leaf.size].view(leaf.dtype)[0], leaf.dtype)
        return self._access(ir.Load, pointer, self._signed_as_declared(pointer, leaf.dtype), **fields)[0]

    def _load_chosen(self, choice: Choice, offset: int, leaf: Leaf, fields: dict[str, Any]) -> Scalar:
        b = self.b
        values = [self.load_bits(option.plus(offset), leaf) for option in choice.options]
        value = values[0]
        # Even a single option is selected, since the selector is unset if the pointer is.
        for number, other in list(enumerate(values))[len(values) > 1 or choice.elsewhere is not None :]:
            value = self.pointers.chosen(b.by(Op.EQUAL, choice.selector, number), other, value)
        if choice.elsewhere is None:
            return value
        held, meeting = self.pointers.address(value), BasicBlock()
        result, dominators = b.register(held.type if held.type != BOOL else UINT8), b.dominators
        for edge, in_memory in zip(b.fork(b.by(Op.LESS, choice.selector, 0)), (True, False), strict=True):
            b.take_up(edge)
            found = self.load_bits(choice.elsewhere.plus(offset), leaf, **fields) if in_memory else held
            b.move([result], [b.bits_as(self.pointers.address(found), result.type)])
            b.jump(meeting)
        b.open(meeting)
        b.start_stretch(dominators)
        return result

    def store(self, pointer: Pointer, type_: Type, value: Value, **fields: Any) -> None:
        b = self.b
        if isinstance(type_, Struct | Array):
            for (at, part), item in zip(types.parts(type_), value, strict=True):
                self.store(pointer.plus(at), part, item, **_inner(fields, at) | {"carries": True})
        elif isinstance(leaf := self.leaf(type_), Number) and leaf.is_odd:
            for at, piece in _pieces(leaf):
                bits = b.convert(b.by(Op.SHIFT_RIGHT, value, 8 * at), piece.dtype)
                self.store_bits(pointer.plus(at), bits, alignment=1)
        else:
            self.store_bits(pointer, value, **fields)

    def store_bits(self, pointer: Pointer, value: Scalar, **fields: Any) -> None:
        if isinstance(pointer.base, Variable):
            self.variables.write(pointer.base, self.place_in(pointer.base, pointer, size_of(value)), value)
            return
        number = self.pointers.address(value)
        _, declared = described(pointer, number.type.itemsize)
        if declared == types.BIT:
            number = self.b.truth_in(number) or number
        number = self.b.convert(number, self._signed_as_declared(pointer, number.type))
        self._access(ir.Store, pointer, number.type, number, **fields)

    def atomic(self, update: ir.Update, pointer: Pointer, *operands: Operand, **fields: Any) -> Operand:
        dtype = operands[0].type
        if update not in (ir.Update.MIN, ir.Update.MAX, ir.Update.INC, ir.Update.DEC):
            dtype = self._signed_as_declared(pointer, dtype)
        converted = (self.b.convert(operand, dtype) for operand in operands)
        return self._access(ir.Atomic, pointer, dtype, *converted, update=update, **fields)[0]

    def leaf(self, type_: Type) -> Leaf:
        if not isinstance(type_, Number | PointerTo):
            self.b.fail(f"simt cannot compute with {type_.name or 'a struct'} here.")
        return type_

    @staticmethod
    def place_in(variable: Variable, pointer: Pointer, size: int) -> int:
        """If the access is not plainly within the variable, it is made in memory, where the machine checks it."""
        offset = pointer.fixed_offset
        if offset is None or not 0 <= offset <= variable.type.size - size:
            raise variable.escape()
        return offset

    @staticmethod
    def _signed_as_declared(pointer: Pointer, dtype: np.dtype) -> np.dtype:
        _, declared = described(pointer, dtype.itemsize)
        is_integer = isinstance(declared, Number | PointerTo) and declared.dtype.kind in "iu"
        return declared.dtype if is_integer and dtype.kind in "iu" else dtype  # type: ignore[union-attr]

    def _access(
        self, kind: type[ir.Indexed], pointer: Pointer, dtype: np.dtype, *operands: Operand, **fields: Any
    ) -> list[Operand]:
        b, size = self.b, dtype.itemsize
        self.pointers.refuse_missing(pointer)
        pointer = self.pointers.in_memory(pointer)
        unit, alignment = gcd(size, pointer.granule), fields.pop("alignment", size)
        args = [self.pointers.buffer(pointer), self.pointers.position(pointer, unit, with_axes=False)]
        for index, extent, stride in pointer.axes:
            args += [index, b.constant(extent), b.constant(stride // unit)]
        if pointer.granule % alignment == 0:  # Nothing is left to check.
            alignment = unit
        fields.setdefault("array", described(pointer, size)[0])
        fields |= {"axes": len(pointer.axes), "unit": unit, "alignment": alignment}
        fields["is_part"] = pointer.pointee is not None and types.unwrapped(pointer.pointee)[0].size > size
        return b.emit(kind, () if kind is ir.Store else (dtype,), *args, *operands, dtype=dtype, **fields)

    def truth(self, pointer: Pointer, **fields: Any) -> Operand:
        """Loads a byte that is about to be used as a bool."""
        is_bool = not isinstance(pointer.base, Variable | Choice) and described(pointer, 1)[1] == types.BIT
        value = self.load(pointer, types.BIT if is_bool else types.BYTE, **fields)
        return self.b.convert(value, types.BYTE.dtype) if value.type == BOOL else value


def _pieces(odd: Number) -> list[tuple[int, Leaf]]:
    return types.integers_over(0, -(-odd.bits // 8))


def _inner(fields: dict[str, Any], offset: int) -> dict[str, Any]:
    return fields | {"alignment": gcd(fields.get("alignment", 1), offset, 8)}
