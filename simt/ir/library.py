"""NVIDIA's C math library, libdevice. Each function has one signature, and no unsigned types appear in any.

Left out are the Bessel functions, `erfcx` and `remquo`.
"""

import math
import re
from collections.abc import Iterator
from itertools import product
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from simt.ir.arithmetic import elementary, floats, integers, rounding, special
from simt.ir.arithmetic.conversions import saturate
from simt.ir.arithmetic.dtypes import FLOAT16, FLOAT32, FLOAT64, INT16, INT32, INT64, UINT32, UINT64, Types
from simt.ir.arithmetic.fma import fma
from simt.ir.arithmetic.integers import bits
from simt.ir.arithmetic.lanewise import lane_by_lane, patch, returning, select
from simt.ir.arithmetic.rounding import Rounding
from simt.ir.opcodes import Op, Operation
from simt.ir.values import LaneFunction, LaneValues, uniform


class _Entry(NamedTuple):
    params: Types
    results: Types
    functions: tuple[LaneFunction, ...]


Entries = Iterator[tuple[str, _Entry]]

# IEEE 754 leaves these no freedom. Conversions and integer functions have none either.
_EXACT = re.compile(
    r"(fabs|floor|ceil|trunc|rint|nearbyint|round|sqrt|copysign|fmin|fmax|fma|fdim|fmod|remainder|nextafter|logb"
    r"|ldexp|scalbn|frexp|modf|saturate)f?|(?!frsqrt)\w+_r[nzdu]|\w+_as_\w+|\w+2(float|double)"
)


def _entry(params: Types, result: np.dtype, function: LaneFunction) -> _Entry:
    return _Entry(params, (result,), (function,))


def _round_half_away(x: LaneValues) -> LaneValues:
    whole = np.trunc(x)
    return select(abs(x - whole) >= 0.5, whole + np.sign(x), whole)


def _sinpi(x: LaneValues) -> LaneValues:
    """Whole turns are taken off first, and exactly, so that the zeros are exact."""
    nearest = np.rint(x)
    sine = elementary.sin((x - nearest).astype(np.float64) * math.pi).astype(x.dtype)
    return patch(select(np.fmod(nearest, 2) == 0, sine, -sine), x == nearest, x * 0)


def _cospi(x: LaneValues) -> LaneValues:
    nearest = np.rint(x)
    cosine = elementary.sin((0.5 - abs(x - nearest).astype(np.float64)) * math.pi).astype(x.dtype)
    return select(np.fmod(nearest, 2) == 0, cosine, 0 - cosine)


def _normcdf(x: LaneValues) -> LaneValues:
    return (special.erfc(x.astype(np.float64) * -math.sqrt(0.5)) / 2).astype(x.dtype)


def _normal_quantile(p: float) -> float:
    return NormalDist().inv_cdf(p) if 0 < p < 1 else {0.0: -math.inf, 1.0: math.inf}.get(p, math.nan)


def _erfcinv(y: float) -> float:
    return 0 - _normal_quantile(y / 2) * math.sqrt(0.5)


def _erfinv(y: float) -> float:
    x = math.copysign(_erfcinv(1 - abs(y)), y)
    if abs(y) < 0.5:  # 1 - y has lost the low digits; a step of Newton's method restores them
        x -= (math.erf(x) - y) * math.sqrt(math.pi) / 2 * math.exp(x * x)
    return math.copysign(x, y)


def _logb(x: LaneValues) -> LaneValues:
    return select(np.isfinite(x) & (x != 0), (special.exponent(x) - 1).astype(x.dtype), elementary.log2(abs(x)))


def _ilogb(x: LaneValues) -> LaneValues:
    return saturate(_logb(x).astype(np.float64), INT32)


