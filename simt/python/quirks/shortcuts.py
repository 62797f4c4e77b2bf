"""Quicker functions for operators whose right operand is an integer literal, as in `i // 32` or `x ** 2`."""

import operator
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from simt.ir.arithmetic.lanewise import constant
from simt.ir.opcodes import Op, Operation
from simt.ir.values import LaneFunction

Finder = Callable[[int, np.dtype], LaneFunction | None]


def shortcut(operation: Operation, literal: int) -> Operation:
    """What `operation` comes to, given that its second argument is `literal`."""
    finder = _FINDERS.get((operation.name or operation.op, operation.result.kind))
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


def _shift(in_range: LaneFunction) -> Finder:
    """The compiler replaces a shift by a constant that is out of range with 0, even `-1 >> 64`."""
    return lambda literal, dtype: in_range if 0 <= literal < 64 else constant(dtype.type(0))


def _pow(literal: int, dtype: np.dtype) -> LaneFunction | None:
    return (lambda a, _: a * a) if literal == 2 else None


# By the opcode or the routine's name, and the kind of its result.
_FINDERS: dict[tuple[Op | str, str], Finder] = {
    (Op.FLOOR_DIVIDE, "i"): _floordiv,
    (Op.MODULO, "i"): _mod,
    (Op.SHIFT_LEFT, "i"): _shift(operator.lshift),
    (Op.SHIFT_LEFT, "u"): _shift(operator.lshift),
    (Op.SHIFT_RIGHT, "i"): _shift(operator.rshift),
    (Op.SHIFT_RIGHT, "u"): _shift(operator.rshift),
    ("operator.pow", "i"): _pow,
    ("operator.pow", "f"): _pow,
}
