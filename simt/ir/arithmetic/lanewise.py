"""Small tools for functions that take scalars and arrays alike, and give a scalar when all they get are scalars."""

from collections.abc import Callable
from inspect import unwrap
from typing import Any

import numpy as np
import numpy.typing as npt

from simt.ir.values import LaneFunction, LaneValues

_MANY = 2048
# Without the search for other kinds of array, which is a third of a small call.
_where, _putmask = unwrap(np.where), unwrap(np.putmask)


def identity(x: LaneValues) -> LaneValues:
    return x


def constant(value: Any) -> LaneFunction:
    return lambda *_: value


def select(condition: LaneValues, if_true: npt.ArrayLike, if_false: npt.ArrayLike) -> LaneValues:
    chosen: LaneValues = np.where(condition, if_true, if_false)
    return chosen[()]


def patch(values: LaneValues, special: LaneValues, replacement: npt.ArrayLike) -> LaneValues:
    """`values`, with `replacement` in the `special` lanes. Cheap when there are none, as is usual."""
    return select(special, replacement, values) if np.count_nonzero(special) else values


def returning(dtype: np.dtype, function: LaneFunction) -> LaneFunction:
    """`function`, with its result converted to `dtype`."""
    return lambda *args: function(*args).astype(dtype)


def lane_by_lane(function: Callable[..., float]) -> LaneFunction:
    """Lift a function of Python floats, for the few that NumPy lacks. The result has the first argument's type."""

    def lifted(*args: LaneValues) -> LaneValues:
        spread = np.broadcast_arrays(*args) if len(args) > 1 else args
        results = map(function, *(each.ravel().tolist() for each in spread))
        return np.fromiter(results, np.float64, spread[0].size).reshape(spread[0].shape).astype(args[0].dtype)[()]

    return lifted


def choose(condition: LaneValues, if_true: LaneValues, if_false: LaneValues) -> LaneValues:
    """Like `np.where`, but a uniform condition leaves the chosen values in their own shape."""
    if not condition.ndim:
        return if_true if condition else if_false
    dtype = if_true.dtype
    if dtype.kind == "b":  # Most are what `and` and `or` become.
        if if_false is condition or not (if_false.ndim or if_false):
            return condition & if_true
        if if_true is condition or (not if_true.ndim and if_true):
            return condition | if_false
        if not if_true.ndim:
            return ~condition & if_false
        if not if_false.ndim:
            return ~condition | if_true
    if (condition.size < _MANY and if_true.size < _MANY) or dtype.itemsize > 8:
        if (shape := condition.shape) != if_false.shape or (if_true.ndim and if_true.shape != shape):
            return _where(condition, if_true, if_false)
        _putmask(chosen := if_false.copy(), condition, if_true)  # Half the fixed cost, as it does not broadcast.
        return chosen
    # np.where branches on each element, and mispredicts on data. Arithmetic on the bits does not.
    bits = np.dtype(f"u{dtype.itemsize}")
    otherwise = if_false.view(bits)
    chosen = if_true.view(bits) ^ otherwise
    if condition.size < chosen.size:
        chosen = chosen & -condition.astype(bits)
    else:
        ones = (condition.view(np.uint8) != 0).view(np.uint8)  # A true byte from memory need not be 1.
        chosen = np.multiply(chosen, ones, out=chosen if chosen.shape == condition.shape else None)
    chosen ^= otherwise
    return chosen.view(dtype)
