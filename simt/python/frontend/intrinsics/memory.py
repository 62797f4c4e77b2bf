"""Declaring shared, local and constant arrays, and atomics."""

from contextlib import suppress
from functools import reduce
from math import prod

import numpy as np

from simt.ir import instructions as ir
from simt.ir.program import Space
from simt.limits import MAX_RECURSION
from simt.python.frontend import arrays
from simt.python.frontend.freezing import dtype_named
from simt.python.frontend.intrinsics.table import intrinsic
from simt.python.frontend.scope import Scope
from simt.python.frontend.values import (
    INT64,
    NONE,
    Array,
    Scalar,
    Static,
    Value,
    describe,
    make_tuple,
    tuple_items,
)

_ABSURD_BYTES = 2**40  # Smaller excesses are refused later, with the kernel's total.
_INTEGERS = ("int32", "int64", "uint32", "uint64")
_ATOMIC_TYPES = {
    **dict.fromkeys(("add", "sub", "max", "min", "nanmax", "nanmin"), (*_INTEGERS, "float32", "float64")),
    **dict.fromkeys(("and_", "or_", "xor", "exch", "cas"), _INTEGERS),
    **dict.fromkeys(("inc", "dec"), ("uint32", "uint64")),
}


def element_type(s: Scope, value: Value) -> np.dtype:
    named = value.value if isinstance(value, Static) else None
    with suppress(TypeError, ValueError, SyntaxError):
        named = np.dtype(named) if isinstance(named, str) else named
    dtype = dtype_named(named)
    if dtype is None:
        s.b.fail(f"The dtype must be a numba or NumPy type such as np.float32, not {describe(value.type)}.")
    return dtype


@intrinsic("cuda.shared.array", Space.SHARED)
@intrinsic("cuda.local.array", Space.LOCAL)
def _declare(space: Space, s: Scope, shape: Value, dtype: Value, alignment: Value = NONE) -> Value:
    b, element = s.b, element_type(s, dtype)
    lengths = tuple_items(shape)
    extents = tuple(_literal(s, each, "The shape") for each in ([shape] if lengths is None else lengths))
    if alignment != NONE and ((aligned := _literal(s, alignment, "The alignment")) < 8 or aligned & (aligned - 1)):
        b.fail("The alignment must be a power of two, and at least 8.")
    if min(extents, default=1) <= 0 and (space, extents) != (Space.SHARED, (0,)):
        b.fail(f"Every length in a {space} array's shape must be positive.")
    if prod(extents) * element.itemsize > _ABSURD_BYTES:
        b.fail(f"A {space} array of shape {extents} is far larger than a GPU allows.")
    # All calls of one compiled function share its shared arrays, but each has its own local ones.
    if space is Space.SHARED:
        return arrays.allocate(b, (b.span.place, extents, element, s.identity), space, element, extents)
    key = (b.span, extents, element)
    depths = [scope.subroutine.depth for scope in s.stack if scope.subroutine]
    array = arrays.allocate(b, (key, len(depths)), space, element, (*[MAX_RECURSION] * len(depths), *extents))
    # The array lasts only for one call, and a loop or a recursion makes several.
    if depths or any(scope.loops for scope in s.stack[:-1]):
        copy = reduce(
            lambda outer, depth: b.op("add", b.op("mul", outer, b.constant(MAX_RECURSION)), depth),
            depths,
            b.constant(0),
        )
        b.emit(ir.Discard, (), array.buffer, copy, size=prod(extents) * element.itemsize)
    return arrays.get_item(b, array, "a local array", make_tuple(*depths)) if depths else array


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
    return array_argument(s, ndarray, "The argument of cuda.const.array_like")


def array_argument(s: Scope, value: Value, role: str) -> Array:
    if not isinstance(value, Array) or value.type.is_record:
        s.b.fail(f"{role} must be an array, not {describe(value.type)}.")
    return value


def _indices(s: Scope, array: Array, index: Value) -> dict[int, Scalar]:
    """Unlike a subscript, this index may be of any real type."""
    b, items, ndim = s.b, tuple_items(index), array.type.ndim
    if not (ndim == 1 if items is None else len(items) == ndim > 1):
        wanted = "one integer" if ndim == 1 else f"a tuple of {ndim} integers"
        b.fail(f"The index into {describe(array.type)} must be {wanted}.")
    numbers = (b.scalar(item, "The index") for item in items or [index])
    integers = (each if each.type.kind in "iu" else b.implicit(each, INT64, "The index") for each in numbers)
    return {axis: arrays.as_index(b, each) for axis, each in enumerate(integers)}


def _atomic(name: str, s: Scope, target: Value, index: Value, *operands: Value) -> Value:
    b, array = s.b, array_argument(s, target, f"The first argument of cuda.atomic.{name}")
    dtype = array.type.dtype
    if dtype.name not in _ATOMIC_TYPES[name]:
        b.fail(f"cuda.atomic.{name} works on arrays of {', '.join(_ATOMIC_TYPES[name])}, not {dtype}.")
    values = [b.implicit(operand, dtype, "The operand") for operand in operands]
    update = ir.Update(name.rstrip("_"))
    return arrays.element(b, ir.Atomic, array, s.first_argument, _indices(s, array, index), *values, update=update)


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


def _hinted(s: Scope, array: Value, index: Value) -> tuple[Array, str, dict[int, Scalar]]:
    """Cache hints change only the speed."""
    target = array_argument(s, array, "The first argument")
    if target.type.dtype.kind not in "iuf":
        s.b.fail(f"A cache hint needs an array of integers or floats, not {target.type.dtype}.")
    return target, s.first_argument, _indices(s, target, index)


def _hinted_load(s: Scope, array: Value, index: Value, /) -> Value:
    return arrays.load(s.b, *_hinted(s, array, index), global_only=True)


def _hinted_store(s: Scope, array: Value, index: Value, value: Value, /) -> None:
    arrays.store(s.b, *_hinted(s, array, index), value, global_only=True)


for _name in ("ldca", "ldcg", "ldcs", "ldlu", "ldcv", "stcg", "stcs", "stwb", "stwt"):
    intrinsic(f"cuda.{_name}")(_hinted_load if _name.startswith("ld") else _hinted_store)
