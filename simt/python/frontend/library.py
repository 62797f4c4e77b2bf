"""Built-ins that need a loop, written in the kernel language. They are inlined, and reported at the user's call."""

# ruff: noqa: SIM110 (a kernel has no generators)

import math
from typing import Any


def fill(array: Any, value: Any) -> None:
    for position in range(array.size):
        array.flat[position] = value


def copy(target: Any, source: Any) -> None:
    for position in range(target.size):
        target.flat[position] = source.flat[position]


def map_unary(function: Any, out: Any, operand: Any) -> None:
    """An operand is a number, or an array of the same shape as `out`."""
    for position in range(out.size):
        out.flat[position] = function(operand.flat[position] if hasattr(operand, "flat") else operand)


def map_binary(function: Any, out: Any, left: Any, right: Any) -> None:
    for position in range(out.size):
        a = left.flat[position] if hasattr(left, "flat") else left
        b = right.flat[position] if hasattr(right, "flat") else right
        out.flat[position] = function(a, b)


# ---- sequences


def contains(items: Any, value: Any) -> bool:
    for item in items:
        if item == value:
            return True
    return False


def in_range(numbers: Any, value: Any) -> bool:
    steps = (value - numbers.start) // numbers.step
    return 0 <= steps < len(numbers) and numbers.start + steps * numbers.step == value


def total(items: Any, start: Any) -> Any:
    for item in items:
        start += item
    return start


def extreme(items: Any, better: Any) -> Any:
    for position, item in enumerate(items):
        if position == 0:
            result = item
        result = better(result, item)
    return result


# ---- NumPy's reductions


def array_sum(array: Any, dtype: Any) -> Any:
    result = dtype(0)
    for item in array.flat:
        result = dtype(result + item)
    return result


def array_product(array: Any, dtype: Any) -> Any:
    result = dtype(1)
    for item in array.flat:
        result = dtype(result * item)
    return result


def mean(array: Any, dtype: Any) -> Any:
    result = dtype(0)
    for item in array.flat:
        result += item
    return result / array.size


def variance(array: Any) -> Any:
    centre, squares = array.mean(), 0.0
    for item in array.flat:
        squares += ((item - centre) * (item - centre).conjugate()).real
    return squares / array.size


def deviation(array: Any) -> Any:
    return array.var() ** 0.5


def argmin(array: Any) -> int:
    """The first NaN wins, here and in argmax."""
    best = 0
    for position, item in enumerate(array.flat):
        if item != item:
            return position
        if item < array.flat[best]:
            best = position
    return best


def argmax(array: Any) -> int:
    best = 0
    for position, item in enumerate(array.flat):
        if item != item:
            return position
        if item > array.flat[best]:
            best = position
    return best


def any_true(array: Any) -> bool:
    for item in array.flat:
        if item:
            return True
    return False


def all_true(array: Any) -> bool:
    for item in array.flat:
        if not item:
            return False
    return True


def count_nonzero(array: Any) -> int:
    count = 0
    for item in array.flat:
        count += item != 0
    return count


def nansum(array: Any, dtype: Any) -> Any:
    result = dtype(0)
    for item in array.flat:
        if item == item:
            result = dtype(result + item)
    return result


def nanmean(array: Any) -> Any:
    result, count = 0.0, 0
    for item in array.flat:
        if item == item:
            result += item
            count += 1
    return result / count if count else math.nan
