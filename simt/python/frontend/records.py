"""Records. A record is an array of no dimensions, and a field is a view of it."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from simt.ir import instructions as ir
from simt.ir.program import c_strides
from simt.python.frontend import arrays
from simt.python.frontend.emitter import Emitter
from simt.python.frontend.values import Array, Value, alignment_of, describe, is_element_type


def field(b: Emitter, array: Array, name: str, key: str) -> Array:
    """A view of one field of a record, or of every record in an array."""
    fields: Any = array.type.dtype.fields or {}
    if key not in fields:
        b.fail(f"{name} has no field {key}. Its fields are: {', '.join(fields) or 'none'}.")
    (dtype, start, *_), unit = fields[key], array.type.unit
    if not is_element_type(dtype.base):
        b.fail(f"The field {key} holds text, which a kernel cannot use.")
    if array.type.is_record and start % (alignment := alignment_of(dtype)):
        b.fail(
            f"{name}.{key} of type {dtype.base} is not aligned: it starts at byte {start}, which is no multiple of "
            f"{alignment}. Make the record's dtype with align=True."
        )
    aligned = array.type.dtype.isalignedstruct or (array.type.is_record and bool(dtype.shape))
    shape = (*array.shape, *map(b.constant, dtype.shape))
    strides = (*array.strides, *(b.constant(each // unit) for each in c_strides(dtype.shape, dtype.base.itemsize)))
    is_record = not shape and dtype.fields is not None
    of = array.type._replace(dtype=dtype.base, ndim=len(shape), layout="A" if array.shape else "C", is_record=is_record)
    of = of._replace(aligned=aligned)
    return Array(of, array.buffer, b.op("add", array.offset, b.constant(start // unit)), shape, strides)


def get_field(b: Emitter, array: Array, name: str, key: str) -> Value:
    view = field(b, array, name, key)
    is_scalar = array.type.is_record and not view.shape and not view.type.is_record
    return arrays.load(b, view, f"{name}.{key}", {}) if is_scalar else view


def copy(b: Emitter, target: Array, name: str, source: Value) -> None:
    if not (isinstance(source, Array) and source.type.is_record and source.type.dtype == target.type.dtype):
        b.fail(f"{name} holds records, and can take only a record of the same type, not {describe(source.type)}.")

    def part(record: Array, start: int, dtype: np.dtype) -> Array:
        offset = b.op("add", record.offset, b.constant(start // record.type.unit))
        return replace(record, type=record.type._replace(dtype=dtype, aligned=False), offset=offset)

    for scalar in _scalar_fields(target.type.dtype):
        value = arrays.element(b, ir.Load, part(source, *scalar), name, {})
        arrays.element(b, ir.Store, part(target, *scalar), name, {}, value)


def _scalar_fields(dtype: np.dtype, start: int = 0) -> Iterator[tuple[int, np.dtype]]:
    """The offset and type of each number in an element. Padding is never written, so it must not be copied."""
    if dtype.subdtype:
        for offset in range(0, dtype.itemsize, dtype.base.itemsize):
            yield from _scalar_fields(dtype.base, start + offset)
    elif dtype.fields:
        for inner, offset, *_ in dtype.fields.values():
            yield from _scalar_fields(inner, start + offset)
    elif dtype.kind in "SU":
        yield from ((start + offset, np.dtype(np.uint8)) for offset in range(dtype.itemsize))
    else:
        yield start, dtype
