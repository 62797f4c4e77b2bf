"""Whatever has a length and items: tuples, ranges, arrays, `enumerate` and `zip`. Loops count through these."""

from collections.abc import Callable
from functools import partial, reduce
from typing import NamedTuple

from simt.ir import instructions as ir
from simt.ir.arithmetic.dtypes import INT32
from simt.ir.opcodes import conversion
from simt.python.frontend import arrays
from simt.python.frontend.emitter import Emitter
from simt.python.frontend.joins import choose
from simt.python.frontend.values import (
    INT64,
    NONE,
    Array,
    Composite,
    Form,
    Scalar,
    Value,
    describe,
    is_form,
    make_tuple,
    present,
    same_type,
    tuple_items,
    unliteral,
)


class Sequence(NamedTuple):
    length: Scalar
    item: Callable[[Scalar], Value]  # Emits the code for the item at an int64 position.


def sequence(b: Emitter, value: Value, name: str) -> Sequence:
    value = present(value)
    if isinstance(value, Array) and value.shape:
        return Sequence(value.shape[0], partial(arrays.get_item, b, value, name))
    if (items := tuple_items(value)) is not None:
        return Sequence(b.constant(len(items)), partial(_item_at, b, items))
    if isinstance(value, Composite) and value.kind in _FORMS:
        return _FORMS[value.kind](b, name, *value.items)
    b.fail(f"A kernel cannot loop over {describe(value.type)}.")


def _range(b: Emitter, name: str, start: Scalar, stop: Scalar, step: Scalar) -> Sequence:
    first, last, stride = (b.cast(each, INT64) for each in (start, stop, step))
    if stride.constant == 1:
        length = last if first.constant == 0 else b.op("sub", last, first)  # If it is negative, no trip is made.
    else:
        length = b.compute(arrays.RANGE_LENGTH, first, last, stride)

    def item(position: Scalar) -> Scalar:
        wide = b.op("add", first, b.op("mul", position, stride))
        if start.type == stop.type == INT32 and wide.constant is None:  # It lies between the two.
            return b.compute(conversion(INT64, INT32, keeps_value=True), wide)
        return b.cast(wide, start.type)

    return Sequence(length, item)


def _enumerate(b: Emitter, name: str, inner: Value, start: Scalar) -> Sequence:
    length, item = sequence(b, inner, name)
    return Sequence(length, lambda position: make_tuple(b.op("add", start, position), item(position)))


def _zip(b: Emitter, name: str, *inner: Value) -> Sequence:
    parts = [sequence(b, each, name) for each in inner]
    length = reduce(lambda one, other: b.apply("builtins.min", one, other), (part.length for part in parts))
    return Sequence(length, lambda position: make_tuple(*(part.item(position) for part in parts)))


def _flat(b: Emitter, name: str, array: Array) -> Sequence:
    length, index = _ndindex(b, name, *array.shape)
    return Sequence(length, lambda position: arrays.get_item(b, array, name, index(position)))


def _ndindex(b: Emitter, name: str, *shape: Scalar) -> Sequence:
    return Sequence(arrays.size(b, shape), partial(arrays.unravel, b, shape))


_FORMS: dict[Form, Callable[..., Sequence]] = {
    Form.RANGE: _range,
    Form.ENUMERATE: _enumerate,
    Form.ZIP: _zip,
    Form.FLAT: _flat,
    Form.NDINDEX: _ndindex,
    Form.UNROLLED: lambda b, name, inner: sequence(b, inner, name),
}


def require_one_type(b: Emitter, items: tuple[Value, ...], use: str) -> None:
    if not all(same_type(item.type, items[0].type) for item in items):
        b.fail(f"Only a tuple whose items have one type can be {use}; this is {describe(make_tuple(*items).type)}.")


def _item_at(b: Emitter, items: tuple[Value, ...], position: Scalar) -> Value:
    require_one_type(b, items, "looped over or indexed by a variable")
    chosen = unliteral(items[0]) if items else b.fail("An empty tuple has no items.")
    for number, item in enumerate(items[1:], 1):
        chosen = choose(b, b.op("eq", position, b.constant(number)), item, chosen)
    return chosen


def tuple_item(b: Emitter, items: tuple[Value, ...], name: str, index: Value) -> Value:
    if is_form(index, Form.SLICE):
        if not all(bound == NONE or (isinstance(bound, Scalar) and bound.literal) for bound in index.items):
            b.fail("A tuple can be sliced only by constants.")
        bounds = [None if bound == NONE else int(b.integer(bound, "A slice's bound").constant) for bound in index.items]
        return make_tuple(*items[slice(*bounds)]) if bounds[2] != 0 else b.fail("A slice's step cannot be zero.")
    position = b.integer(index, "An index")
    if position.literal:
        if not -len(items) <= position.constant < len(items):
            b.fail(f"{name} has {len(items)} item{'s' * (len(items) != 1)}, so there is no item {position.constant}.")
        item = items[position.constant]
        return item if isinstance(item, Scalar) else unliteral(item)
    # Locate checks the index and counts a negative one from the end. The choice then uses it, so a bad one is a fault.
    zero, axis = b.constant(0), (arrays.as_index(b, position), b.constant(len(items)), b.constant(1))
    if b.debug:
        outside = b.op("or_", b.op("ge", axis[0], axis[1]), b.op("lt", axis[0], b.constant(-len(items))))
        b.stop_if(outside, IndexError, "tuple index out of range")
    (position,) = b.emit(
        ir.Locate, (INT64,), zero, zero, *axis, array=name, axes=1, dtype=INT64, unit=8, wraps=True, computed=False
    )
    return _item_at(b, items, position)
