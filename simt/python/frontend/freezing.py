"""Python objects that a kernel names, such as globals, as they are when it is compiled."""

import enum
from types import ModuleType
from typing import Any

import numpy as np

from simt.ir.program import Space
from simt.python.frontend import times
from simt.python.frontend.emitter import Captured, Emitter
from simt.python.frontend.joins import fresh
from simt.python.frontend.symbols import Symbol
from simt.python.frontend.type_names import TypeName
from simt.python.frontend.values import (
    BOOL,
    FLOAT64,
    INT64,
    UINT64,
    Array,
    ArrayType,
    Composite,
    Form,
    Scalar,
    Static,
    Value,
    is_element_type,
    unit_of,
    unliteral,
)

_CONCRETE = tuple({*np.sctypeDict.values()})  # Not np.integer and its kin, which older NumPy turns into a dtype.


def number_type(value: Any) -> np.dtype | None:
    """The type that numba gives a Python or NumPy number, if it has one."""
    if isinstance(value, np.generic):
        return value.dtype if value.dtype.fields is None and is_element_type(value.dtype) else None
    if isinstance(value, bool):
        return BOOL
    if isinstance(value, int):
        return INT64 if -(2**63) <= value < 2**63 else UINT64 if 0 <= value < 2**64 else None
    return FLOAT64 if isinstance(value, float) else np.dtype(complex) if isinstance(value, complex) else None


def dtype_named(value: Any) -> np.dtype | None:
    """The element type that a NumPy or numba type stands for."""
    if isinstance(value, np.dtype) or (isinstance(value, type) and issubclass(value, _CONCRETE)):
        dtype = np.dtype(value)
        return dtype if is_element_type(dtype) and dtype.itemsize else None
    if isinstance(value, TypeName):
        return value.element
    if type(value).__module__.startswith("numba."):
        if type(value).__name__ in ("Integer", "Float", "Complex", "Boolean", "NPDatetime", "NPTimedelta"):
            return np.dtype(str(value))
        return value.dtype if type(value).__name__ == "Record" else None
    return None


def freeze(b: Emitter, value: Any, name: str, decisive: bool = True) -> Value:
    b.spend()
    if isinstance(value, ModuleType):  # The most common by far.
        return Static(value)
    if isinstance(value, np.datetime64 | np.timedelta64):
        return times.wrap(b.constant(value.view(INT64)), value.dtype)
    if isinstance(value, slice):
        return Composite(Form.SLICE, tuple(freeze(b, each, name) for each in (value.start, value.stop, value.step)))
    if isinstance(value, enum.Enum):
        return Composite(type(value), (freeze(b, value.value, name, False),))
    if (dtype := number_type(value)) is not None:
        return b.constant(value, dtype, literal=not isinstance(value, np.generic), decisive=decisive)
    if isinstance(value, tuple):
        kind = type(value) if hasattr(value, "_fields") else tuple
        items = (freeze(b, item, name, False) for item in value)
        return Composite(kind, tuple(item if isinstance(item, Scalar) else unliteral(item) for item in items))
    if isinstance(value, np.ndarray | np.void) and is_element_type(value.dtype):
        return _constant_array(b, value, name)
    if isinstance(value, Symbol) and value.name in ("cuda.laneid", "cuda.warpsize"):
        return b.special("laneid") if value.name == "cuda.laneid" else b.constant(32, np.dtype(np.int32))
    if not isinstance(value, type) and hasattr(value, "__cuda_array_interface__"):
        return _captured_array(b, value, name)
    known = isinstance(value, str | Symbol | np.dtype | np.finfo | np.iinfo) or callable(value)
    if known or value is None or value is ...:
        return Static(value)
    if isinstance(value, int):
        b.fail(f"{name} does not fit in 64 bits.")
    hint = (
        " Use a tuple or a NumPy array."
        if isinstance(value, list | dict | set)
        else " Pass what it needs as arguments."
    )
    b.fail(f"{name} is a {type(value).__name__}, which a kernel cannot use.{hint}")


def _captured_array(b: Emitter, value: Any, name: str) -> Array:
    """Unlike a NumPy array, a device array is not copied: the kernel sees later changes, and can write to it."""
    if id(value) not in b.captured:
        parameter = fresh(b, b.type_of_argument(value))
        assert isinstance(parameter, Array)
        b.captured[id(value)] = Captured(name, value, parameter)
    return b.captured[id(value)].parameter


def _constant_array(b: Emitter, value: np.ndarray | np.void, name: str) -> Array:
    b.constant_copies[id(value), b.span.place] = value.nbytes
    key, unit = ("constant", id(value), b.copies_constants and b.span.place), unit_of(value.dtype)
    if key not in b.allocations:
        contents = np.array(value, order="F" if value.flags.fnc else "C")
        b.allocate(key, name, Space.CONSTANT, contents.nbytes, value.dtype, value.shape, contents)
        b.keep_alive.append(value)
    allocation = b.allocations[key]
    assert allocation.contents is not None
    layout = "F" if allocation.contents.flags.fnc else "C"
    of = ArrayType(value.dtype, value.ndim, layout, unit, readonly=True, is_record=isinstance(value, np.void))
    shape = tuple(map(b.constant, value.shape))
    strides = tuple(b.constant(stride // unit) for stride in allocation.contents.strides)
    return Array(of, Scalar(allocation.register, INT64), b.constant(0), shape, strides)
