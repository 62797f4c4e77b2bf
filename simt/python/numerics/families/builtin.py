"""Python's built-in functions of numbers, and the attributes and methods of a number."""

import operator
from collections.abc import Callable
from functools import reduce

import numpy as np

from simt.ir.arithmetic import floats
from simt.ir.arithmetic.dtypes import (
    BOOL,
    COMPLEX64,
    COMPLEX128,
    COMPLEXES,
    FLOAT16,
    FLOAT32,
    FLOAT64,
    FLOATS,
    INT64,
    INTEGERS,
    SCALARS,
    UINT64,
    Types,
    component,
)
from simt.ir.arithmetic.lanewise import choose, constant, identity
from simt.ir.opcodes import Op
from simt.ir.values import LaneFunction, LaneValues
from simt.python.numerics.families import operators
from simt.python.numerics.rules import Overload, Rule, Signatures, best_of, exactly, for_each, overload
from simt.python.quirks import complexes, division

_REALS = (*INTEGERS, *FLOATS, FLOAT16)


def _extreme(pick: np.ufunc, beats: Callable[..., LaneValues], op: Op) -> Rule:
    """`min` or `max` of two or more. A leading NaN loses only when there are two, both float32 or float64."""

    def first_unless_beaten(first: LaneValues, second: LaneValues) -> LaneValues:
        return choose(beats(second, first), second, first)

    def rule(args: Types) -> Overload | None:
        if len(args) < 2 or not (all(arg in _REALS for arg in args) or args == (BOOL, BOOL)):
            return None
        common = reduce(np.promote_types, sorted(args, key=lambda arg: arg.itemsize))
        if len(args) == 2 and (common.kind != "f" or all(arg in FLOATS for arg in args)):
            return overload((common, common), common, op)
        step = first_unless_beaten if common.kind == "f" else pick
        function = step if len(args) == 2 else lambda *values: reduce(step, values)
        return overload((common,) * len(args), common, function)

    return rule


def _converted(sources: Types, target: np.dtype) -> Signatures:
    """The cast of the argument to the parameter's type does all the work."""
    return {(source,): overload((target,), target, identity) for source in sources}


def _complex(args: Types) -> Overload | None:
    result = COMPLEX64 if all(arg == FLOAT32 for arg in args) else COMPLEX128
    if len(args) == 1 and args[0] in INTEGERS + FLOATS + COMPLEXES:
        return overload((result,), result, identity)
    if len(args) == 2 and all(arg in INTEGERS + FLOATS for arg in args):
        return overload((component(result),) * 2, result, complexes.from_parts)
    return None


def _divmod() -> Rule:
    signatures: Signatures = {}
    for dtypes, methods in (
        ((INT64, UINT64), (Op.FLOOR_DIVIDE, Op.MODULO)),
        (FLOATS, (division.floordiv, division.mod)),
    ):
        for dtype in dtypes:
            signatures[dtype, dtype] = Overload((dtype, dtype), (dtype, dtype), methods)
    return best_of(signatures)


def _complex_to_real(function: LaneFunction) -> Signatures:
    return {(dtype,): overload((dtype,), component(dtype), function) for dtype in COMPLEXES}


_ROUND_TO_DIGITS: Signatures = {
    (real, INT64): overload((real, INT64), real, division.round_to_digits) for real in FLOATS
}
_ZERO: Signatures = {(real,): overload((real,), real, constant(real.type(0))) for real in _REALS}

RULES: dict[str, Rule] = {
    "builtins.abs": best_of(for_each(_REALS, 1, Op.ABSOLUTE) | _complex_to_real(complexes.modulus)),
    "builtins.min": _extreme(np.minimum, operator.lt, Op.MINIMUM),
    "builtins.max": _extreme(np.maximum, operator.gt, Op.MAXIMUM),
    "builtins.round": best_of(for_each(FLOATS, 1, floats.round_to_int64, INT64) | _ROUND_TO_DIGITS),
    "builtins.int": exactly(for_each(INTEGERS, 1, identity) | _converted((BOOL, FLOAT16, *FLOATS), INT64)),
    "builtins.float": exactly(for_each((FLOAT16, *FLOATS), 1, identity) | _converted(INTEGERS, FLOAT64)),
    "builtins.bool": exactly(_converted(SCALARS, BOOL)),
    "builtins.complex": _complex,
    "builtins.pow": operators.RULES["operator.pow"],
    "builtins.divmod": _divmod(),
    "attribute.real": exactly(for_each(_REALS, 1, identity) | _complex_to_real(operator.attrgetter("real"))),
    "attribute.imag": exactly(_ZERO | _complex_to_real(operator.attrgetter("imag"))),
    "method.conjugate": exactly(for_each(_REALS, 1, identity) | for_each(COMPLEXES, 1, np.conjugate)),
}
