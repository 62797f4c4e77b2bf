"""What an intrinsic is handed: one call of a function that has no body."""

from typing import Any, NoReturn

import numpy as np

from simt.cpp.llvm import types
from simt.cpp.llvm.types import Type
from simt.cpp.lowering.memory import Memory
from simt.cpp.lowering.values import Pointer, Value
from simt.cpp.symbols import DeviceVariable
from simt.ir import instructions as ir
from simt.ir.arithmetic.dtypes import INT64, unsigned
from simt.ir.builder import Operand


class Call:
    """An integer argument has either sign. `results` has the types of the result's leaves; a pointer's is uint64."""

    def __init__(self, memory: Memory, name: str, args: list[Value], result: Type, alignments: tuple[int, ...]) -> None:
        self.memory, self.b = memory, memory.b
        self.name, self.args, self.alignments = name, args, alignments
        self.results = tuple(leaf.dtype for _, leaf in types.leaves(result))

    def fail(self, message: str) -> NoReturn:
        self.b.fail(message)

    def argument(self, index: int, kind: Any) -> Any:
        """A user can declare a function of ours with other parameters."""
        if index >= len(self.args) or not isinstance(self.args[index], kind):
            self.fail(f"{self.name} cannot take these arguments.")
        return self.args[index]

    def number(self, index: int, dtype: np.dtype) -> Operand:
        """An argument's bits as this type. An integer of another width is converted."""
        value = self.address(self.argument(index, Operand | Pointer))
        return self.b.bits_as(value, dtype) if value.type.itemsize == dtype.itemsize else self.b.convert(value, dtype)

    def constant(self, index: int) -> int:
        value = self.argument(index, Operand).constant
        if value is None or value.dtype.kind == "f":
            self.fail(f"Argument {index + 1} of {self.name.removeprefix('__simt_')} must be known when it is compiled.")
        return int(value)

    def text(self, index: int) -> str:
        text = literal_at(self.argument(index, Pointer))
        return self.fail(f"Argument {index + 1} of {self.name} must be a string literal.") if text is None else text

    def load(self, pointer: Pointer, dtype: np.dtype, **fields: Any) -> Operand:
        return self.b.convert(self.memory.load(pointer, types.number(dtype), **fields), dtype)

    def store(self, pointer: Pointer, value: Operand | Pointer, **fields: Any) -> None:
        self.memory.store_bits(pointer, value, **fields)

    def atomic(self, update: ir.Update | str, pointer: Pointer, *operands: Operand, **fields: Any) -> Operand:
        return self.b.convert(self.memory.atomic(ir.Update(update), pointer, *operands, **fields), operands[0].type)

    def atomic_load(self, pointer: Pointer, dtype: np.dtype, device_wide: bool) -> Operand:
        nothing = self.b.constant(0, unsigned(dtype))
        return self.b.bits_as(self.atomic(ir.Update.OR, pointer, nothing, device_wide=device_wide, is_load=True), dtype)

    def moved(self, pointer: Pointer, nbytes: int | Operand) -> Pointer:
        if isinstance(nbytes, int):
            return pointer.plus(nbytes)
        return self.memory.pointers.moved(pointer, self.b.convert(nbytes, INT64), 1)

    def address(self, pointer: Pointer | Operand) -> Operand:
        return self.memory.pointers.address(pointer)

    def pointer(self, address: Operand) -> Pointer:
        return self.memory.pointers.resolve(address)


def literal_at(pointer: Pointer, errors: str = "replace") -> str | None:
    """The string, if it is known now."""
    base, offset = pointer.base, pointer.fixed_offset
    if not isinstance(base, DeviceVariable) or not base.is_fixed or offset is None or offset < 0:
        return None
    return base.initial[0][offset:].tobytes().partition(b"\0")[0].decode(errors=errors)
