"""The `math` module. Integers are computed as float64, and `floor`, `ceil` and `trunc` give floats."""

import math

import numpy as np

from simt.ir.arithmetic import elementary, floats, special
from simt.ir.arithmetic.dtypes import BOOL, FLOAT16, FLOAT64, FLOATS, INT32, INT64, UINT64, Types
from simt.ir.library import BINARY, FUNCTIONS, UNARY
from simt.ir.values import LaneFunction
from simt.python.numerics.rules import Rule, Signatures, best_of, for_each, overload, overload_of

WITH_FLOAT16 = ("ceil", "cos", "exp", "exp2", "fabs", "floor", "log", "log10", "log2", "sin", "sqrt", "tanh", "trunc")
_WITHOUT_FLOAT16 = (
    *("acos", "acosh", "asin", "asinh", "atan", "atanh", "cosh", "sinh", "tan"),
    *("erf", "erfc", "expm1", "lgamma", "log1p"),
)
_OF_TWO_FLOATS = ("copysign", "fmod", "nextafter", "remainder")
ANGLES: dict[str, LaneFunction] = {
    "degrees": lambda x: x * (180 / math.pi),
    "radians": lambda x: x * (math.pi / 180),
}


def _of_library(*names: str) -> Signatures:
    return {FUNCTIONS[name][0].params: overload_of(*FUNCTIONS[name]) for name in names}


def _of_any_real(function: LaneFunction, arity: int = 1, result: np.dtype | None = None, also: Types = ()) -> Rule:
    on_floats = for_each(FLOATS + also, arity, function, result)
    on_integers = dict.fromkeys([(INT64,) * arity, (UINT64,) * arity], on_floats[(FLOAT64,) * arity])
    return best_of(on_integers | on_floats)


def _of_float_and_int32(function: LaneFunction) -> Signatures:
    return {(real, INT32): overload((real, INT32), real, function) for real in FLOATS}


RULES: dict[str, Rule] = {
    **{f"math.{name}": _of_any_real(UNARY[name], also=(FLOAT16,)) for name in WITH_FLOAT16},
    **{f"math.{name}": _of_any_real(UNARY[name]) for name in _WITHOUT_FLOAT16},
    **{f"math.{name}": _of_any_real(function) for name, function in ANGLES.items()},
    **{f"math.{name}": best_of(for_each(FLOATS, 2, BINARY[name])) for name in _OF_TWO_FLOATS},
    "math.gamma": _of_any_real(special.gamma),
    "math.atan2": _of_any_real(elementary.atan2, arity=2),
    "math.hypot": _of_any_real(elementary.hypot, arity=2),
    "math.isfinite": _of_any_real(np.isfinite, result=BOOL),
    "math.isinf": _of_any_real(np.isinf, result=BOOL),
    "math.isnan": _of_any_real(np.isnan, result=BOOL),
    "math.pow": best_of(for_each(FLOATS, 2, elementary.power) | _of_float_and_int32(floats.powi)),
    "math.ldexp": best_of(_of_float_and_int32(np.ldexp)),
    "math.frexp": best_of(_of_library("frexpf", "frexp")),
    "math.modf": best_of(_of_library("modf", "modff")),
}
