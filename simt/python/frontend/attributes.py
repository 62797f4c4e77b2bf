"""What follows a dot: coordinates, the attributes of arrays, fields, and the members of modules."""

import enum
from collections.abc import Callable
from dataclasses import replace
from difflib import get_close_matches
from functools import partial
from types import ModuleType

import numpy as np

from simt.python import numerics
from simt.python.frontend import arrays, records
from simt.python.frontend.emitter import Emitter
from simt.python.frontend.freezing import freeze
from simt.python.frontend.intrinsics.table import INTRINSICS
from simt.python.frontend.joins import in_unit
from simt.python.frontend.symbols import COORDINATES, GRID_GROUP, VECTOR_TYPES, Symbol
from simt.python.frontend.values import (
    Array,
    Composite,
    Form,
    Method,
    Scalar,
    Static,
    Value,
    describe,
    is_tuple,
    make_tuple,
    present,
    unliteral,
)

_HINTS = {
    **{name: f" Use the built-in {name}() or a loop." for name in ("min", "max")},
    **dict.fromkeys(("copy", "flatten", "ravel", "astype", "cumsum"), " A thread cannot make a new array."),
}


def _complex_part(b: Emitter, array: Array, part: int) -> Value:
    if array.type.dtype.kind != "c":
        return b.fail("Only a complex array has an imaginary part.") if part else array
    real = np.dtype(f"f{array.type.dtype.itemsize // 2}")
    view = in_unit(
        b, array, array.type._replace(dtype=real, layout="A", unit=int(np.gcd(array.type.unit, real.itemsize)))
    )
    return replace(view, offset=b.op("add", view.offset, b.constant(part * real.itemsize // view.type.unit)))


def transposed(array: Array) -> Array:
    layout = {"C": "F", "F": "C"}.get(array.type.layout, "A") if array.type.ndim > 1 else array.type.layout
    return replace(array, type=array.type._replace(layout=layout), shape=array.shape[::-1], strides=array.strides[::-1])


_OF_ARRAYS: dict[str, Callable[[Emitter, Array], Value]] = {
    "shape": lambda b, array: make_tuple(*(replace(each, literal=False) for each in array.shape)),
    "strides": lambda b, array: make_tuple(*(b.op("mul", each, b.constant(array.type.unit)) for each in array.strides)),
    "size": lambda b, array: arrays.size(b, array.shape),
    "ndim": lambda b, array: b.constant(array.type.ndim, literal=True, decisive=True),
    "itemsize": lambda b, array: b.constant(array.type.dtype.itemsize),
    "nbytes": lambda b, array: b.op("mul", arrays.size(b, array.shape), b.constant(array.type.dtype.itemsize)),
    "dtype": lambda b, array: Static(array.type.dtype),
    "T": lambda b, array: transposed(array),
    "flat": lambda b, array: Composite(Form.FLAT, (array,)),
    "real": lambda b, array: _complex_part(b, array, 0),
    "imag": lambda b, array: _complex_part(b, array, 1),
}


def attribute(b: Emitter, value: Value, name: str, key: str) -> Value:
    """`name` is how the user wrote the value."""
    value = present(value)
    if isinstance(value, Static):
        return _of_object(b, value, name, key)
    if isinstance(value, Array):
        if key in _OF_ARRAYS and not value.type.is_record:
            return _OF_ARRAYS[key](b, value)
        if key in (value.type.dtype.fields or ()) or value.type.is_record:
            return records.get_field(b, value, name, key)
        if f"array.{key}" in INTRINSICS:
            return Method(f"array.{key}", value)
    elif isinstance(value, Scalar):
        if numerics.known(f"attribute.{key}"):
            return b.apply(f"attribute.{key}", value, spelling=f".{key}")
        if f"method.{key}" in INTRINSICS or numerics.known(f"method.{key}"):
            return Method(f"method.{key}", value)
    elif isinstance(value, Composite) and key in (members := _member_names(value)):
        return unliteral(value.items[members.index(key)])
    b.fail(f"{name} is {describe(value.type)}, which has no attribute {key} in a kernel.{_HINTS.get(key, '')}")


def _member_names(value: Composite) -> tuple[str, ...]:
    if value.kind in (Form.RANGE, Form.SLICE):
        return ("start", "stop", "step")
    if value.kind in VECTOR_TYPES:
        return tuple("xyzw"[: len(value.items)])
    if isinstance(value.kind, enum.EnumType):
        return ("value",)
    return getattr(value.kind, "_fields", ()) if is_tuple(value.kind) else ()


def _of_object(b: Emitter, value: Static, name: str, key: str) -> Value:
    owner = value.value
    if isinstance(owner, Symbol) and owner.name in COORDINATES:
        if key not in ("x", "y", "z"):
            b.fail(f"{owner.name} has only x, y and z.")
        return b.special(f"{owner.name.removeprefix('cuda.')}.{key}")
    if value == Static(GRID_GROUP) and key != "sync":
        b.fail("A grid group has only sync().")
    is_namespace = isinstance(owner, ModuleType | Symbol | enum.EnumType | np.finfo | np.iinfo)
    if not (is_namespace or (isinstance(owner, np.dtype) and key in ("type", "kind"))):
        b.fail(f"A kernel cannot read attributes of {name}. Copy the value to a variable outside the kernel.")
    if not hasattr(owner, key):
        guess = get_close_matches(key, dir(owner), 1)
        b.fail(f"{name} has no attribute {key}." + (f" Did you mean {guess[0]}?" if guess else ""))
    return unliteral(freeze(b, b.frozen.value(owner, key, partial(getattr, owner, key)), f"{name}.{key}"))
