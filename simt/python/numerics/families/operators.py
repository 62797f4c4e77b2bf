"""Python's operators. The in-place forms, such as `+=`, are the same operations."""

import operator
from itertools import product

import numpy as np

from simt.ir.arithmetic import elementary
from simt.ir.arithmetic.dtypes import (
    BOOL,
    COMPLEXES,
    FLOAT16,
    FLOAT64,
    FLOATS,
    INT32,
    INT64,
    INTEGERS,
    SIGNED,
    UINT64,
    UNSIGNED,
    Types,
)
from simt.ir.arithmetic.lanewise import constant, identity, returning
from simt.ir.opcodes import Op, Operation
from simt.ir.values import LaneFunction
from simt.python.numerics.promotion import Conversion
from simt.python.numerics.rules import Method, Overload, Rule, Signatures, best_of, for_each, overload, overload_of
from simt.python.quirks import complexes, division, powers

_WORD_PAIRS = tuple(product((INT64, UINT64), repeat=2))
_ORDERED = (BOOL, *INTEGERS, *FLOATS, FLOAT16)


def _word(*operands: np.dtype) -> np.dtype:
    """Integer arithmetic is done in 64 bits, signed unless every operand is unsigned."""
    return UINT64 if all(operand.kind == "u" for operand in operands) else INT64


def _on_words(op: Method) -> Signatures:
    return {pair: overload((_word(*pair),) * 2, _word(*pair), op) for pair in _WORD_PAIRS}


def _arithmetic(op: Op, on_integers: Signatures | None = None, on_complexes: LaneFunction | None = None) -> Rule:
    signatures = (on_integers or _on_words(op)) | for_each((*FLOATS, FLOAT16, *COMPLEXES), 2, op)
    if on_complexes:
        for each in COMPLEXES:
            signatures[each, each] = overload_of(Operation(op, (each, each), each, on_complexes))
    return best_of(signatures)


def _power() -> Rule:
    signatures = _on_words(powers.integer_power)
    signatures[INT64, UINT64] = overload((INT64, UINT64), INT64, powers.integer_power)
    for base, exponent in product(FLOATS, (INT32, INT64, UINT64)):
        signatures[base, exponent] = overload((base, exponent), base, powers.float_power)
    return best_of(signatures | for_each(FLOATS, 2, elementary.power) | for_each(COMPLEXES, 2, complexes.power))


def _shift(op: Op) -> Rule:
    """Only the left operand decides whether the result is signed."""
    signatures: Signatures = {
        (value, count): overload((_word(value),) * 2, _word(value), op)
        for value, count in product(INTEGERS, (UINT64, INT64))
    }
    return best_of(signatures, worst=Conversion.SAFE)


def _bitwise(op: Op) -> Rule:
    return best_of(for_each([BOOL], 2, op) | _on_words(op), worst=Conversion.SAFE)


def _then_widened(method: Method, function: LaneFunction) -> Signatures:
    """A unary operator works at its operand's own width, so `-uint8(1)` is 255."""
    signatures = for_each((UINT64, INT64), 1, method)
    for narrow in UNSIGNED[:-1] + SIGNED[:-1]:
        signatures[narrow,] = overload((narrow,), _word(narrow), returning(_word(narrow), function))
    return signatures


def _sign(method: Method, function: LaneFunction) -> Rule:
    on_bool: Signatures = {(BOOL,): overload((INT64,), INT64, method)}
    return best_of(_then_widened(method, function) | for_each((*FLOATS, FLOAT16, *COMPLEXES), 1, method) | on_bool)


def _identity_test(compare: Op, if_types_differ: np.bool_) -> Rule:
    def rule(args: Types) -> Overload | None:
        if len(args) != 2:
            return None
        return overload(args, BOOL, compare if args[0] == args[1] else constant(if_types_differ))

    return rule


_INTEGER_TRUEDIV: Signatures = dict.fromkeys(_WORD_PAIRS, overload((FLOAT64, FLOAT64), FLOAT64, Op.DIVIDE))

RULES: dict[str, Rule] = {
    "operator.add": _arithmetic(Op.ADD),
    "operator.sub": _arithmetic(Op.SUBTRACT),
    "operator.mul": _arithmetic(Op.MULTIPLY, on_complexes=complexes.multiply),
    "operator.truediv": _arithmetic(Op.DIVIDE, _INTEGER_TRUEDIV, complexes.divide),
    "operator.floordiv": best_of(_on_words(Op.FLOOR_DIVIDE) | for_each(FLOATS, 2, division.floordiv)),
    "operator.mod": best_of(_on_words(Op.MODULO) | for_each(FLOATS, 2, division.mod)),
    "operator.pow": _power(),
    "operator.lshift": _shift(Op.SHIFT_LEFT),
    "operator.rshift": _shift(Op.SHIFT_RIGHT),
    "operator.and_": _bitwise(Op.AND),
    "operator.or_": _bitwise(Op.OR),
    "operator.xor": _bitwise(Op.XOR),
    "operator.neg": _sign(Op.NEGATE, operator.neg),
    "operator.pos": _sign(identity, identity),
    "operator.invert": best_of(for_each([BOOL], 1, Op.NOT) | _then_widened(Op.NOT, operator.invert), Conversion.SAFE),
    "operator.not_": best_of(
        for_each([BOOL], 1, Op.NOT) | for_each(INTEGERS + FLOATS + COMPLEXES, 1, np.logical_not, BOOL)
    ),
    "operator.eq": best_of(for_each(_ORDERED + COMPLEXES, 2, Op.EQUAL, BOOL)),
    "operator.ne": best_of(for_each(_ORDERED + COMPLEXES, 2, Op.NOT_EQUAL, BOOL)),
    "operator.lt": best_of(for_each(_ORDERED, 2, Op.LESS, BOOL)),
    "operator.le": best_of(for_each(_ORDERED, 2, Op.LESS_EQUAL, BOOL)),
    "operator.gt": best_of(for_each(_ORDERED, 2, Op.GREATER, BOOL)),
    "operator.ge": best_of(for_each(_ORDERED, 2, Op.GREATER_EQUAL, BOOL)),
    "operator.is_": _identity_test(Op.EQUAL, np.False_),
    "operator.is_not": _identity_test(Op.NOT_EQUAL, np.True_),
}
