"""memcpy and memset, which is also how clang copies and clears structs and arrays.

A copy goes field by field, so that each one stays as defined or undefined as it was. A GPU moves as many bytes at
once as the alignment allows: the first field of each such run stands for all of it in the costs.
"""

from collections.abc import Callable, Iterator
from math import gcd
from typing import Any

import numpy as np

from simt.cpp.llvm import types
from simt.cpp.llvm.types import Array, Leaf, Type
from simt.cpp.lowering.memory import Memory
from simt.cpp.lowering.pointers import described
from simt.cpp.lowering.values import WIDEST_ACCESS, Pointer, Scalar, Variable, size_of
from simt.cpp.lowering.variables import overlapping
from simt.ir.arithmetic.dtypes import BOOL, INT64, UINT8, unsigned
from simt.ir.builder import Operand
from simt.ir.opcodes import Op

LARGEST_IN_REGISTERS = 1024  # Bytes, of a variable and so of a copy that needs no loop.
_UNSIGNED_BYTE = types.number(UINT8)

Pieces = list[tuple[int, Leaf]]


def copy(
    m: Memory,
    target: Pointer,
    source: Pointer,
    size: Operand,
    alignments: tuple[int, ...] = (1, 1),
    may_overlap: bool = False,
    **fields: Any,
) -> None:
    b, pointers = m.b, m.pointers

    def once(target: Pointer, source: Pointer, size: int) -> None:
        _copy(m, target, source, size, [gcd(each, size) for each in alignments], fields)

    def backwards() -> Operand:
        return pointers.compare("gt", target, source) if may_overlap else b.constant(False, BOOL)

    _in_elements(m, [target, source], size, once, backwards)


