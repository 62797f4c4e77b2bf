"""Functions and methods that reduce an array or a sequence to one value. Their loops are in `library`."""

from collections.abc import Callable
from functools import reduce
from typing import Any

import numpy as np

from simt.python.frontend import library, operators
from simt.python.frontend.functions import call_library
from simt.python.frontend.intrinsics.memory import array_argument
from simt.python.frontend.intrinsics.table import intrinsic
from simt.python.frontend.joins import choose
from simt.python.frontend.scope import Scope
from simt.python.frontend.values import FLOAT64, INT64, UINT64, Scalar, Static, Value, tuple_items


def _widened(dtype: np.dtype) -> np.dtype:
    return {"b": INT64, "i": INT64, "u": UINT64}.get(dtype.kind, dtype)


def _inexact(dtype: np.dtype) -> np.dtype:
    return dtype if dtype.kind in "fc" else FLOAT64


def _reduce(loop: Callable[..., Any], accumulator: Callable[..., np.dtype] | None, s: Scope, array: Value, /) -> Value:
    if loop is library.array_sum and isinstance(array, Scalar):
        return array
    dtype = array_argument(s, array, "The argument").type.dtype
    return call_library(s, loop, array, *([Static(accumulator(dtype).type)] if accumulator else []))


# Each with its loop, and the type that it accumulates in if that depends on the array's.
_METHODS: dict[str, Any] = {
    "sum": (library.array_sum, _widened),
    "prod": (library.array_product, _widened),
    "mean": (library.mean, _inexact),
    "var": (library.variance, None),
    "std": (library.deviation, None),
    "argmin": (library.argmin, None),
    "argmax": (library.argmax, None),
    "any": (library.any_true, None),
    "all": (library.all_true, None),
}
_FUNCTIONS: dict[str, Any] = {
    "nansum": (library.nansum, _widened),
    "nanmean": (library.nanmean, None),
    "count_nonzero": (library.count_nonzero, None),
}
for _name, _how in (_METHODS | _FUNCTIONS).items():
    intrinsic(f"numpy.{_name}", *_how)(_reduce)
    if _name in _METHODS:
        intrinsic(f"array.{_name}", *_how)(_reduce)


@intrinsic("builtins.sum")
def _sum(s: Scope, iterable: Value, /, start: Value | None = None) -> Value:
    start = start or s.b.constant(0)
    if (items := tuple_items(iterable)) is not None:
        return reduce(lambda total, item: operators.operate(s.b, "add", total, item), items, start)
    return call_library(s, library.total, iterable, start)


@intrinsic("builtins.min", min)
@intrinsic("builtins.max", max)
def _extreme(function: Callable[..., Any], s: Scope, first: Value, /, *others: Value) -> Value:
    b, items = s.b, (first, *others) if others else tuple_items(first)
    if items is None and not isinstance(first, Scalar):
        return call_library(s, library.extreme, first, Static(function))
    if not items:
        b.fail(f"{function.__name__} needs several numbers, or a tuple or array of them.")
    if len(items) > 1 and (others or all(tuple_items(item) is None for item in items)):
        return b.apply(f"builtins.{function.__name__}", *items)

    def better(best: Value, item: Value) -> Value:
        return choose(b, b.truth(operators.operate(b, "lt" if function is min else "gt", item, best)), item, best)

    return reduce(better, items)
