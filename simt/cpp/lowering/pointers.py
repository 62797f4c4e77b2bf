"""Pointer arithmetic. A pointer stays a sum of parts until it is used, so that an access can count in elements."""

from math import gcd

from simt.cpp.llvm import types
from simt.cpp.llvm.types import Array, Struct, Type
from simt.cpp.lowering import arithmetic
from simt.cpp.lowering.emitter import Emitter
from simt.cpp.lowering.values import Axis, Choice, Pointer, Scalar, Variable
from simt.cpp.symbols import DeviceVariable, Function, Linker, Missing, Symbol, plain_name
from simt.ir import instructions as ir
from simt.ir.arithmetic.dtypes import BOOL, INT64, UINT64
from simt.ir.builder import Operand
from simt.ir.opcodes import Op
from simt.ir.program import Space
from simt.limits import MAX_LOCAL_BYTES, MAX_STATIC_SHARED_BYTES

_MOST_TERMS = 3


class Pointers:
    def __init__(self, b: Emitter, linker: Linker) -> None:
        self.b, self._linker = b, linker
        self.nowhere = b.constant(ir.NOWHERE)
        self.variables: dict[DeviceVariable, Operand] = {}  # Each launch passes those in use as further arguments.

    # ---- new pointers

    def to(self, symbol: Symbol) -> Pointer:
        if isinstance(symbol, DeviceVariable):
            is_unsized = isinstance(symbol.type, Array) and not symbol.size
            return Pointer(symbol, name=symbol.name, pointee=symbol.type.element if is_unsized else symbol.type)  # type: ignore[union-attr]
        return Pointer(symbol)

    def allocate(self, key: object, name: str, space: Space, type_: Type, is_dynamic: bool = False) -> Operand:
        limit = MAX_STATIC_SHARED_BYTES if space is Space.SHARED else MAX_LOCAL_BYTES
        if type_.size > limit:
            self.b.fail(f"{name} takes {type_.size:,} bytes of {space} memory; a GPU allows {limit:,}.")
        element, shape = types.unwrapped(type_)
        size = None if is_dynamic else max(1, type_.size)
        return self.b.allocate(key, name, space, size, types.numpy_type(element), shape)

    def resolve(self, value: Scalar, name: str = "") -> Pointer:
        """The pointer that eight bytes stand for."""
        b = self.b
        if isinstance(value, Pointer):
            return value
        address = b.bits_as(value, UINT64)
        if address.constant is not None:
            return Pointer(self.nowhere, int(address.constant.view(INT64)), name=name)

        def unpacked() -> Pointer:
            buffer, offset = b.emit(ir.Resolve, (INT64, INT64), address)
            b.remember((ir.AddressOf, buffer.register, offset.register), address)
            return Pointer(buffer, terms=((offset, 1),), name=name)

        return b.once((ir.Resolve, address.register), unpacked)

    # ---- arithmetic

    def moved(self, pointer: Pointer, count: Operand, scale: int) -> Pointer:
        """`pointer + count`. From here on only the allocation bounds it, so `&tile[0][0] + i` is no fault."""
        offset, terms = pointer.offset, dict(pointer.terms)
        for at, step in [*((axis.at, axis.stride) for axis in pointer.axes), (count, scale)]:
            if at.constant is not None:
                offset += int(at.constant) * step
            elif step:
                terms[at] = terms.get(at, 0) + step
        within = pointer.within + int(count.constant or 0) * scale
        size = pointer.pointee.size if pointer.pointee else 0
        moved = Pointer(
            pointer.base, offset, tuple(terms.items()), (), pointer.name, pointer.pointee, within % (size or 1)
        )
        if len(terms) > _MOST_TERMS:
            return moved._replace(offset=0, terms=((self.position(moved, moved.granule), moved.granule),))
        return moved

    def element(self, pointer: Pointer, subject: Type, indices: list[Operand]) -> Pointer:
        """LLVM's getelementptr."""
        if len(indices) == 1 or (indices and indices[0].constant != 0):
            pointer = self.moved(pointer, indices[0], subject.size)
        for index in indices[1:]:
            if isinstance(subject, Struct):
                _, offset, subject, _ = subject.members[index.constant]
                pointer = pointer.plus(offset)
            elif isinstance(subject, Array):
                pointer, subject = self._subscript(pointer, subject, index), subject.element
        return pointer

    def _subscript(self, pointer: Pointer, array: Array, index: Operand) -> Pointer:
        # An array of one element at the end of a struct is C's old way to write one of any length.
        if array.count < (2 if isinstance(pointer.pointee, Struct) else 1):
            return self.moved(pointer, index, array.element.size)
        axes, outer = pointer.axes, pointer.pointee
        if not (axes or pointer.terms or pointer.offset):  # clang leaves out the first subscript of tile[0][i].
            while isinstance(outer, Array) and outer.size > array.size:
                axes, outer = (*axes, Axis(self.b.constant(0), outer.count, outer.element.size)), outer.element
            axes = axes if outer and outer.size == array.size else ()
        return pointer._replace(axes=(*axes, Axis(index, array.count, array.element.size)))

    def position(self, pointer: Pointer, unit: int, with_axes: bool = True) -> Operand:
        """The offset, counted in `unit` bytes."""
        b = self.b
        total = b.constant(0)
        for at, scale in [*pointer.terms, *((axis.at, axis.stride) for axis in pointer.axes if with_axes)]:
            total = b.binary(Op.ADD, total, b.by(Op.MULTIPLY, at, scale // unit))
        return b.by(Op.ADD, total, pointer.offset // unit)

    # ---- pointers at run time

    def in_memory(self, pointer: Pointer) -> Pointer:
        """The same, with a buffer's number for its base."""
        base = pointer.base
        if isinstance(base, Choice):
            return self.in_memory(base.options[0])
        if isinstance(base, Variable):
            raise base.escape()
        if isinstance(base, Function | Missing):
            return pointer._replace(base=self.nowhere, offset=pointer.offset + base.address)
        return pointer if isinstance(base, Operand) else pointer._replace(base=self._buffer_of(base))

    def buffer(self, pointer: Pointer) -> Operand:
        base = self.in_memory(pointer).base
        assert isinstance(base, Operand)
        return base

    def _buffer_of(self, variable: DeviceVariable) -> Operand:
        if variable.space is Space.SHARED:
            return self.allocate(variable, variable.name, Space.SHARED, variable.type, variable.is_dynamic)
        if variable not in self.variables:
            self.variables[variable] = self.b.parameter(INT64, variable.name)
        return self.variables[variable]

    def heap(self) -> Operand:
        return self._buffer_of(self._linker.heap)

    def refuse_missing(self, pointer: Pointer) -> None:
        if isinstance(pointer.base, Missing):
            name = plain_name(pointer.base.symbol)
            self.b.fail(f"{name} is declared for the device, and none of the program's files defines it.")

    def address(self, value: Scalar) -> Operand:
        """What memory, or an integer, holds of a pointer."""
        if not isinstance(value, Pointer):
            return value
        b, pointer = self.b, self.in_memory(value)
        buffer, offset = self.buffer(pointer), self.position(pointer, 1)
        if buffer == self.nowhere:
            return b.convert(offset, UINT64)
        key = (ir.AddressOf, buffer.register, offset.register)
        address = b.once(key, lambda: b.emit(ir.AddressOf, (UINT64,), buffer, offset)[0])
        b.remember((ir.Resolve, address.register), pointer)
        return address

    def offsets(self, left: Pointer, right: Pointer) -> tuple[Operand, Operand, int]:
        """Of two pointers with one base, in the largest unit that they share, and that unit."""
        unit = gcd(left.granule, right.granule)
        return self.position(left, unit), self.position(right, unit), unit

    def compare(self, predicate: str, left: Pointer, right: Pointer) -> Operand:
        b = self.b
        op = arithmetic.TESTS.get(predicate[-2:]) or b.fail(f"simt does not know the comparison {predicate}.")
        if left.base == right.base:
            return b.binary(op, *self.offsets(left, right)[:2])
        if op in (Op.EQUAL, Op.NOT_EQUAL):
            for one, other in ((left, right), (right, left)):
                is_null = other.base == self.nowhere and other.fixed_offset == 0
                # Nothing else leads to a variable that is still in registers.
                is_apart = isinstance(one.base, Variable) and not isinstance(other.base, Choice)
                if is_apart or (is_null and not isinstance(one.base, Operand | Choice)):
                    return b.constant(op is Op.NOT_EQUAL, BOOL)
                if is_null:
                    nowhere = b.binary(Op.EQUAL, self.buffer(one), self.nowhere)
                    null = b.binary(Op.AND, nowhere, b.by(Op.EQUAL, self.position(one, one.granule), 0))
                    return null if op is Op.EQUAL else b.unary(Op.NOT, null)
        return b.binary(op, self.address(left), self.address(right))

    def chosen(self, condition: Operand, first: Scalar, second: Scalar) -> Scalar:
        b = self.b
        if isinstance(first, Operand) and isinstance(second, Operand):
            return b.choose(condition, first, second)
        first, second = self.resolve(first), self.resolve(second)
        if first.base != second.base:
            first, second = self.in_memory(first), self.in_memory(second)
            first = first._replace(base=b.choose(condition, self.buffer(first), self.buffer(second)))
        one, other, unit = self.offsets(first, second)
        return first._replace(offset=0, terms=((b.choose(condition, one, other), unit),), axes=())

    def difference(self, left: Pointer, right: Pointer) -> Operand:
        if left.base != right.base:
            return self.b.binary(Op.SUBTRACT, self.address(left), self.address(right))
        first, second, unit = self.offsets(left, right)
        return self.b.by(Op.MULTIPLY, self.b.binary(Op.SUBTRACT, first, second), unit)


def described(pointer: Pointer, size: int) -> tuple[str, Type | None]:
    """The user's name for the array that these bytes are in, such as "nodes.next", and their type if it is known."""
    name, found = pointer.name or "a pointer", None
    for step, type_, offset in types.inside(pointer.pointee, pointer.within, size) if pointer.pointee else ():
        name += step * step.startswith(".")
        found = type_ if not offset and type_.size == size else None
    return name, found


def retyped(pointer: Pointer, pointee: Type | None) -> Pointer:
    """As a variable that is declared to point to this type holds it."""
    if pointee is None or not pointee.size:
        return pointer
    name = pointer.name
    for step, type_, offset in types.inside(pointer.pointee, pointer.within, pointee.size) if pointer.pointee else ():
        name += step * step.startswith(".")
        if not offset and type_ == pointee:
            return pointer._replace(name=name, pointee=pointee, within=0)
    return pointer._replace(pointee=pointee, within=0)
