"""Indexing and slicing. A view is only arithmetic on an offset, a shape and strides."""

from collections.abc import Hashable
from dataclasses import replace
from functools import partial, reduce
from itertools import dropwhile
from math import prod
from typing import Any

import numpy as np

from simt.ir import instructions as ir
from simt.ir.opcodes import Op, routine
from simt.ir.program import Space, c_strides
from simt.ir.values import LaneValues
from simt.python.frontend import operators, times
from simt.python.frontend.emitter import Emitter
from simt.python.frontend.values import (
    INT64,
    NONE,
    UINT64,
    Array,
    ArrayType,
    Composite,
    Form,
    Scalar,
    Static,
    Value,
    alignment_of,
    is_form,
    present,
    tuple_items,
    unit_of,
)

_OMITTED = np.iinfo(np.int64).min
_MANY_LANES = 8192
_EVERYTHING = Composite(Form.SLICE, (NONE, NONE, NONE))
_ELLIPSIS = Static(...)


def _slice_bound(is_start: bool, bound: LaneValues, step: LaneValues, extent: LaneValues) -> LaneValues:
    low, high = -(step < 0).astype(np.int64), extent - (step < 0)
    given = np.minimum(np.maximum(bound + (bound < 0) * extent, low), high)
    return np.where(bound == _OMITTED, np.where((step < 0) == is_start, high, low), given)[()]


