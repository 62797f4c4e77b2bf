"""What an expression stands for while a kernel is lowered, and the type of each such value."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import Enum, IntEnum, auto
from math import gcd
from types import ModuleType
from typing import Any, NamedTuple, TypeGuard

import numpy as np

from simt.ir.builder import Operand
from simt.python import numerics

BOOL, INT32, INT64, UINT32, UINT64, FLOAT32, FLOAT64 = map(np.dtype, ("?", "i4", "i8", "u4", "u8", "f4", "f8"))
_MOST_DESCRIBED = 6


@dataclass(unsafe_hash=True, slots=True)
class Scalar(Operand):
    literal: bool = False  # numba knows the value too, so it can size an array.
    decisive: bool = False  # numba drops the branch that a test of it rules out.
    began_as_literal: bool = False
    from_end: bool = False  # Written with a minus sign, so as an index it is meant to count from the end.


class ArrayType(NamedTuple):
    """Offsets and strides count `unit` bytes. A record is an array of no dimensions that has fields."""

    dtype: np.dtype
    ndim: int
    layout: str  # "C" or "F" if contiguous, else "A".
    unit: int
    readonly: bool = False
    is_record: bool = False
    aligned: bool = True  # False for the fields of packed records, which a GPU moves a byte at a time.

    def __str__(self) -> str:
        return "a record" if self.is_record else f"a {self.ndim}-D {self.dtype} array"


@dataclass(frozen=True, slots=True)
class Array:
    type: ArrayType
    buffer: Scalar
    offset: Scalar
    shape: tuple[Scalar, ...]
    strides: tuple[Scalar, ...]


class Form(Enum):
    """Kinds of Composite, besides `tuple`, named tuple classes, enum classes, vector types and times."""

    RANGE = auto()
    SLICE = auto()
    ENUMERATE = auto()
    ZIP = auto()
    FLAT = auto()
    NDINDEX = auto()
    UNROLLED = auto()  # A tuple under literal_unroll.
    OPTIONAL = auto()  # Whether there is a value, and the value.


class CompositeType(NamedTuple):
    kind: Any
    items: tuple["Type", ...]


@dataclass(frozen=True, slots=True)
class Composite:
    kind: Any
    items: tuple["Value", ...]

    @property
    def type(self) -> CompositeType:
        return CompositeType(self.kind, tuple(item.type for item in self.items))


@dataclass(frozen=True, slots=True, eq=False)
class Static:
    """An object that is known now and takes no register: a module, function, type or string, or None."""

    value: Any

    @property
    def type(self) -> "Static":
        return self

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Static) and type(self.value) is type(other.value) and self.value == other.value

    def __hash__(self) -> int:
        return hash(type(self.value))


@dataclass(frozen=True, slots=True)
class Conflict:
    """A variable whose types on two paths have nothing in common. That is an error only if it is read."""

    reason: str

    @property
    def type(self) -> "Conflict":
        return self


@dataclass(frozen=True, slots=True)
class Method:
    name: str
    receiver: "Value"

    @property
    def type(self) -> Conflict:
        return Conflict(f"the method {self.name}")


Value = Scalar | Array | Composite | Static | Conflict | Method
Type = np.dtype | ArrayType | CompositeType | Static | Conflict
NONE = Static(None)


def make_tuple(*items: Value) -> Composite:
    return Composite(tuple, items)


def is_tuple(kind: Any) -> bool:
    return isinstance(kind, type) and issubclass(kind, tuple)


def tuple_items(value: Value) -> tuple[Value, ...] | None:
    return value.items if isinstance(value, Composite) and is_tuple(value.kind) else None


def is_form(value: Any, form: Form) -> TypeGuard[Composite]:
    """It works on types too."""
    return getattr(value, "kind", None) is form


def is_iterator(value: Value) -> bool:
    """numba would use it up as it goes."""
    return isinstance(value, Composite) and value.kind in (Form.ZIP, Form.ENUMERATE, Form.NDINDEX)


def present(value: Value) -> Value:
    """What an optional value holds. If it is None, that is undefined, and using it is a fault."""
    return value.items[1] if is_form(value, Form.OPTIONAL) else value


def is_int_enum(value: Any) -> TypeGuard[Composite]:
    kind = getattr(value, "kind", None)
    return isinstance(kind, type) and issubclass(kind, IntEnum)


def scalars(value: Value) -> Iterator[Scalar]:
    """The registers of a value, in a fixed order."""
    if isinstance(value, Scalar):
        yield value
    elif isinstance(value, Array):
        yield from (value.buffer, value.offset, *value.shape, *value.strides)
    elif isinstance(value, Composite):
        for item in value.items:
            yield from scalars(item)


def literals(value: Value) -> tuple[Scalar, ...]:
    """The parts whose very values numba compiles a function for."""
    return tuple(part for part in scalars(value) if part.literal and part.type.kind in "biu")


def scalar_types(of: Type) -> Iterator[np.dtype]:
    if isinstance(of, np.dtype):
        yield of
    elif isinstance(of, ArrayType):
        yield from [INT64] * (2 + 2 * of.ndim)
    elif isinstance(of, CompositeType):
        for item in of.items:
            yield from scalar_types(item)


def assemble(of: Type, parts: Iterator[Scalar]) -> Value:
    """The inverse of `scalars`."""
    if isinstance(of, np.dtype):
        return next(parts)
    if isinstance(of, ArrayType):
        buffer, offset, *axes = (next(parts) for _ in range(2 + 2 * of.ndim))
        return Array(of, buffer, offset, tuple(axes[: of.ndim]), tuple(axes[of.ndim :]))
    if isinstance(of, CompositeType):
        return Composite(of.kind, tuple(assemble(item, parts) for item in of.items))
    return of


def indecisive(value: Value) -> Value:
    """The value as a called function sees it."""
    if isinstance(value, Scalar) and value.decisive:
        return replace(value, decisive=False)
    return Composite(value.kind, tuple(map(indecisive, value.items))) if isinstance(value, Composite) else value


def unliteral(value: Value) -> Value:
    """The value where numba knows only its type."""
    if isinstance(value, Scalar):
        return replace(value, literal=False, decisive=False)
    return Composite(value.kind, tuple(map(unliteral, value.items))) if isinstance(value, Composite) else value


def same_type(a: Type | None, b: Type | None) -> bool:
    """A dtype compares equal to anything that NumPy could make it from, None included."""
    if type(a) is not type(b):
        return False
    if isinstance(a, CompositeType) and isinstance(b, CompositeType):
        return a.kind == b.kind and len(a.items) == len(b.items) and all(map(same_type, a.items, b.items))
    return bool(a == b)


def unify(a: Type, b: Type) -> Type:
    """The type of a variable that is `a` on one path and `b` on another."""
    if same_type(a, b) or isinstance(a, Conflict):
        return a
    if isinstance(b, Conflict):
        return b
    if _may_be_none(a) or _may_be_none(b):
        held = [_held(each) for each in (a, b) if not same_type(each, NONE)]
        inner = unify(held[0], held[-1])
        return inner if isinstance(inner, Conflict) else CompositeType(Form.OPTIONAL, (BOOL, inner))
    if any(map(is_int_enum, (a, b))) and any(isinstance(each, np.dtype) and each == INT64 for each in (a, b)):
        return INT64
    if isinstance(a, np.dtype) and isinstance(b, np.dtype) and (both := numerics.unify(a, b)) is not None:
        return both
    if isinstance(a, ArrayType) and isinstance(b, ArrayType) and (*a[:2], a.is_record) == (*b[:2], b.is_record):
        layout = a.layout if a.layout == b.layout else "A"
        return a._replace(
            layout=layout, unit=gcd(a.unit, b.unit), readonly=a.readonly or b.readonly, aligned=a.aligned and b.aligned
        )
    if (
        isinstance(a, CompositeType)
        and isinstance(b, CompositeType)
        and (a.kind, len(a.items)) == (b.kind, len(b.items))
        and (a.kind is tuple or not is_tuple(a.kind))  # numba does not unify named tuples.
    ):
        items = tuple(map(unify, a.items, b.items))
        if not any(isinstance(item, Conflict) for item in items):
            return CompositeType(a.kind, items)
    return Conflict(f"{describe(a)} on one path and {describe(b)} on another")


def _held(of: Type) -> Type:
    return of.items[1] if isinstance(of, CompositeType) and of.kind is Form.OPTIONAL else of


def _may_be_none(of: Type) -> bool:
    return same_type(of, NONE) or is_form(of, Form.OPTIONAL)


def describe(of: Type) -> str:
    """A type, in words."""
    if isinstance(of, CompositeType):
        if is_tuple(of.kind):
            listed = [*map(describe, of.items[:_MOST_DESCRIBED]), *["..."] * (len(of.items) > _MOST_DESCRIBED)]
            return f"a {of.kind.__name__} ({', '.join(listed)})"
        if of.kind is Form.OPTIONAL:
            return f"{describe(of.items[1])} or None"
        return f"a {of.kind.name.lower() if isinstance(of.kind, Form) else getattr(of.kind, '__name__', of.kind)}"
    if isinstance(of, Static):
        if isinstance(of.value, str):
            return f"the string {of.value!r}"
        kind = "the module" if isinstance(of.value, ModuleType) else "the type" if isinstance(of.value, type) else ""
        return f"{kind or 'the function'} {of.value.__name__}" if hasattr(of.value, "__name__") else repr(of.value)
    return of.reason if isinstance(of, Conflict) else str(of)


def unit_of(dtype: np.dtype) -> int:
    """The largest step in bytes that reaches every scalar in an element."""
    if dtype.subdtype:
        return unit_of(dtype.base)
    if dtype.kind in "SU":
        return 1
    fields = (dtype.fields or {}).values()
    return gcd(dtype.itemsize, *(gcd(field[1], unit_of(field[0])) for field in fields)) or 1


def alignment_of(dtype: np.dtype) -> int:
    """To a GPU a record is plain bytes, and a complex number two floats."""
    base = dtype.base
    return 1 if base.fields is not None else base.itemsize // 2 if base.kind == "c" else base.itemsize


def is_element_type(dtype: np.dtype) -> bool:
    if dtype.fields is not None:
        return all(is_element_type(field[0].base) or field[0].base.kind in "SU" for field in dtype.fields.values())
    if dtype.kind in "mM":
        return dtype.isnative and np.datetime_data(dtype)[1] == 1  # numba has no unit such as ten years.
    return dtype.isnative and (dtype.kind in "biu" or dtype.char in "efdFD")
