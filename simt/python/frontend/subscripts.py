"""`x[i]`, `x[i] = v` and `v in x`, for each kind of x. `name` is always how the user wrote x."""

import enum

from simt.python.frontend import arrays, library, operators, records, sequences
from simt.python.frontend.freezing import freeze
from simt.python.frontend.functions import call_library
from simt.python.frontend.scope import Scope
from simt.python.frontend.values import (
    Array,
    Composite,
    Form,
    Scalar,
    Static,
    Value,
    describe,
    is_form,
    make_tuple,
    present,
    tuple_items,
)


def get_item(s: Scope, container: Value, name: str, index: Value) -> Value:
    b = s.b
    if isinstance(array := present(container), Array):
        key = _field_name(s, array, name, index)
        return records.get_field(b, array, name, key) if key else arrays.get_item(b, array, name, index)
    if (items := tuple_items(container)) is not None:
        return sequences.tuple_item(b, items, name, index)
    if is_form(container, Form.FLAT):
        return sequences.sequence(b, container, name).item(arrays.as_index(b, index))
    if isinstance(container, Static) and isinstance(container.value, enum.EnumType) and isinstance(index, Static):
        if not isinstance(index.value, str) or index.value not in container.value.__members__:
            b.fail(f"{name} has no member {index.value}.")
        return freeze(b, container.value[index.value], name)
    b.fail(f"{name} is {describe(container.type)}, which cannot be indexed.")


def _field_name(s: Scope, array: Array, name: str, index: Value) -> str | None:
    if isinstance(index, Static) and isinstance(index.value, str):
        return index.value
    if array.type.is_record and isinstance(index, Scalar) and index.literal and index.type.kind == "i":
        keys = array.type.dtype.names or ()
        if not 0 <= index.constant < len(keys):
            s.b.fail(f"{name} has {len(keys)} fields, so there is no field {index.constant}.")
        return keys[index.constant]
    return None


def set_item(s: Scope, container: Value, name: str, index: Value, value: Value) -> None:
    b, container = s.b, present(container)
    if is_form(container, Form.FLAT) and isinstance(flattened := container.items[0], Array):
        container, index = flattened, arrays.unravel(b, flattened.shape, arrays.as_index(b, index))
    if not isinstance(container, Array):
        b.fail(f"{name} is {describe(container.type)}, which a kernel cannot change.")
    if key := _field_name(s, container, name, index):
        if not container.type.is_record:
            b.fail(f"{name} is an array, so only its elements can be assigned to.")
        return _set_field(s, records.field(b, container, name, key), f"{name}.{key}", value)
    view = arrays.set_element(b, container, name, index, value)
    if view and view.type.is_record:
        records.copy(b, view, name, value)
    elif view:
        _set_slice(s, view, name, value)


def _set_field(s: Scope, field: Array, name: str, value: Value) -> None:
    if field.type.is_record:
        records.copy(s.b, field, name, value)
    elif not field.shape:
        arrays.store(s.b, field, name, {}, value)
    elif isinstance(value, Array) and value.type[:2] == field.type[:2]:
        call_library(s, library.copy, field, value)
    else:
        s.b.fail(f"{name} is {describe(field.type)}, and cannot take {describe(value.type)}. Assign to {name}[:].")


def _set_slice(s: Scope, view: Array, name: str, value: Value) -> None:
    b, items = s.b, tuple_items(value)
    if isinstance(value, Array) and not value.type.is_record:
        b.fail("numba.cuda cannot copy one array into a slice of another. Copy the elements in a loop.")
    if items is None:
        if view.type.dtype.fields is None:
            arrays.storable(b, view, name, value)
        call_library(s, library.fill, view, value)
        return
    if view.type.ndim != 1:
        b.fail(f"A tuple can be assigned only to a slice of one dimension, and this has {view.type.ndim}.")
    sequences.require_one_type(b, items, "assigned to a slice")
    b.stop_if(b.op("ne", view.shape[0], b.constant(len(items))), ValueError, "the tuple and the slice differ in size")
    for number, item in enumerate(items):
        set_item(s, view, name, b.constant(number), item)


def contains(s: Scope, container: Value, value: Value) -> Scalar:
    if (items := tuple_items(container)) is not None:
        if not all(isinstance(item, Static) for item in items):
            sequences.require_one_type(s.b, items, "searched with `in`")
        return operators.is_among(s.b, value, items)
    if isinstance(container, Array):
        return s.b.truth(call_library(s, library.contains, Composite(Form.FLAT, (container,)), value))
    if is_form(container, Form.RANGE):
        return s.b.truth(call_library(s, library.in_range, container, value))
    s.b.fail(f"`in` cannot look inside {describe(container.type)}.")


def unpack(s: Scope, value: Value, count: int) -> tuple[Value, ...]:
    """The items for `x, y = value`."""
    b, value = s.b, present(value)
    if is_form(value, Form.RANGE) or (isinstance(value, Array) and value.shape):
        length, item = sequences.sequence(b, value, "the array")
        b.stop_if(b.op("ne", length, b.constant(count)), ValueError)
        value = make_tuple(*(item(b.constant(number)) for number in range(count)))
    items = tuple_items(value)
    if items is None or len(items) != count:
        b.fail(f"This unpacks {count} values, but it is given {describe(value.type)}.")
    return items