UNARY: dict[str, LaneFunction] = {
    "ceil": np.ceil,
    "cos": elementary.cos,
    "exp": elementary.exp,
    "exp2": elementary.exp2,
    "fabs": abs,
    "floor": np.floor,
    "log": elementary.log,
    "log10": elementary.log10,
    "log2": elementary.log2,
    "sin": elementary.sin,
    "sqrt": np.sqrt,
    "tanh": elementary.tanh,
    "trunc": np.trunc,
    "acos": elementary.acos,
    "acosh": elementary.acosh,
    "asin": elementary.asin,
    "asinh": elementary.asinh,
    "atan": elementary.atan,
    "atanh": elementary.atanh,
    "cosh": elementary.cosh,
    "erf": special.erf,
    "erfc": special.erfc,
    "expm1": elementary.expm1,
    "lgamma": special.lgamma,
    "log1p": elementary.log1p,
    "sinh": elementary.sinh,
    "tan": elementary.tan,
    "cbrt": elementary.cbrt,
    "cospi": _cospi,
    "erfcinv": lane_by_lane(_erfcinv),
    "erfinv": lane_by_lane(_erfinv),
    "exp10": elementary.exp10,
    "logb": _logb,
    "nearbyint": np.rint,
    "normcdf": _normcdf,
    "normcdfinv": lane_by_lane(_normal_quantile),
    "rcbrt": lambda x: 1 / elementary.cbrt(x),
    "rint": np.rint,
    "round": _round_half_away,
    "rsqrt": elementary.rsqrt,
    "sinpi": _sinpi,
    "tgamma": special.gamma,
}
BINARY: dict[str, LaneFunction] = {
    "copysign": np.copysign,
    "fmod": np.fmod,
    "nextafter": np.nextafter,
    "remainder": special.remainder,
    "atan2": elementary.atan2,
    "fdim": lambda a, b: select(a <= b, 0, a - b),
    "fmax": floats.fmax,
    "fmin": floats.fmin,
    "hypot": elementary.hypot,
    "pow": elementary.power,
}


def _math_library(real: np.dtype) -> Entries:
    for arity, functions in enumerate((UNARY, BINARY, {"fma": fma}), start=1):
        for name, function in functions.items():
            yield name, _entry((real,) * arity, real, function)
    yield "ldexp", _entry((real, INT32), real, np.ldexp)
    yield "scalbn", _entry((real, INT32), real, np.ldexp)
    yield "powi", _entry((real, INT32), real, floats.powi)
    yield "ilogb", _entry((real,), INT32, _ilogb)
    yield "llrint", _entry((real,), INT64, floats.round_to_int64)
    yield "llround", _entry((real,), INT64, lambda x: saturate(_round_half_away(x), INT64))
    yield "frexp", _Entry((real,), (real, INT32), (special.mantissa, special.exponent))
    yield "modf", _Entry((real,), (real, real), (special.fraction, np.trunc))
    yield "sincos", _Entry((real,), (real, real), (elementary.sin, elementary.cos))
    yield "sincospi", _Entry((real,), (real, real), (_sinpi, _cospi))


_ROUNDED_ARITIES = {"add": 2, "sub": 2, "mul": 2, "div": 2, "rcp": 1, "sqrt": 1, "fma": 3}


def _floating_point() -> Entries:
    yield from _math_library(FLOAT64)
    single = {f"{name}f": entry for name, entry in _math_library(FLOAT32)}
    yield from single.items()
    # The GPU approximates these roughly; here they are as good as the others.
    for name in ("cosf", "exp10f", "expf", "log10f", "log2f", "logf", "sincosf", "sinf", "tanf"):
        yield f"fast_{name}", single[name]
    yield "fast_powf", _entry((FLOAT32, FLOAT32), FLOAT32, lambda a, b: elementary.exp2(b * elementary.log2(a)))
    yield (
        "fast_fdividef",
        _entry((FLOAT32, FLOAT32), FLOAT32, lambda a, b: a / patch(b, abs(b) > 2.0**126, b * np.inf)),
    )
    yield "saturatef", _entry((FLOAT32,), FLOAT32, lambda x: select(x > 0, np.minimum(x, 1), 0))

    for letter, real in (("f", FLOAT32), ("d", FLOAT64)):
        for (name, arity), mode in product(_ROUNDED_ARITIES.items(), Rounding):
            spelled = ("fmaf" if real == FLOAT32 else name) if name == "fma" else letter + name
            yield f"{spelled}_{mode}", _entry((real,) * arity, real, rounding.arithmetic(name, real, mode))
        for name, test in (("isinf", np.isinf), ("isnan", np.isnan), ("signbit", np.signbit)):
            yield f"{name}{letter}", _entry((real,), INT32, returning(INT32, test))
    yield "finitef", _entry((FLOAT32,), INT32, returning(INT32, np.isfinite))
    yield "isfinited", _entry((FLOAT64,), INT32, returning(INT32, np.isfinite))
    yield "frsqrt_rn", single["rsqrtf"]


def _to_integer(mode: Rounding, meant: np.dtype, declared: np.dtype) -> LaneFunction:
    return lambda x: saturate(rounding.TO_WHOLE[mode](x), meant).view(declared)


def _to_float(meant: np.dtype, real: np.dtype, mode: Rounding = Rounding.NEAREST) -> LaneFunction:
    return lambda x: rounding.convert(x.view(meant), real, mode)


