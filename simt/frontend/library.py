"""Built-ins that need a loop, written in the kernel language. They are inlined, and reported at the user's call."""

from typing import Any

from numpy import ndarray


def fill(array: Any, value: Any) -> None:
    for position in range(array.size):
        array.flat[position] = value


def fill_rows(array: Any, row: Any) -> None:
    for position in range(len(array)):
        array[position] = row


def contains(items: Any, value: Any) -> bool:
    for item in items:  # noqa: SIM110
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


def array_sum(array: Any, dtype: Any) -> Any:
    result = dtype(0)
    for item in array.flat:
        result = dtype(result + item)
    return result


def extreme(array: Any, better: Any) -> Any:
    result = array[0]
    for item in array:
        result = better(result, item)
    return result


def map_unary(function: Any, out: Any, operand: Any) -> None:
    for position in range(out.size):
        out.flat[position] = function(operand.flat[position] if isinstance(operand, ndarray) else operand)


def map_binary(function: Any, out: Any, left: Any, right: Any) -> None:
    for position in range(out.size):
        a = left.flat[position] if isinstance(left, ndarray) else left
        b = right.flat[position] if isinstance(right, ndarray) else right
        out.flat[position] = function(a, b)
