"""The methods of arrays and numbers, and the NumPy functions that work on an array without making one."""

from dataclasses import replace
from math import gcd

import numpy as np

from simt.python import numerics
from simt.python.frontend import arrays, library
from simt.python.frontend.attributes import attribute, transposed
from simt.python.frontend.functions import call_library
from simt.python.frontend.intrinsics.memory import array_argument, element_type
from simt.python.frontend.intrinsics.table import UFUNC_INTO, intrinsic
from simt.python.frontend.joins import in_unit
from simt.python.frontend.scope import Scope
from simt.python.frontend.values import INT64, Array, Scalar, Static, Value, describe, tuple_items, unit_of


@intrinsic("array.fill")
def _fill(s: Scope, array: Array, value: Value, /) -> None:
    call_library(s, library.fill, array, value)


@intrinsic("numpy.shape", "shape")
@intrinsic("numpy.size", "size")
@intrinsic("numpy.real", "real")
@intrinsic("numpy.imag", "imag")
def _attribute(key: str, s: Scope, value: Value, /) -> Value:
    return attribute(s.b, value, "The argument", key)


@intrinsic("numpy.asarray")
def _as_array(s: Scope, array: Value, /) -> Value:
    return array_argument(s, array, "In a kernel, the argument of np.asarray")


@intrinsic("array.item")
def _item(s: Scope, array: Array, /) -> Value:
    b, size = s.b, arrays.size(s.b, array.shape)
    b.stop_if(b.op("ne", size, b.constant(1)), ValueError, "item(): the array must have one element")
    return arrays.get_item(b, array, "the array", arrays.unravel(b, array.shape, b.constant(0)))


@intrinsic("array.transpose")
def _transpose(s: Scope, array: Array, /) -> Value:
    return transposed(array)


@intrinsic("array.reshape")
def _reshape(s: Scope, array: Array, first: Value, /, *others: Value) -> Value:
    b, zero = s.b, s.b.constant(0)
    if array.type.layout != "C":
        b.fail("Only a C-contiguous array can be reshaped in a kernel.")
    wanted = [b.cast(b.integer(each, "A length"), INT64) for each in tuple_items(first) or (first, *others)]
    known = arrays.size(b, tuple(b.select(b.op("lt", each, zero), b.constant(1), each) for each in wanted))
    size = arrays.size(b, array.shape)
    rest = b.op("floordiv", size, b.apply("builtins.max", known, b.constant(1)))
    shape = tuple(b.select(b.op("lt", each, zero), rest, each) for each in wanted)
    strides = [b.constant(array.type.dtype.itemsize // array.type.unit)]
    for extent in shape[:0:-1]:
        strides.insert(0, b.op("mul", strides[0], extent))
    result = Array(array.type._replace(ndim=len(shape)), array.buffer, array.offset, shape, tuple(strides))
    b.stop_if(b.op("ne", arrays.size(b, shape), size), ValueError, "total size of new array must be unchanged")
    return result


@intrinsic("array.view")
def _view(s: Scope, array: Array, dtype: Value, /) -> Value:
    b, new, old = s.b, element_type(s, dtype), array.type.dtype
    if isinstance(dtype, Static) and isinstance(dtype.value, str):
        b.fail("numba.cuda's view takes a type such as np.int32, not its name.")
    view = in_unit(b, array, array.type._replace(dtype=new, unit=gcd(array.type.unit, unit_of(new))))
    if new.itemsize == old.itemsize:
        return view
    if not array.shape:
        b.fail("An array with no dimensions can be viewed only as a type of the same size.")
    axis, width = 0 if array.type.layout == "F" else -1, b.constant(new.itemsize)
    shape, strides = list(view.shape), list(view.strides)
    byte_count = b.op("mul", shape[axis], b.constant(old.itemsize))
    gaps = b.op("ne", strides[axis], b.constant(old.itemsize // view.type.unit))
    ragged = b.op("ne", b.op("mod", byte_count, width), b.constant(0))
    b.stop_if(b.op("or_", gaps, ragged), ValueError, "new type not compatible with array")
    shape[axis], strides[axis] = b.op("floordiv", byte_count, width), b.constant(new.itemsize // view.type.unit)
    return replace(view, shape=tuple(shape), strides=tuple(strides))


@intrinsic(UFUNC_INTO)
def _ufunc_into(s: Scope, ufunc: Static, *args: Value) -> Value:
    """A ufunc can work on arrays if it is given the one to fill."""
    *inputs, out = args
    if len(inputs) != ufunc.value.nin or not isinstance(out, Array):
        s.b.fail(f"A kernel cannot make an array. Pass np.{ufunc.value.__name__} the one to fill as its last argument.")
    operands = (_broadcast(s, each, out.shape) if isinstance(each, Array) else each for each in inputs)
    call_library(s, library.map_unary if len(inputs) == 1 else library.map_binary, ufunc, out, *operands)
    return out


def _broadcast(s: Scope, array: Array, shape: tuple[Scalar, ...]) -> Array:
    b, added = s.b, len(shape) - len(array.shape)
    if added < 0:
        b.fail(f"The array to fill has fewer dimensions than {describe(array.type)}.")
    strides = [b.constant(0)] * added
    for extent, stride, wanted in zip(array.shape, array.strides, shape[added:], strict=True):
        stretched = b.op("ne", extent, wanted)
        b.stop_if(b.op("and_", stretched, b.op("ne", extent, b.constant(1))), ValueError, "the shapes do not broadcast")
        strides.append(b.select(stretched, b.constant(0), stride))
    return replace(array, type=array.type._replace(ndim=len(shape), layout="A"), shape=shape, strides=tuple(strides))


@intrinsic("method.view")
def _bits_as(s: Scope, value: Scalar, dtype: Value, /) -> Value:
    target: np.dtype = element_type(s, dtype)
    operation = numerics.bitcast(value.type, target)
    return s.b.compute(operation, value) if operation else s.b.fail(f"{value.type} cannot be viewed as {target}.")


@intrinsic("method.bit_count")
def _bit_count(s: Scope, value: Scalar, /) -> Value:
    return s.b.apply("cuda.popc", s.b.integer(value, "The receiver of bit_count"))


@intrinsic("method.item")
def _itself(s: Scope, value: Scalar, /) -> Value:
    return value
