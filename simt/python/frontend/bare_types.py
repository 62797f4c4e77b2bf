"""As much of `numba.core.types` as a signature needs, for where numba cannot be installed, such as a browser."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np


class Signature(NamedTuple):
    return_type: "Type"
    args: tuple["Type", ...]

    def __repr__(self) -> str:
        return f"{self.args} -> {self.return_type}"


class Type:
    def __call__(self, *args: Any) -> Any:
        return Signature(self, args)

    def __getitem__(self, axes: Any) -> "Array":
        """As in `float32[:, ::1]`, where a step of 1 marks the axis whose elements lie side by side."""
        steps = [axis.step for axis in (axes if isinstance(axes, tuple) else [axes])]
        return Array(self, len(steps), "C" if steps[-1] == 1 else "F" if steps[0] == 1 else "A")


@dataclass(frozen=True)
class Element(Type):
    dtype: np.dtype

    def __call__(self, *args: Any) -> Any:
        """Given a number, it is a cast."""
        is_cast = len(args) == 1 and not isinstance(args[0], Type)
        return self.dtype.type(args[0]) if is_cast else super().__call__(*args)

    def __repr__(self) -> str:
        return str(self.dtype)


@dataclass(frozen=True)
class Array(Type):
    dtype: Type
    ndim: int
    layout: str
    readonly: bool = False

    @property
    def mutable(self) -> bool:
        return not self.readonly

    def __repr__(self) -> str:
        return f"{'readonly ' * self.readonly}array({self.dtype}, {self.ndim}d, {self.layout})"


class BaseTuple(Type, tuple):  # type: ignore[misc]
    @classmethod
    def from_types(cls, items: Any, kind: type = tuple) -> "BaseTuple":
        return cls(items)


class NoneType(Type):
    def __repr__(self) -> str:
        return "none"


class EnumMember(Type):
    """No signature can be given one here."""


def UniTuple(dtype: Type, count: int) -> BaseTuple:
    return BaseTuple([dtype] * count)


def from_dtype(dtype: np.dtype) -> Element:
    return Element(np.dtype(dtype))


Tuple = BaseTuple
void = none = NoneType()

_SIZED = [f"{kind}{bits}" for kind in ("int", "uint") for bits in (8, 16, 32, 64)]
_SIZED += ["float16", "float32", "float64", "complex64", "complex128"]
_SHORT = ["b1", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f4", "f8", "c8", "c16"]
# These are as wide as on a GPU's host, whatever this computer is.
_ALIASES = {
    **{"intp": "i8", "int_": "i8", "uintp": "u8", "uint": "u8", "size_t": "u8", "intc": "i4", "uintc": "u4"},
    **{"double": "f8", "boolean": "b1", "bool_": "b1", "byte": "u1"},
}
globals().update({name: Element(np.dtype(_ALIASES.get(name, name))) for name in (*_SIZED, *_SHORT, *_ALIASES)})
