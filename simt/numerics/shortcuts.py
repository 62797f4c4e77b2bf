"""Quicker functions for operators whose right operand is an integer literal, as in `i // 32` or `x ** 2`."""

import operator
from dataclasses import replace

import numpy as np

from simt.ir.operation import Operation
from simt.numerics.lanes import LaneFunction


def shortcut(operation: Operation, literal: int) -> Operation:
    """An operation with the same results as `operation`, given that its second argument is `literal`."""
    finder = _FINDERS.get((operation.name, operation.result.kind))
    function = finder and finder(literal, operation.result)
    return replace(operation, function=function) if function else operation


def _is_power_of_two(literal: int) -> bool:
    return 0 < literal < 2**63 and literal.bit_count() == 1


def _floordiv(literal: int, dtype: np.dtype) -> LaneFunction | None:
    if not _is_power_of_two(literal):
        return None
    places = dtype.type(literal.bit_length() - 1)
    return lambda a, _: a >> places


def _mod(literal: int, dtype: np.dtype) -> LaneFunction | None:
    if not _is_power_of_two(literal):
        return None
    mask = dtype.type(literal - 1)
    return lambda a, _: a & mask


_FINDERS = {
    ("operator.floordiv", "i"): _floordiv,
    ("operator.mod", "i"): _mod,
    ("operator.lshift", "i"): lambda literal, _: operator.lshift if 0 <= literal < 64 else None,
    ("operator.lshift", "u"): lambda literal, _: operator.lshift if 0 <= literal < 64 else None,
    ("operator.rshift", "i"): lambda literal, _: operator.rshift if 0 <= literal < 64 else None,
    ("operator.rshift", "u"): lambda literal, _: operator.rshift if 0 <= literal < 64 else None,
    ("operator.pow", "f"): lambda literal, _: (lambda a, _: a * a) if literal == 2 else None,
}