def _range_length(start: LaneValues, stop: LaneValues, step: LaneValues) -> LaneValues:
    """Lanes often all make as many trips, and then their loop's test need not be one for each."""
    if start.size > _MANY_LANES and not (stop.ndim or step.ndim):  # A stride over the grid: the two ends tell.
        ends = _range_length(np.array([start.min(), start.max()]), stop, step)
        if not ends.ndim:
            return ends
    spare = step - 1 if not step.ndim and step > 0 else step - np.sign(step)
    length = np.maximum((stop - start + spare) // step, 0)
    is_alike = length.ndim and length.item(0) == length.item(-1) and not np.count_nonzero(length != length.flat[0])
    return length.flat[0] if is_alike else length


_SLICE_START = routine("slice start", (INT64,) * 3, INT64, partial(_slice_bound, True))
_SLICE_STOP = routine("slice stop", (INT64,) * 3, INT64, partial(_slice_bound, False))
RANGE_LENGTH = routine("range length", (INT64,) * 3, INT64, _range_length)


def as_index(b: Emitter, value: Value) -> Scalar:
    if isinstance(value, Array):
        b.fail("A kernel cannot use an array as an index. Loop over its elements.")
    if is_form(value, Form.OPTIONAL):
        b.fail("numba.cuda cannot index with a value that may be None.")
    index = b.integer(value, "An index")
    if index.type == UINT64:  # It never counts from the end, however large.
        index = replace(b.binary(Op.MINIMUM, index, b.constant(2**63 - 1, UINT64)), from_end=index.from_end)
    wide = b.cast(index, INT64)
    return replace(wide, from_end=True) if index.from_end or (index.literal and index.constant < 0) else wide


def size(b: Emitter, shape: tuple[Scalar, ...]) -> Scalar:
    return reduce(lambda count, extent: b.op("mul", count, extent), shape, b.constant(1))


def element(
    b: Emitter,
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
        b.fail(f"{name} is read-only. To write to an array, pass a writable one as an argument.")
    axes = (part for axis, index in indices.items() for part in (index, array.shape[axis], array.strides[axis]))
    dtype, computed = times.in_registers(array.type.dtype), not any(index.from_end for index in indices.values())
    fields |= {"array": name, "axes": len(indices), "dtype": dtype, "unit": array.type.unit}
    if kind is ir.Atomic or (array.type.aligned and kind is not ir.Locate):
        fields["alignment"] = alignment_of(dtype)
    result_types = {ir.Store: (), ir.Locate: (INT64,)}.get(kind, (dtype,))
    results = b.emit(
        kind, result_types, array.buffer, array.offset, *axes, *operands, wraps=True, computed=computed, **fields
    )
    return results[0] if results else None


def load(b: Emitter, array: Array, name: str, indices: dict[int, Scalar], **fields: Any) -> Value:
    return times.wrap(element(b, ir.Load, array, name, indices, **fields), array.type.dtype)


def store(b: Emitter, array: Array, name: str, indices: dict[int, Scalar], value: Value, **fields: Any) -> None:
    element(b, ir.Store, array, name, indices, storable(b, array, name, value), **fields)


def storable(b: Emitter, array: Array, name: str, value: Value) -> Scalar:
    dtype, role = array.type.dtype, f"A value stored in {name}"
    return operators.count_in(b, value, dtype, role) if times.is_time(dtype) else b.implicit(value, dtype, role)


def _subscripts(b: Emitter, array: Array, name: str, index: Value) -> list[Value]:
    """One index or slice for each axis, and None for each new axis."""
    if array.type.is_record:
        b.fail(f"{name} is a record, so it is indexed by the name of a field.")
    items, ndim = tuple_items(index), array.type.ndim
    parts = [index] if items is None else list(items)
    given = sum(not isinstance(part, Static) or part not in (NONE, _ELLIPSIS) for part in parts)
    if given > ndim:
        b.fail(f"{name} has {ndim} dimension{'s' * (ndim != 1)}, but {given} indices are given.")
    if given < len(parts) and _ELLIPSIS in parts:
        place = parts.index(_ELLIPSIS)
        return [*parts[:place], *[_EVERYTHING] * (ndim - given), *parts[place + 1 :]]
    return parts + [_EVERYTHING] * (ndim - given)


def _keeps_axis(part: Value) -> bool:
    return not isinstance(part, Scalar) and (is_form(part, Form.SLICE) or part == NONE)


def get_item(b: Emitter, array: Array, name: str, index: Value) -> Value:
    if isinstance(index, Static) and index in (NONE, _ELLIPSIS):
        b.fail(f"numba.cuda cannot index with {index.value} alone. Add a slice, as in {name}[{index.value}, :].")
    return _select(b, array, name, _subscripts(b, array, name, index))


def _select(b: Emitter, array: Array, name: str, parts: list[Value]) -> Value:
    on_axes = [part for part in parts if isinstance(part, Scalar) or part != NONE]
    indices = {axis: as_index(b, part) for axis, part in enumerate(on_axes) if not _keeps_axis(part)}
    if len(indices) == len(parts) and array.type.dtype.fields is None:
        return load(b, array, name, indices)
    offset = element(b, ir.Locate, array, name, indices) if indices else array.offset
    shape, strides, axes = [], [], zip(array.shape, array.strides, strict=True)
    for part in parts:
        extent, stride = (b.constant(1), b.constant(0)) if part == NONE else next(axes)
        if is_form(part, Form.SLICE) and part != _EVERYTHING:
            start, extent, step = _slice(b, part, extent)
            offset, stride = b.op("add", offset, b.op("mul", start, stride)), b.op("mul", stride, step)
        if _keeps_axis(part):
            shape.append(extent)
            strides.append(stride)
    of = array.type._replace(ndim=len(shape), layout=_layout(array.type.layout, parts), is_record=not shape)
    return Array(of, array.buffer, offset, tuple(shape), tuple(strides))


def _slice(b: Emitter, part: Composite, extent: Scalar) -> tuple[Scalar, Scalar, Scalar]:
    """Its start, length and step."""

    def bound(value: Value, default: int) -> Scalar:
        if value == NONE:
            return b.constant(default)
        given = b.implicit(present(value), INT64, "A slice's bound")
        return b.select(b.truth(value.items[0]), given, b.constant(default)) if is_form(value, Form.OPTIONAL) else given

    start, stop, step = map(bound, part.items, (_OMITTED, _OMITTED, 1))
    b.stop_if(b.op("eq", step, b.constant(0)), ValueError, "slice step cannot be zero")
    start, stop = b.compute(_SLICE_START, start, step, extent), b.compute(_SLICE_STOP, stop, step, extent)
    return start, b.compute(RANGE_LENGTH, start, stop, step), step


def _layout(layout: str, parts: list[Value]) -> str:
    """A view stays contiguous if it cuts only its outermost axis, and that without a step."""
    kept = list(dropwhile(lambda part: not _keeps_axis(part), parts if layout == "C" else parts[::-1]))
    has_step = kept and is_form(kept[0], Form.SLICE) and kept[0].items[2] != NONE
    if layout == "A" or has_step or any(part not in (_EVERYTHING, NONE) for part in kept[1:]):
        return "A"
    return "C" if len(kept) < 2 else layout


def set_element(b: Emitter, array: Array, name: str, index: Value, value: Value) -> Array | None:
    """Stores one number. If the index selects several, or a record, returns the view of that instead."""
    parts = _subscripts(b, array, name, index)
    if any(map(_keeps_axis, parts)) or array.type.dtype.fields is not None:
        view = _select(b, array, name, parts)
        assert isinstance(view, Array)
        return view
    store(b, array, name, {axis: as_index(b, part) for axis, part in enumerate(parts)}, value)
    return None


def unravel(b: Emitter, shape: tuple[Scalar, ...], flat: Scalar) -> Composite:
    """The indices of the element at this place in C order."""
    indices = []
    for extent in shape[:0:-1]:
        indices.append(b.op("mod", flat, extent))
        flat = b.op("floordiv", flat, extent)
    return Composite(tuple, (flat, *indices[::-1]) if shape else ())


def allocate(
    b: Emitter, key: Hashable, space: Space, dtype: np.dtype, extents: tuple[int, ...], name: str = ""
) -> Array:
    """The shared or local array with this key. A length of 0 stands for all the dynamic shared memory."""
    buffer = b.allocate(key, name, space, prod(extents) * dtype.itemsize or None, dtype, extents)
    of = ArrayType(dtype, len(extents), "C", unit_of(dtype))
    shape = tuple(map(b.constant, extents))
    if extents == (0,):
        shape = (b.op("floordiv", b.special("shared_bytes", INT64), b.constant(dtype.itemsize)),)
    strides = tuple(b.constant(stride // of.unit) for stride in c_strides(extents, dtype.itemsize))
    return Array(of, buffer, b.constant(0), shape, strides)
