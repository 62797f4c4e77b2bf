"""The `math` module. Integers are computed as float64, and `floor`, `ceil` and `trunc` give floats."""

import math

import numpy as np

from simt.numerics import powers, special
from simt.numerics.dtypes import BOOL, FLOAT16, FLOAT64, FLOATS, INT32, INT64, UINT64, Types
from simt.numerics.lanes import LaneFunction
from simt.numerics.rules import Overload, Rule, Signatures, best_of, for_each, overload

UNARY_WITH_FLOAT16: dict[str, LaneFunction] = {
    "ceil": np.ceil,
    "cos": np.cos,
    "exp": np.exp,
    "exp2": np.exp2,
    "fabs": abs,
    "floor": np.floor,
    "log": np.log,
    "log10": np.log10,
    "log2": np.log2,
    "sin": np.sin,
    "sqrt": np.sqrt,
    "tanh": np.tanh,
    "trunc": np.trunc,
}
UNARY: dict[str, LaneFunction] = {
    "acos": np.arccos,
    "acosh": np.arccosh,
    "asin": np.arcsin,
    "asinh": np.arcsinh,
    "atan": np.arctan,
    "atanh": np.arctanh,
    "cosh": np.cosh,
    "erf": special.erf,
    "erfc": special.erfc,
    "expm1": np.expm1,
    "lgamma": special.lgamma,
    "log1p": np.log1p,
    "sinh": np.sinh,
    "tan": np.tan,
}
BINARY: dict[str, LaneFunction] = {
    "copysign": np.copysign,
    "fmod": np.fmod,
    "nextafter": np.nextafter,
    "remainder": special.remainder,
}
ANGLES: dict[str, LaneFunction] = {
    "degrees": lambda x: x * (180 / math.pi),
    "radians": lambda x: x * (math.pi / 180),
}


def frexp(real: np.dtype) -> Overload:
    return Overload((real,), (real, INT32), (special.mantissa, special.exponent))


def modf(real: np.dtype) -> Overload:
    return Overload((real,), (real, real), (special.fraction, np.trunc))


def _of_any_real(function: LaneFunction, arity: int = 1, result: np.dtype | None = None, also: Types = ()) -> Rule:
    on_floats = for_each(FLOATS + also, arity, function, result)
    on_integers = dict.fromkeys([(INT64,) * arity, (UINT64,) * arity], on_floats[(FLOAT64,) * arity])
    return best_of(on_integers | on_floats)


def _of_float_and_int32(function: LaneFunction) -> Signatures:
    return {(real, INT32): overload((real, INT32), real, function) for real in FLOATS}


RULES: dict[str, Rule] = {
    **{f"math.{name}": _of_any_real(function, also=(FLOAT16,)) for name, function in UNARY_WITH_FLOAT16.items()},
    **{f"math.{name}": _of_any_real(function) for name, function in (UNARY | ANGLES).items()},
    **{f"math.{name}": best_of(for_each(FLOATS, 2, function)) for name, function in BINARY.items()},
    "math.gamma": _of_any_real(special.gamma),
    "math.atan2": _of_any_real(np.arctan2, arity=2),
    "math.hypot": _of_any_real(np.hypot, arity=2),
    "math.isfinite": _of_any_real(np.isfinite, result=BOOL),
    "math.isinf": _of_any_real(np.isinf, result=BOOL),
    "math.isnan": _of_any_real(np.isnan, result=BOOL),
    "math.pow": best_of(for_each(FLOATS, 2, powers.power) | _of_float_and_int32(powers.powi)),
    "math.ldexp": best_of(_of_float_and_int32(np.ldexp)),
    "math.frexp": best_of({(real,): frexp(real) for real in FLOATS}),
    "math.modf": best_of({(real,): modf(real) for real in reversed(FLOATS)}),
}
