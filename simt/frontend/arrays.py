"""Indexing, slicing and the fields of records. A view is only arithmetic on an offset, a shape and strides."""

from collections.abc import Iterator
from dataclasses import replace
from functools import reduce
from typing import Any

import numpy as np

from simt.frontend.builder import Builder
from simt.frontend.values import (
    INT64,
    NONE,
    UINT64,
    Array,
    Composite,
    Form,
    Scalar,
    Value,
    describe,
    is_element_type,
    tuple_items,
)
from simt.ir import instructions as ir
from simt.ir.operation import LaneValues, Operation
from simt.ir.program import c_strides

_OMITTED = np.iinfo(np.int64).min


def _slice_bound(bound: LaneValues, step: LaneValues, extent: LaneValues, is_start: bool) -> LaneValues:
    low, high = -(step < 0).astype(np.int64), extent - (step < 0)
    given = np.minimum(np.maximum(bound + (bound < 0) * extent, low), high)
    return np.where(bound == _OMITTED, np.where((step < 0) == is_start, high, low), given)[()]


def _range_length(start: LaneValues, stop: LaneValues, step: LaneValues) -> LaneValues:
    return np.maximum((stop - start + (step - np.sign(step))) // step, 0)


_SLICE_START = Operation("slice start", (INT64,) * 3, INT64, lambda *args: _slice_bound(*args, True))  # type: ignore[call-arg]
_SLICE_STOP = Operation("slice stop", (INT64,) * 3, INT64, lambda *args: _slice_bound(*args, False))  # type: ignore[call-arg]
RANGE_LENGTH = Operation("range length", (INT64,) * 3, INT64, _range_length)
# An unsigned index never counts from the end, however large.
_UNSIGNED_INDEX = Operation("cast", (UINT64,), INT64, lambda index: np.minimum(index, 2**63 - 1).astype(np.int64))


def as_index(b: Builder, value: Value) -> Scalar:
    index = b.integer(value, "An index")
    wide = b.compute(_UNSIGNED_INDEX, index) if index.type == UINT64 else b.cast(index, INT64)
    return replace(wide, from_end=True) if index.from_end or (index.literal and index.constant < 0) else wide


def size(b: Builder, array: Array) -> Scalar:
    return reduce(lambda count, extent: b.op("mul", count, extent), array.shape, b.constant(1))


def element(
    b: Builder,
    kind: type[ir.Indexed],
    array: Array,
    name: str,
    indices: dict[int, Scalar],
    /,
    *operands: Scalar,
    **fields: Any,
) -> Any:
    """Emits an access at these indices, given by axis."""
    if kind in (ir.Store, ir.Atomic) and array.type.readonly:
        b.fail(f"{name} is constant memory, which a kernel cannot write. Pass it as an argument instead.")
    axes = (part for axis, index in indices.items() for part in (index, array.shape[axis], array.strides[axis]))
    results = {ir.Store: (), ir.Locate: (INT64,)}.get(kind, (array.type.dtype,))
    computed = not any(index.from_end for index in indices.values())
    fields |= {"array": name, "axes": len(indices), "dtype": array.type.dtype, "unit": array.type.unit}
    return next(
        iter(b.emit(kind, results, array.buffer, array.offset, *axes, *operands, computed=computed, **fields)), None
    )


def _subscripts(b: Builder, array: Array, name: str, index: Value) -> list[Value]:
    """One index or slice for each axis."""
    parts = list(tuple_items(index) if tuple_items(index) is not None else [index])  # type: ignore[arg-type]
    if array.type.is_record:
        b.fail(f"{name} is a record, so it is indexed by the name of a field.")
    if len(parts) > array.type.ndim:
        b.fail(
            f"{name} has {array.type.ndim} dimension{'s' * (array.type.ndim != 1)}, but {len(parts)} indices are given."
        )
    return parts + [Composite(Form.SLICE, (NONE, NONE, NONE))] * (array.type.ndim - len(parts))


def _is_slice(value: Value) -> bool:
    return isinstance(value, Composite) and value.kind is Form.SLICE


def get_item(b: Builder, array: Array, name: str, index: Value) -> Value:
    parts = _subscripts(b, array, name, index)
    indices = {axis: as_index(b, part) for axis, part in enumerate(parts) if not _is_slice(part)}
    if len(indices) == len(parts) and array.type.dtype.fields is None:
        return element(b, ir.Load, array, name, indices)
    offset = element(b, ir.Locate, array, name, indices) if indices else array.offset
    shape, strides = [], []
    for part, extent, stride in zip(parts, array.shape, array.strides, strict=True):
        if isinstance(part, Composite) and _is_slice(part):
            if any(bound != NONE for bound in part.items):
                start, extent, step = _slice(b, part, extent)
                offset, stride = b.op("add", offset, b.op("mul", start, stride)), b.op("mul", stride, step)
            shape.append(extent)
            strides.append(stride)
    of = array.type._replace(ndim=len(shape), layout=_layout(array.type.layout, parts), is_record=not shape)
    return Array(of, array.buffer, offset, tuple(shape), tuple(strides))


def _slice(b: Builder, part: Composite, extent: Scalar) -> tuple[Scalar, Scalar, Scalar]:
    """Its start, length and step."""
    start, stop, step = (
        b.constant(default) if bound == NONE else b.convert(bound, INT64, "A slice's bound")
        for bound, default in zip(part.items, (_OMITTED, _OMITTED, 1), strict=True)
    )
    b.stop_if(b.op("eq", step, b.constant(0)), ValueError, "slice step cannot be zero")
    start, stop = b.compute(_SLICE_START, start, step, extent), b.compute(_SLICE_STOP, stop, step, extent)
    return start, b.compute(RANGE_LENGTH, start, stop, step), step


def _layout(layout: str, parts: list[Value]) -> str:
    """A view stays contiguous if it cuts only its outermost axis, and that without a step."""
    ordered = parts if layout == "C" else parts[::-1]
    first = next((axis for axis, part in enumerate(ordered) if _is_slice(part)), len(parts))
    kept = [part.items if isinstance(part, Composite) and _is_slice(part) else None for part in ordered[first:]]
    if layout == "A" or (kept and (kept[0][2] != NONE or any(part != (NONE,) * 3 for part in kept[1:]))):  # type: ignore[index]
        return "A"
    return "C" if len(kept) < 2 else layout


def set_element(b: Builder, array: Array, name: str, index: Value, value: Value) -> Array | None:
    """Stores one element. If the index selects several, returns the view of them instead."""
    parts = _subscripts(b, array, name, index)
    if any(map(_is_slice, parts)) or array.type.dtype.fields is not None:
        view = get_item(b, array, name, index)
        assert isinstance(view, Array)
        return view if not view.type.is_record else copy_record(b, view, name, value)
    stored = b.convert(value, array.type.dtype, f"A value stored in {name}")
    element(b, ir.Store, array, name, {axis: as_index(b, part) for axis, part in enumerate(parts)}, stored)
    return None


def unravel(b: Builder, array: Array, flat: Scalar) -> Composite:
    """The indices of the element at this place in C order."""
    indices = []
    for extent in array.shape[:0:-1]:
        indices.append(b.op("mod", flat, extent))
        flat = b.op("floordiv", flat, extent)
    return Composite(tuple, (flat, *indices[::-1]) if array.shape else ())


def field(b: Builder, array: Array, name: str, key: str) -> Array:
    """A view of one field of a record, or of every record in an array."""
    fields = array.type.dtype.fields or {}
    if key not in fields:
        b.fail(f"{name} has no field {key}. Its fields are: {', '.join(fields) or 'none'}.")
    (dtype, start, *_), unit = fields[key], array.type.unit
    if not is_element_type(dtype.base):
        b.fail(f"The field {key} holds text, which a kernel cannot use.")
    shape = (*array.shape, *map(b.constant, dtype.shape))
    strides = (*array.strides, *(b.constant(each // unit) for each in c_strides(dtype.shape, dtype.base.itemsize)))
    is_record = not shape and dtype.fields is not None
    of = array.type._replace(dtype=dtype.base, ndim=len(shape), layout="A" if array.shape else "C", is_record=is_record)
    return Array(of, array.buffer, b.op("add", array.offset, b.constant(start // unit)), shape, strides)


def get_field(b: Builder, array: Array, name: str, key: str) -> Value:
    view = field(b, array, name, key)
    is_scalar = array.type.is_record and not view.shape and not view.type.is_record
    return element(b, ir.Load, view, f"{name}.{key}", {}) if is_scalar else view


def copy_record(b: Builder, target: Array, name: str, source: Value) -> None:
    if not (isinstance(source, Array) and source.type.is_record and source.type.dtype == target.type.dtype):
        b.fail(f"{name} holds records, and cannot take {describe(source.type)} of another type.")
    for start, scalar in _scalar_fields(target.type.dtype):
        into, of = (
            replace(
                each,
                type=each.type._replace(dtype=scalar),
                offset=b.op("add", each.offset, b.constant(start // each.type.unit)),
            )
            for each in (target, source)
        )
        element(b, ir.Store, into, name, {}, element(b, ir.Load, of, name, {}))


def _scalar_fields(dtype: np.dtype, start: int = 0) -> Iterator[tuple[int, np.dtype]]:
    """The offset and type of each number in an element. Padding is never written, so it must not be copied."""
    if dtype.subdtype:
        for offset in range(0, dtype.itemsize, dtype.base.itemsize):
            yield from _scalar_fields(dtype.base, start + offset)
    elif dtype.fields:
        for inner, offset, *_ in dtype.fields.values():
            yield from _scalar_fields(inner, start + offset)
    else:
        yield start, dtype
