"""Types as they lie in memory. LLVM's have no names or signs; those from debug information have both."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np


@dataclass(frozen=True)
class Number:
    """An integer of `bits` that no register has, such as a run of bit-fields, lives in the next wider `dtype`."""

    dtype: np.dtype
    bits: int
    name: str = field(default="", compare=False)

    @property
    def size(self) -> int:
        return self.dtype.itemsize

    @property
    def alignment(self) -> int:
        return self.size

    @property
    def is_odd(self) -> bool:
        return self.bits not in (1, 8 * self.size)


@dataclass(frozen=True)
class PointerTo:
    """The target is found when it is asked for, since a struct may point to itself."""

    target: Callable[[], "Type | None"] = field(default=lambda: None, compare=False)
    is_const: bool = field(default=False, compare=False)
    dtype = np.dtype(np.uint64)
    size = alignment = 8

    @property
    def name(self) -> str:
        return f"{'const ' * self.is_const}{target.name if (target := self.target()) else 'void'} *"


@dataclass(frozen=True)
class Array:
    element: "Type"
    count: int

    @cached_property
    def size(self) -> int:
        return self.count * self.element.size

    @property
    def alignment(self) -> int:
        return self.element.alignment

    @property
    def name(self) -> str:
        element, shape = unwrapped(self)
        return element.name + "".join(f"[{count}]" for count in shape)


class Member(NamedTuple):
    """A base class has no name. A bit-field stands for the whole word that holds it."""

    name: str
    offset: int
    type: "Type"
    is_bits: bool = False


@dataclass(frozen=True)
class Struct:
    """Members overlap in a union."""

    members: tuple[Member, ...]
    size: int
    alignment: int
    name: str = field(default="", compare=False)


@dataclass(frozen=True)
class Opaque:
    """`void`, or a type that simt has no values of."""

    name: str
    size: int = 0
    alignment: int = 1


Type = Number | PointerTo | Array | Struct | Opaque
Leaf = Number | PointerTo
UNKNOWN = Opaque("unknown", 1)  # The result of an instruction that simt does not know.
VOID, POINTER = Opaque("void"), PointerTo()


def number(dtype: np.dtype | str, name: str = "") -> Number:
    dtype = np.dtype(dtype)
    return Number(dtype, 1 if dtype.kind == "b" else 8 * dtype.itemsize, name or dtype.name)


BIT, BYTE, WORD = number("bool"), number("int8"), number("int32")
WIDE = Struct((Member("", 0, number("uint64")), Member("", 8, number("uint64"))), 16, 16, "__int128")


def laid_out(types: list[Type], packed: bool, name: str) -> Struct:
    members, end, alignment = [], 0, 1
    for each in types:
        if not packed:
            end, alignment = end + -end % each.alignment, max(alignment, each.alignment)
        members.append(Member("", end, each))
        end += each.size
    return Struct(tuple(members), end + -end % alignment, alignment, name)


def unwrapped(type_: Type) -> tuple[Type, tuple[int, ...]]:
    """An array's innermost element and its shape."""
    shape: tuple[int, ...] = ()
    while isinstance(type_, Array):
        shape, type_ = (*shape, type_.count), type_.element
    return type_, shape


def parts(type_: Struct | Array) -> Iterator[tuple[int, Type]]:
    """The offset and type of each member or element."""
    if isinstance(type_, Struct):
        return ((member.offset, member.type) for member in type_.members)
    element, count = type_.element, type_.count
    return ((index * element.size, element) for index in range(count))


def leaves(type_: Type) -> list[tuple[int, Leaf]]:
    """The numbers and pointers, by offset. Those that overlap are cut into integers wherever one begins or ends."""
    if isinstance(type_, Number | PointerTo):
        return [(0, type_)]
    if isinstance(type_, Opaque) or not type_.size:
        return integers_over(0, type_.size)
    found: dict[tuple[int, int], Leaf] = {}
    for start, part in parts(type_):
        for offset, leaf in leaves(part):
            found.setdefault((start + offset, min(start + offset + leaf.size, type_.size)), leaf)
    result: list[tuple[int, Leaf]] = []
    stretches, covered = sorted(found, reverse=True), 0
    for start, end in pairwise(sorted({edge for stretch in found for edge in stretch})):
        while stretches and stretches[-1][0] <= start:
            covered = max(covered, stretches.pop()[1])
        if (whole := found.get((start, end))) and whole.size == end - start:
            result.append((start, whole))
        elif end <= covered:
            result += integers_over(start, end)
    return result


def integers_over(start: int, end: int) -> list[tuple[int, Leaf]]:
    """The fewest aligned integers that cover these bytes."""
    result: list[tuple[int, Leaf]] = []
    while start < end:
        size = next(size for size in (8, 4, 2, 1) if start % size == 0 and start + size <= end)
        result.append((start, number(f"u{size}")))
        start += size
    return result


def inside(type_: Type, offset: int, size: int) -> Iterator[tuple[str, Type, int]]:
    """Ever smaller parts that hold these bytes, from the whole on: each one's step, type, and the offset in it.

    A step is such as ".next" or "[3]".
    """
    step = ""
    while True:
        yield step, type_, offset
        if isinstance(type_, Array) and 0 < size <= type_.element.size:
            index, offset = divmod(offset, type_.element.size)
            step, type_ = f"[{index}]", type_.element
            continue
        members = type_.members if isinstance(type_, Struct) else ()
        holding = [each for each in members if each.offset <= offset <= each.offset + each.type.size - size]
        if not holding:
            return
        member = min(holding, key=lambda each: (each.is_bits, each.type.size))
        step = f".{member.name}" if member.name and not member.is_bits else ""
        type_, offset = member.type, offset - member.offset


def numpy_type(type_: Type) -> np.dtype:
    """A struct is a record, with its base classes' fields among its own. A pointer is its address."""
    if isinstance(type_, Number | PointerTo):
        return type_.dtype
    if isinstance(type_, Array):
        element, shape = unwrapped(type_)
        return np.dtype((numpy_type(element), shape))
    fields = {name: (numpy_type(part), offset) for name, offset, part in named_members(type_) if part.size}
    formats, offsets = [each[0] for each in fields.values()], [each[1] for each in fields.values()]
    return np.dtype({"names": list(fields), "formats": formats, "offsets": offsets, "itemsize": max(1, type_.size)})


def named_members(type_: Type, start: int = 0) -> Iterator[tuple[str, int, Type]]:
    """What `value.name` can reach, but for bit-fields."""
    for member in type_.members if isinstance(type_, Struct) else ():
        if not member.name and isinstance(member.type, Struct):
            yield from named_members(member.type, start + member.offset)
        elif not member.is_bits:
            yield member.name or f"f{start + member.offset}", start + member.offset, member.type
