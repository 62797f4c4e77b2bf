"""What is known of a value while a kernel is lowered."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from math import gcd
from typing import Any, NamedTuple

from simt.cpp.llvm.types import Type
from simt.cpp.symbols import Symbol
from simt.ir.builder import Operand
from simt.source import Span

WIDEST_ACCESS = 16


@dataclass(eq=False)
class Site:
    """One inlined call. It keeps what earlier tries at lowering it have found out."""

    calls: dict[Hashable, "Site"] = field(default_factory=dict)
    variables: dict[str, "Variable"] = field(default_factory=dict)
    forms: dict[Hashable, dict[Any, Any]] = field(default_factory=dict)  # Of what changes in each of its loops.
    is_recursive: bool = False


class Retry(Exception):
    """A guess about this call was wrong. The Site has been put right, and its lowering starts again."""

    def __init__(self, site: Site) -> None:
        self.site = site


@dataclass(eq=False)
class Variable:
    """A local variable, taken to live in registers until something needs its address at run time."""

    name: str
    type: Type
    site: Site
    function: str
    span: Span
    is_shown: bool  # Whether it is one of the user's.
    in_memory: bool = False

    def escape(self) -> Retry:
        self.in_memory = True
        return Retry(self.site)


@dataclass(eq=False)
class Choice:
    """One of several places in variables that live in registers, as `std::max` returns. It can only be read.

    The selector is the place of one of the `options`, or is -1 for the place `elsewhere`, in memory.
    """

    selector: Operand
    options: list["Pointer"]
    elsewhere: "Pointer | None"


class Axis(NamedTuple):
    """A subscript of a declared array. The stride is in bytes."""

    at: Operand
    extent: int
    stride: int


class Pointer(NamedTuple):
    """The byte `offset`, plus each term times its scale, plus each axis, from the start of `base`.

    `name`, `pointee` and the offset `within` that only choose words and signs, so they need not be exact.
    """

    base: Operand | Variable | Choice | Symbol  # An Operand is a buffer's number.
    offset: int = 0
    terms: tuple[tuple[Operand, int], ...] = ()
    axes: tuple[Axis, ...] = ()
    name: str = ""
    pointee: Type | None = None
    within: int = 0

    @property
    def granule(self) -> int:
        """A power of two of which every part of the offset is a multiple."""
        return gcd(
            WIDEST_ACCESS, self.offset, *(scale for _, scale in self.terms), *(axis.stride for axis in self.axes)
        )

    @property
    def fixed_offset(self) -> int | None:
        """If it is known now, and every subscript is within its array."""
        if self.terms or not all(at.constant is not None and 0 <= at.constant < n for at, n, _ in self.axes):
            return None
        return self.offset + sum(int(axis.at.constant) * axis.stride for axis in self.axes)

    def plus(self, nbytes: int) -> "Pointer":
        """Further into the same element."""
        return self._replace(offset=self.offset + nbytes, within=self.within + nbytes) if nbytes else self


Scalar = Operand | Pointer
Value = Any  # A Scalar, a plain tuple of values for a struct or an array, or None for void.
Cells = dict[Variable, dict[int, Scalar]]  # By offset. An inner dictionary is never changed, so it can be shared.


def size_of(value: Scalar) -> int:
    return 8 if isinstance(value, Pointer) else value.type.itemsize
