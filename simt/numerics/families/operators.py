"""Python's operators. The in-place forms, such as `+=`, are the same operations."""

import operator
from itertools import product

import numpy as np

from simt.numerics import complexes, floats, integers, powers
from simt.numerics.dtypes import (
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
from simt.numerics.lanes import LaneFunction, constant, identity, returning
from simt.numerics.promotion import Conversion
from simt.numerics.rules import Overload, Rule, Signatures, best_of, for_each, overload

_WORD_PAIRS = tuple(product((INT64, UINT64), repeat=2))
_ORDERED = (BOOL, *INTEGERS, *FLOATS, FLOAT16)


def _word(*operands: np.dtype) -> np.dtype:
    """Integer arithmetic is done in 64 bits, signed unless every operand is unsigned."""
    return UINT64 if all(operand.kind == "u" for operand in operands) else INT64


def _on_words(function: LaneFunction) -> Signatures:
    return {pair: overload((_word(*pair),) * 2, _word(*pair), function) for pair in _WORD_PAIRS}


def _arithmetic(on_integers: Signatures, on_floats: LaneFunction, on_complexes: LaneFunction) -> Rule:
    return best_of(on_integers | for_each((*FLOATS, FLOAT16), 2, on_floats) | for_each(COMPLEXES, 2, on_complexes))


def _power() -> Rule:
    signatures = _on_words(powers.integer_power)
    signatures[INT64, UINT64] = overload((INT64, UINT64), INT64, powers.integer_power)
    for base, exponent in product(FLOATS, (INT32, INT64, UINT64)):
        signatures[base, exponent] = overload((base, exponent), base, powers.float_power)
    return best_of(signatures | for_each(FLOATS, 2, powers.power) | for_each(COMPLEXES, 2, complexes.power))


def _shift(function: LaneFunction) -> Rule:
    """Only the left operand decides whether the result is signed."""
    signatures: Signatures = {
        (value, count): overload((_word(value),) * 2, _word(value), function)
        for value, count in product(INTEGERS, (UINT64, INT64))
    }
    return best_of(signatures, worst=Conversion.SAFE)


def _bitwise(function: LaneFunction) -> Rule:
    return best_of(for_each([BOOL], 2, function) | _on_words(function), worst=Conversion.SAFE)


def _then_widened(function: LaneFunction) -> Signatures:
    """A unary operator works at its operand's own width, so `-uint8(1)` is 255."""
    signatures = for_each((UINT64, INT64), 1, function)
    for narrow in UNSIGNED[:-1] + SIGNED[:-1]:
        signatures[narrow,] = overload((narrow,), _word(narrow), returning(_word(narrow), function))
    return signatures


def _sign(function: LaneFunction) -> Rule:
    on_bool: Signatures = {(BOOL,): overload((INT64,), INT64, function)}
    return best_of(_then_widened(function) | for_each((*FLOATS, FLOAT16, *COMPLEXES), 1, function) | on_bool)


def _identity_test(compare: LaneFunction, if_types_differ: np.bool_) -> Rule:
    def rule(args: Types) -> Overload | None:
        if len(args) != 2:
            return None
        return overload(args, BOOL, compare if args[0] == args[1] else constant(if_types_differ))

    return rule


_INTEGER_TRUEDIV: Signatures = dict.fromkeys(_WORD_PAIRS, overload((FLOAT64, FLOAT64), FLOAT64, operator.truediv))

RULES: dict[str, Rule] = {
    "operator.add": _arithmetic(_on_words(operator.add), operator.add, operator.add),
    "operator.sub": _arithmetic(_on_words(operator.sub), operator.sub, operator.sub),
    "operator.mul": _arithmetic(_on_words(operator.mul), operator.mul, complexes.multiply),
    "operator.truediv": _arithmetic(_INTEGER_TRUEDIV, operator.truediv, complexes.divide),
    "operator.floordiv": best_of(_on_words(integers.floordiv) | for_each(FLOATS, 2, floats.floordiv)),
    "operator.mod": best_of(_on_words(integers.mod) | for_each(FLOATS, 2, floats.mod)),
    "operator.pow": _power(),
    "operator.lshift": _shift(integers.lshift),
    "operator.rshift": _shift(integers.rshift),
    "operator.and_": _bitwise(operator.and_),
    "operator.or_": _bitwise(operator.or_),
    "operator.xor": _bitwise(operator.xor),
    "operator.neg": _sign(operator.neg),
    "operator.pos": _sign(identity),
    "operator.invert": best_of(for_each([BOOL], 1, operator.invert) | _then_widened(operator.invert), Conversion.SAFE),
    "operator.not_": best_of(for_each((BOOL, *INTEGERS, *FLOATS, *COMPLEXES), 1, np.logical_not, BOOL)),
    "operator.eq": best_of(for_each(_ORDERED + COMPLEXES, 2, operator.eq, BOOL)),
    "operator.ne": best_of(for_each(_ORDERED + COMPLEXES, 2, operator.ne, BOOL)),
    "operator.lt": best_of(for_each(_ORDERED, 2, operator.lt, BOOL)),
    "operator.le": best_of(for_each(_ORDERED, 2, operator.le, BOOL)),
    "operator.gt": best_of(for_each(_ORDERED, 2, operator.gt, BOOL)),
    "operator.ge": best_of(for_each(_ORDERED, 2, operator.ge, BOOL)),
    "operator.is_": _identity_test(operator.eq, np.False_),
    "operator.is_not": _identity_test(operator.ne, np.True_),
}
