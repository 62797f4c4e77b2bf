"""Whatever has a length and items: tuples, ranges, arrays, `enumerate` and `zip`. Loops count through these."""

from collections.abc import Callable
from functools import reduce
from typing import NamedTuple

from simt.frontend import arrays
from simt.frontend.builder import Builder
from simt.frontend.joins import coerce
from simt.frontend.values import (
    INT64,
    NONE,
    Array,
    ArrayType,
    Composite,
    Conflict,
    Form,
    Scalar,
    Type,
    Value,
    assemble,
    describe,
    is_tuple,
    make_tuple,
    same_type,
    scalars,
    unify,
)
from simt.ir import instructions as ir


class Sequence(NamedTuple):
    length: Scalar
    item: Callable[[Scalar], Value]  # Emits the code for the item at an int64 position.


def sequence(b: Builder, value: Value, name: str) -> Sequence:
    if isinstance(value, Array) and value.shape:
        return Sequence(value.shape[0], lambda position: arrays.get_item(b, value, name, position))
    if isinstance(value, Composite):
        if is_tuple(value.kind):
            return Sequence(b.constant(len(value.items)), lambda position: _choose(b, value, position))
        if value.kind in _FORMS:
            return _FORMS[value.kind](b, name, *value.items)
    b.fail(f"A kernel cannot loop over {describe(value.type)}.")


def _range(b: Builder, name: str, start: Scalar, stop: Scalar, step: Scalar) -> Sequence:
    first, last, stride = (b.cast(each, INT64) for each in (start, stop, step))
    if stride.constant == 1:
        length = last if first.constant == 0 else b.op("sub", last, first)  # If it is negative, no trip is made.
    else:
        length = b.compute(arrays.RANGE_LENGTH, first, last, stride)
    return Sequence(length, lambda position: b.cast(b.op("add", first, b.op("mul", position, stride)), start.type))


def _enumerate(b: Builder, name: str, inner: Value, start: Scalar) -> Sequence:
    length, item = sequence(b, inner, name)
    return Sequence(length, lambda position: make_tuple(b.op("add", start, position), item(position)))


def _zip(b: Builder, name: str, *inner: Value) -> Sequence:
    parts = [sequence(b, each, name) for each in inner]
    length = reduce(lambda one, other: b.apply("builtins.min", one, other), (part.length for part in parts))
    return Sequence(length, lambda position: make_tuple(*(part.item(position) for part in parts)))


def _flat(b: Builder, name: str, array: Array) -> Sequence:
    return Sequence(arrays.size(b, array), lambda at: arrays.get_item(b, array, name, arrays.unravel(b, array, at)))


_FORMS: dict[Form, Callable[..., Sequence]] = {
    Form.RANGE: _range,
    Form.ENUMERATE: _enumerate,
    Form.ZIP: _zip,
    Form.FLAT: _flat,
}


def _alike(item: Type, of: Type) -> bool:
    return isinstance(of, ArrayType) or same_type(item, of)


def _choose(b: Builder, value: Composite, position: Scalar) -> Value:
    items = value.items
    of = reduce(unify, (item.type for item in items)) if items else Conflict("")
    if isinstance(of, Conflict) or not all(_alike(item.type, of) for item in items):
        b.fail(
            f"Only a tuple whose items have one type can be looped over or indexed by a variable; this is {describe(value.type)}."
        )
    chosen, *others = (list(scalars(coerce(b, item, of, "An item"))) for item in items)
    for number, other in enumerate(others, 1):
        here = b.op("eq", position, b.constant(number))
        chosen = [
            old if old.register == new.register else b.select(here, new, old)
            for old, new in zip(chosen, other, strict=True)
        ]
    return assemble(of, iter(chosen))


def tuple_item(b: Builder, value: Composite, name: str, index: Value) -> Value:
    items = value.items
    if isinstance(index, Composite) and index.kind is Form.SLICE:
        if not all(bound == NONE or (isinstance(bound, Scalar) and bound.literal) for bound in index.items):
            b.fail("A tuple can be sliced only by constants.")
        bounds = [int(bound.constant) if isinstance(bound, Scalar) else None for bound in index.items]
        return make_tuple(*items[slice(*bounds)]) if bounds[2] != 0 else b.fail("A slice's step cannot be zero.")
    position = b.integer(index, "An index")
    if position.literal:
        if not -len(items) <= position.constant < len(items):
            b.fail(f"{name} has {len(items)} item{'s' * (len(items) != 1)}, so there is no item {position.constant}.")
        return items[position.constant]
    # Locate checks the index and counts a negative one from the end. The choice then uses it, so a bad one is a fault.
    zero, axis = b.constant(0), (arrays.as_index(b, position), b.constant(len(items)), b.constant(1))
    (position,) = b.emit(
        ir.Locate, (INT64,), zero, zero, *axis, array=name, axes=1, dtype=INT64, unit=8, computed=False
    )
    return _choose(b, value, position)