def _conversions() -> Entries:
    reals = {"float": FLOAT32, "double": FLOAT64}
    wholes = {"int": (INT32, INT32), "uint": (UINT32, INT32), "ll": (INT64, INT64), "ull": (UINT64, INT64)}
    for (real_name, real), (whole_name, (meant, declared)) in product(reals.items(), wholes.items()):
        for mode in Rounding:
            yield f"{real_name}2{whole_name}_{mode}", _entry((real,), declared, _to_integer(mode, meant, declared))
            if mode is Rounding.NEAREST or meant.itemsize >= real.itemsize:
                yield f"{whole_name}2{real_name}_{mode}", _entry((declared,), real, _to_float(meant, real, mode))
    for mode in Rounding:
        yield f"double2float_{mode}", _entry((FLOAT64,), FLOAT32, _to_float(FLOAT64, FLOAT32, mode))
    yield (
        "float2half_rn",
        _entry((FLOAT32,), INT16, lambda x: patch(x.astype(FLOAT16).view(INT16), np.isnan(x), 0x7FFF)),
    )
    yield "half2float", _entry((INT16,), FLOAT32, _to_float(FLOAT16, FLOAT32))
    yield "float_as_int", _entry((FLOAT32,), INT32, lambda x: x.view(INT32))
    yield "int_as_float", _entry((INT32,), FLOAT32, lambda x: x.view(FLOAT32))
    yield "double_as_longlong", _entry((FLOAT64,), INT64, lambda x: x.view(INT64))
    yield "longlong_as_double", _entry((INT64,), FLOAT64, lambda x: x.view(FLOAT64))
    yield "double2hiint", _entry((FLOAT64,), INT32, lambda x: (bits(x) >> 32).astype(INT32))
    yield "double2loint", _entry((FLOAT64,), INT32, lambda x: bits(x).astype(INT32))
    yield "hiloint2double", _entry((INT32, INT32), FLOAT64, lambda high, low: _join(high, low).view(FLOAT64))


def _join(high: LaneValues, low: LaneValues) -> LaneValues:
    return (bits(high).astype(UINT64) << 32) | bits(low)


def _byte_perm(low: LaneValues, high: LaneValues, selector: LaneValues) -> LaneValues:
    """Each nibble of the selector picks one of the eight bytes."""
    source, result = _join(high, low), uniform(0, np.uint64)
    for place in range(4):
        chosen = (bits(selector) >> 4 * place) & 7
        result = result | (((source >> 8 * chosen) & 0xFF) << 8 * place)
    return result.astype(INT32)


def _on_unsigned(function: LaneFunction) -> LaneFunction:
    return lambda *args: function(*map(bits, args)).view(args[0].dtype)


# Each of these also has an unsigned form, whose name begins with "u".
_OF_TWO_INT32: dict[str, LaneFunction] = {
    "max": np.maximum,
    "min": np.minimum,
    "hadd": lambda a, b: (a & b) + ((a ^ b) >> 1),
    "rhadd": lambda a, b: (a | b) - ((a ^ b) >> 1),
    "mul24": lambda a, b: (a << 8 >> 8) * (b << 8 >> 8),
    "mulhi": integers.multiply_high,
}
_OF_TWO_INT64: dict[str, LaneFunction] = {"llmax": np.maximum, "llmin": np.minimum, "mul64hi": integers.multiply_high}
_OF_THREE_INT32: dict[str, LaneFunction] = {"sad": lambda a, b, c: np.maximum(a, b) - np.minimum(a, b) + c}


def _integer() -> Entries:
    for functions, whole, arity in ((_OF_TWO_INT32, INT32, 2), (_OF_TWO_INT64, INT64, 2), (_OF_THREE_INT32, INT32, 3)):
        for name, function in functions.items():
            yield name, _entry((whole,) * arity, whole, function)
            yield f"u{name}", _entry((whole,) * arity, whole, _on_unsigned(function))
    for affix, whole in (("", INT32), ("ll", INT64)):
        yield f"{affix}abs", _entry((whole,), whole, abs)
        yield f"brev{affix}", _entry((whole,), whole, integers.reverse_bits)
        yield f"clz{affix}", _entry((whole,), INT32, returning(INT32, integers.count_leading_zeros))
        yield f"ffs{affix}", _entry((whole,), INT32, returning(INT32, integers.find_first_set))
        yield f"popc{affix}", _entry((whole,), INT32, returning(INT32, integers.count_ones))
    yield "byte_perm", _entry((INT32,) * 3, INT32, _byte_perm)


def _operations(name: str, entry: _Entry) -> tuple[Operation, ...]:
    op = Op.BITCAST if "_as_" in name else Op.LIBRARY
    return tuple(
        Operation(op, entry.params, result, function, name, result.kind != "f" or bool(_EXACT.fullmatch(name)))
        for result, function in zip(entry.results, entry.functions, strict=True)
    )


# For each function, an operation for each of its results.
FUNCTIONS = {name: _operations(name, entry) for name, entry in (*_floating_point(), *_conversions(), *_integer())}