def fill(m: Memory, target: Pointer, byte: Operand, size: Operand, alignment: int, **fields: Any) -> None:
    b = m.b

    def once(target: Pointer, size: int) -> None:
        for offset, leaf, access in _accesses(_pieces([target], size), gcd(alignment, size)):
            bits = b.convert(b.convert(byte, UINT8), unsigned(leaf.dtype))
            bits = b.by(Op.MULTIPLY, bits, 256**leaf.size // 255)
            m.store_bits(target.plus(offset), b.bits_as(bits, leaf.dtype), **access, **fields)

    _in_elements(m, [target], size, once, lambda: b.constant(False, BOOL))


def _in_elements(
    m: Memory, ends: list[Pointer], size: Operand, once: Callable[..., None], backwards: Callable[[], Operand]
) -> None:
    """Does a small job at once, and a large one, or one whose size it takes a run to know, in a loop."""
    b, size = m.b, m.b.convert(size, INT64)
    if size.constant is not None and 0 <= size.constant <= LARGEST_IN_REGISTERS:
        once(*ends, int(size.constant))
        return
    factor = _factor(m, size)
    elements = [types.unwrapped(end.pointee)[0].size for end in ends if end.pointee]
    step = max((each for each in elements if 0 < each <= LARGEST_IN_REGISTERS and factor % each == 0), default=1)
    ends, count = [m.pointers.in_memory(end) for end in ends], b.by(Op.FLOOR_DIVIDE, size, step)
    from_end = backwards()
    with b.counting(count) as index:
        index = b.choose(from_end, b.binary(Op.SUBTRACT, b.by(Op.SUBTRACT, count, 1), index), index)
        once(*(m.pointers.moved(end, index, step) for end in ends), step)


def _factor(m: Memory, size: Operand) -> int:
    """A number that the size is known to be a multiple of."""
    if size.constant is not None:
        return int(size.constant)
    operation, args = m.b.made.get((m.b.widened_from(size) or size).register, (None, ()))
    return int(args[1].constant or 1) if operation and operation.op is Op.MULTIPLY else 1


def _copy(
    m: Memory, target: Pointer, source: Pointer, size: int, alignments: list[int], fields: dict[str, Any]
) -> None:
    values: dict[int, Scalar]
    if isinstance(source.base, Variable):
        values = _cells(m, source.base, m.place_in(source.base, source, size), size)
    else:
        pieces = _pieces([target, source], size, with_padding=not isinstance(target.base, Variable))
        accesses, named = _accesses(pieces, alignments[1]), fields | _name(source, size)
        values = {at: m.load_bits(source.plus(at), leaf, **access, **named) for at, leaf, access in accesses}
    if isinstance(target.base, Variable):
        m.b.cells[target.base] = m.variables.without(target.base, m.place_in(target.base, target, size), size)
    stored: Pieces = [(offset, types.number(f"u{size_of(value)}")) for offset, value in sorted(values.items())]
    for offset, _, access in _accesses(stored, alignments[0]):
        m.store_bits(target.plus(offset), values[offset], carries=True, **access, **fields, **_name(target, size))


def _name(end: Pointer, size: int) -> dict[str, str]:
    """A report speaks of what the user copies, and not of the field that the copy had come to."""
    return {"array": described(end, size)[0]}


def _cells(m: Memory, variable: Variable, start: int, size: int) -> dict[int, Scalar]:
    """What these bytes of a variable hold, by offset from the first. A field that is unset stays so, by its name."""
    cells, values = m.b.cells.get(variable, {}), {}
    for at in overlapping(cells, start, size):
        first, end = max(at, start), min(at + size_of(cells[at]), start + size)
        if end - first == size_of(cells[at]):
            values[at - start] = cells[at]
        else:
            values |= {
                part - start: m.variables.read(variable, part, leaf) for part, leaf in types.integers_over(first, end)
            }
    for at, leaf in types.leaves(variable.type):
        if start <= at <= start + size - leaf.size and not overlapping(cells, at, leaf.size):
            values[at - start] = m.variables.unset(variable, at, leaf.dtype)
    return values


def _pieces(ends: list[Pointer], size: int, with_padding: bool = True) -> Pieces:
    """How to cut up the bytes. Only a variable's own type is sure, so only it may leave its padding out."""
    known = [_type_of(end, size) for end in ends]
    type_ = next((each for each in known if each and types.unwrapped(each)[0].size > 1), Array(_UNSIGNED_BYTE, size))
    found = [(at, _UNSIGNED_BYTE if leaf.dtype == np.bool_ else leaf) for at, leaf in types.leaves(type_)]
    if not with_padding and type_ is known[0]:
        return found
    ends_of_fields = [0, *(at + leaf.size for at, leaf in found)]
    gaps = map(types.integers_over, ends_of_fields, [*(at for at, _ in found), size])
    return sorted([*found, *(piece for gap in gaps for piece in gap)], key=lambda piece: piece[0])


def _type_of(pointer: Pointer, size: int) -> Type | None:
    whole, within = pointer.pointee, pointer.within
    if isinstance(pointer.base, Variable):
        whole, within = pointer.base.type, Memory.place_in(pointer.base, pointer, size)
    if whole is None or not size:
        return None
    steps = [type_ for _, type_, offset in types.inside(whole, within, min(size, whole.size)) if not offset]
    if exact := next((each for each in steps if each.size == size), None):
        return exact
    # Several elements of an array.
    parts = [type_ for _, type_, offset in types.inside(whole, within, 1) if not offset and 0 < type_.size < size]
    element = next((each for each in parts if size % each.size == 0), None)
    if element and isinstance(pointer.base, Variable) and isinstance(element, types.Struct):
        element = element if types.unwrapped(whole)[0] is element else None
    return element and Array(element, size // element.size)


def _accesses(pieces: Pieces, alignment: int) -> Iterator[tuple[int, Leaf, dict[str, int]]]:
    """Each piece, with its alignment, and with the width that it counts for in the costs."""
    run = min(alignment, WIDEST_ACCESS)
    for offset, leaf in pieces:
        if run <= leaf.size:
            yield offset, leaf, {"alignment": gcd(run, offset)}
        elif offset % run:
            yield offset, leaf, {"alignment": gcd(leaf.size, offset), "width": 0}
        else:
            yield offset, leaf, {"alignment": run, "width": run}
