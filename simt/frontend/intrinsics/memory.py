"""Declaring shared, local and constant arrays, and atomics."""

from math import prod

import numpy as np

from simt.frontend import arrays
from simt.frontend.freezing import dtype_named
from simt.frontend.intrinsics.table import intrinsic
from simt.frontend.scope import Scope
from simt.frontend.values import (
    INT64,
    NONE,
    Array,
    ArrayType,
    Scalar,
    Static,
    Value,
    describe,
    tuple_items,
    unit_of,
)
from simt.ir import instructions as ir
from simt.ir.program import Allocation, Space, c_strides

_INTEGERS = ("int32", "int64", "uint32", "uint64")
_ATOMIC_TYPES = {
    **dict.fromkeys(("add", "sub", "max", "min", "nanmax", "nanmin"), (*_INTEGERS, "float32", "float64")),
    **dict.fromkeys(("and_", "or_", "xor", "exch", "cas"), _INTEGERS),
    **dict.fromkeys(("inc", "dec"), ("uint32", "uint64")),
}


def element_type(s: Scope, value: Value) -> np.dtype:
    named = value.value if isinstance(value, Static) else None
    dtype = dtype_named(np.sctypeDict.get(named) if isinstance(named, str) else named)
    if dtype is None:
        s.b.fail(f"The dtype must be a numba or NumPy type such as np.float32, not {describe(value.type)}.")
    return dtype


@intrinsic("cuda.shared.array", Space.SHARED)
@intrinsic("cuda.local.array", Space.LOCAL)
def _declare(space: Space, s: Scope, shape: Value, dtype: Value, alignment: Value = NONE) -> Value:
    b, element = s.b, element_type(s, dtype)
    extents = tuple(_literal(s, each, "The shape") for each in tuple_items(shape) or [shape])
    if alignment != NONE and ((aligned := _literal(s, alignment, "The alignment")) < 8 or aligned & (aligned - 1)):
        b.fail("The alignment must be a power of two, and at least 8.")
    dynamic = space is Space.SHARED and extents == (0,)
    if min(extents) <= 0 and not dynamic:
        b.fail(f"Every length in a {space} array's shape must be positive.")
    # All calls of one compiled function share its shared arrays, but each has its own local ones.
    key = (b.span, extents, element, s.identity if space is Space.SHARED else s.call_chain)
    if key not in b.allocations:
        size = None if dynamic else prod(extents) * element.itemsize
        b.allocations[key] = Allocation("", space, size, element, extents, b.register(INT64).register, b.span)
    of = ArrayType(element, len(extents), "C", unit_of(element))
    lengths = tuple(map(b.constant, extents))
    if dynamic:
        lengths = (b.op("floordiv", b.special("shared_bytes", INT64), b.constant(element.itemsize)),)
    strides = tuple(b.constant(stride // of.unit) for stride in c_strides(extents, element.itemsize))
    return Array(of, b.buffer_of(b.allocations[key]), b.constant(0), lengths, strides)


def _literal(s: Scope, value: Value, role: str) -> int:
    if not (isinstance(value, Scalar) and value.literal and value.type.kind in "iu"):
        s.b.fail(
            f"{role} must be made of plain integer constants: numbers, or globals that hold a Python int. "
            "Do any arithmetic outside the kernel."
        )
    return int(value.constant)


@intrinsic("cuda.const.array_like")
def _constant_array(s: Scope, ndarray: Value) -> Value:
    """An array that a kernel names is in constant memory already."""
    return _array(s, ndarray, "The argument of cuda.const.array_like")


def _array(s: Scope, value: Value, role: str) -> Array:
    if not isinstance(value, Array) or value.type.is_record:
        s.b.fail(f"{role} must be an array, not {describe(value.type)}.")
    return value


def _indices(s: Scope, array: Array, index: Value) -> dict[int, Scalar]:
    items = tuple_items(index)
    if array.type.ndim == 1 and items is None:
        scalar = s.b.scalar(index, "The index")
        return {
            0: arrays.as_index(s.b, scalar if scalar.type.kind in "iu" else s.b.convert(scalar, INT64, "The index"))
        }
    if items is None or len(items) != array.type.ndim or array.type.ndim < 2:
        wanted = "one integer" if array.type.ndim == 1 else f"a tuple of {array.type.ndim} integers"
        s.b.fail(f"The index into {describe(array.type)} must be {wanted}.")
    return {axis: arrays.as_index(s.b, item) for axis, item in enumerate(items)}


def _atomic(name: str, s: Scope, target: Value, index: Value, *operands: Value) -> Value:
    b, array = s.b, _array(s, target, f"The first argument of cuda.atomic.{name}")
    dtype = array.type.dtype
    if dtype.name not in _ATOMIC_TYPES[name]:
        b.fail(f"cuda.atomic.{name} works on arrays of {', '.join(_ATOMIC_TYPES[name])}, not {dtype}.")
    values = [b.convert(operand, dtype, "The operand") for operand in operands]
    return arrays.element(b, ir.Atomic, array, s.first_argument, _indices(s, array, index), *values, name=name)


def _update(name: str, s: Scope, array: Value, index: Value, value: Value, /) -> Value:
    return _atomic(name, s, array, index, value)


for _name in _ATOMIC_TYPES.keys() - {"cas"}:
    intrinsic(f"cuda.atomic.{_name}", _name)(_update)


@intrinsic("cuda.atomic.cas")
def _compare_and_swap(s: Scope, array: Value, index: Value, old: Value, new: Value, /) -> Value:
    return _atomic("cas", s, array, index, old, new)


@intrinsic("cuda.atomic.compare_and_swap")
def _compare_and_swap_first(s: Scope, array: Value, old: Value, new: Value, /) -> Value:
    return _atomic("cas", s, array, s.b.constant(0), old, new)


def _hinted_load(s: Scope, array: Value, index: Value, /) -> Value:
    """Cache hints change only the speed."""
    source = _array(s, array, "The first argument")
    return arrays.element(s.b, ir.Load, source, s.first_argument, _indices(s, source, index))


def _hinted_store(s: Scope, array: Value, index: Value, value: Value, /) -> None:
    target = _array(s, array, "The first argument")
    stored = s.b.convert(value, target.type.dtype, "The stored value")
    arrays.element(s.b, ir.Store, target, s.first_argument, _indices(s, target, index), stored)


for _name in ("ldca", "ldcg", "ldcs", "ldlu", "ldcv", "stcg", "stcs", "stwb", "stwt"):
    intrinsic(f"cuda.{_name}")(_hinted_load if _name.startswith("ld") else _hinted_store)
