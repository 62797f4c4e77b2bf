"""`cuda.float32` and its kin, and the signatures written with them. They are simt's own, so they need no numba."""

import sys
from dataclasses import dataclass
from typing import Any

import numpy as np

from simt.python.frontend import times
from simt.python.frontend.values import (
    INT64,
    NONE,
    ArrayType,
    CompositeType,
    Static,
    Type,
    describe,
    is_tuple,
    unit_of,
)


class _PassesForNumbas:
    """Programs hand these to numba too, as in `numba.void(cuda.float32[:])`. There each acts as numba's of its name."""

    def in_numba(self) -> Any:
        raise NotImplementedError

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        return type(self.in_numba() if sys.modules.get("numba") else self)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") or not sys.modules.get("numba"):
            raise AttributeError(f"{self!r} has no attribute {name!r}")
        return getattr(self.in_numba(), name)

    def __reduce__(self) -> Any:
        return type(self), tuple(vars(self).values())


@dataclass(frozen=True, eq=False, repr=False)
class TypeName(_PassesForNumbas):
    of: Type

    @property
    def element(self) -> np.dtype | None:
        """The dtype of an array of these, if there can be one."""
        if isinstance(self.of, ArrayType):
            return self.of.dtype if self.of.is_record else None
        if isinstance(self.of, CompositeType):
            return self.of.kind.dtype if isinstance(self.of.kind, times.Time) else None
        return self.of if isinstance(self.of, np.dtype) else None

    def __call__(self, *args: Any) -> Any:
        """A signature with this result or, given a number, a cast."""
        if self.element is not None and len(args) == 1 and not is_type(args[0]):
            return self.element.type(args[0])
        return Signature(self, args)

    def __getitem__(self, axes: Any) -> "TypeName":
        """As in `float32[:, ::1]`, where a step of 1 marks the axis whose elements lie side by side."""
        axes = axes if isinstance(axes, tuple) else (axes,)
        if not all(isinstance(axis, slice) and axis.start is axis.stop is None for axis in axes):
            raise KeyError(f"An array's type is written as {self}[:] or {self}[:, ::1], with no lengths.")
        layout = "F" if len(axes) > 1 and axes[0].step == 1 else "C" if axes[-1].step == 1 else "A"
        return array_of(self, len(axes), layout)

    def __eq__(self, other: object) -> bool:
        return is_type(other) and str(self) == str(other)

    # Its hash and its spellings are numba's: dictionaries mix the two, and GPU recordings hold a signature's text.

    def __hash__(self) -> int:
        if (array := self._array) is not None:
            return hash((str(array.dtype), array.ndim, array.layout, not array.readonly, True))
        if (items := self._items) is not None:
            return hash((items[0], len(items)) if len(set(items)) == 1 else items)
        return hash(str(self))

    def __str__(self) -> str:
        if (array := self._array) is not None:
            return f"{'readonly ' * array.readonly}array({array.dtype}, {array.ndim}d, {array.layout})"
        if (items := self._items) is not None:
            is_uniform = len(set(items)) == 1
            return f"UniTuple({items[0]} x {len(items)})" if is_uniform else f"Tuple({', '.join(map(str, items))})"
        return str(self.element) if self.element is not None else "none" if self.of == NONE else describe(self.of)

    def __repr__(self) -> str:
        if (array := self._array) is not None:
            return f"Array({array.dtype}, {array.ndim}, {array.layout!r}, {array.readonly}, aligned=True)"
        return str(self)

    @property
    def _array(self) -> ArrayType | None:
        return self.of if isinstance(self.of, ArrayType) and not self.of.is_record else None

    @property
    def _items(self) -> tuple["TypeName", ...] | None:
        is_one = isinstance(self.of, CompositeType) and is_tuple(self.of.kind)
        return tuple(map(TypeName, self.of.items)) if is_one else None  # type: ignore[union-attr]

    def in_numba(self) -> Any:
        """As far as numba has a name for it."""
        from numba import from_dtype, typeof, types

        if self.element is not None:
            return types.float16 if self.element == np.float16 else from_dtype(self.element)
        if (array := self._array) is not None:
            return types.Array(named(array.dtype).in_numba(), array.ndim, array.layout, readonly=array.readonly)
        if (items := self._items) is not None:
            return types.BaseTuple.from_types([item.in_numba() for item in items], self.of.kind)  # type: ignore[union-attr]
        is_plain = isinstance(self.of, Static) and isinstance(self.of.value, str | None)
        return typeof(self.of.value) if is_plain else types.pyobject  # type: ignore[union-attr]


@dataclass(frozen=True, eq=False, repr=False)
class Signature(_PassesForNumbas):
    result: TypeName
    parameters: tuple[Any, ...]  # Some may be numba's.

    def __repr__(self) -> str:
        return f"{self.parameters} -> {self.result}"

    def in_numba(self) -> Any:
        from numba.core.typing import signature

        return signature(*map(in_numba, (self.result, *self.parameters)))


def in_numba(value: Any) -> Any:
    """numba's own for a type or a signature of ours. Anything else is returned as it is."""
    return value.in_numba() if isinstance(value, _PassesForNumbas) else value


def is_type(value: Any) -> bool:
    """Whether it is one of ours or of numba's."""
    return any(kind is TypeName or kind.__module__ == "numba.core.types.abstract" for kind in type(value).__mro__)


def named(dtype: Any) -> TypeName:
    """The type of an element of an array with this dtype."""
    dtype = np.dtype(dtype)
    if dtype.fields is not None:
        return TypeName(ArrayType(dtype, 0, "C", unit_of(dtype), is_record=True))
    return TypeName(CompositeType(times.Time(dtype), (INT64,)) if times.is_time(dtype) else dtype)


def array_of(dtype: TypeName, ndim: int, layout: str, readonly: bool = False, aligned: bool = True) -> TypeName:
    if dtype.element is None or layout not in ("A", "C", "F"):
        raise TypeError(f"there is no array of {dtype} with the layout {layout!r}")
    return TypeName(ArrayType(dtype.element, ndim, layout, unit_of(dtype.element), readonly))


def _tuple_of(items: Any) -> TypeName:
    return TypeName(CompositeType(tuple, tuple(item.of for item in items)))


_SIZED = (
    *(f"{kind}{bits}" for kind in ("int", "uint") for bits in (8, 16, 32, 64)),
    *("float16", "float32", "float64", "complex64", "complex128", "bool"),
    *("b1", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8", "c8", "c16"),
)
# These are as wide as on a GPU's Linux host, whatever this computer is.
_ALIASES = {
    **{"char": "i1", "short": "i2", "intc": "i4", "double": "f8", "boolean": "b1", "bool_": "b1"},
    **{"byte": "u1", "uchar": "u1", "ushort": "u2", "uintc": "u4"},
    **dict.fromkeys(("int_", "intp", "long_", "longlong", "ssize_t"), "i8"),
    **dict.fromkeys(("uint", "uintp", "ulong", "ulonglong", "size_t"), "u8"),
}
SCALARS = {
    **{name: named(_ALIASES.get(name, name)) for name in (*_SIZED, *_ALIASES)},
    **dict.fromkeys(("void", "none"), TypeName(NONE)),
}
# All that the text of a signature may name.
VOCABULARY: dict[str, Any] = {
    **SCALARS,
    "Array": array_of,
    "Tuple": _tuple_of,
    "UniTuple": lambda dtype, count: _tuple_of([dtype] * count),
    "NPDatetime": lambda unit: named(f"M8[{unit}]"),
    "NPTimedelta": lambda unit: named(f"m8[{unit}]"),
}
