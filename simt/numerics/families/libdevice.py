"""`cuda.libdevice`: NVIDIA's C math library. Each function has one signature, and no unsigned types appear in any.

Left out are the Bessel functions, `erfcx`, `remquo`, and arithmetic that rounds up, down or towards zero.
"""

import math
import operator
from collections.abc import Iterator
from itertools import product
from statistics import NormalDist

import numpy as np

from simt.ir.operation import LaneValues
from simt.numerics import floats, integers, powers, special
from simt.numerics.casts import saturate
from simt.numerics.dtypes import FLOAT16, FLOAT32, FLOAT64, INT16, INT32, INT64, UINT32, UINT64
from simt.numerics.families import real_math
from simt.numerics.fma import fma
from simt.numerics.integers import bits
from simt.numerics.lanes import LaneFunction, lane_by_lane, patch, returning, select
from simt.numerics.rules import Overload, Rule, only, overload

Entries = Iterator[tuple[str, Overload]]


def _round_half_away(x: LaneValues) -> LaneValues:
    whole = np.trunc(x)
    return select(abs(x - whole) >= 0.5, whole + np.sign(x), whole)


def _sinpi(x: LaneValues) -> LaneValues:
    """Whole turns are taken off first, and exactly, so that the zeros are exact."""
    nearest = np.rint(x)
    sine = np.sin((x - nearest).astype(np.float64) * math.pi).astype(x.dtype)
    return patch(select(np.fmod(nearest, 2) == 0, sine, -sine), x == nearest, x * 0)


def _cospi(x: LaneValues) -> LaneValues:
    nearest = np.rint(x)
    cosine = np.sin((0.5 - abs(x - nearest).astype(np.float64)) * math.pi).astype(x.dtype)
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
    return select(np.isfinite(x) & (x != 0), (special.exponent(x) - 1).astype(x.dtype), np.log2(abs(x)))


def _ilogb(x: LaneValues) -> LaneValues:
    return saturate(_logb(x).astype(np.float64), INT32)


_UNARY: dict[str, LaneFunction] = {
    **real_math.UNARY,
    **real_math.UNARY_WITH_FLOAT16,
    "cbrt": np.cbrt,
    "cospi": _cospi,
    "erfcinv": lane_by_lane(_erfcinv),
    "erfinv": lane_by_lane(_erfinv),
    "exp10": special.exp10,
    "logb": _logb,
    "nearbyint": np.rint,
    "normcdf": _normcdf,
    "normcdfinv": lane_by_lane(_normal_quantile),
    "rcbrt": lambda x: 1 / np.cbrt(x),
    "rint": np.rint,
    "round": _round_half_away,
    "rsqrt": special.rsqrt,
    "sinpi": _sinpi,
    "tgamma": special.gamma,
}
_BINARY: dict[str, LaneFunction] = {
    **real_math.BINARY,
    "atan2": np.arctan2,
    "fdim": lambda a, b: select(a <= b, 0, a - b),
    "fmax": floats.fmax,
    "fmin": floats.fmin,
    "hypot": np.hypot,
    "pow": powers.power,
}


def _math_library(real: np.dtype) -> Entries:
    for arity, functions in enumerate((_UNARY, _BINARY, {"fma": fma}), start=1):
        for name, function in functions.items():
            yield name, overload((real,) * arity, real, function)
    yield "ldexp", overload((real, INT32), real, np.ldexp)
    yield "scalbn", overload((real, INT32), real, np.ldexp)
    yield "powi", overload((real, INT32), real, powers.powi)
    yield "ilogb", overload((real,), INT32, _ilogb)
    yield "llrint", overload((real,), INT64, floats.round_to_int64)
    yield "llround", overload((real,), INT64, lambda x: saturate(_round_half_away(x), INT64))
    yield "frexp", real_math.frexp(real)
    yield "modf", real_math.modf(real)
    yield "sincos", Overload((real,), (real, real), (np.sin, np.cos))
    yield "sincospi", Overload((real,), (real, real), (_sinpi, _cospi))


def _floating_point() -> Entries:
    yield from _math_library(FLOAT64)
    single = {f"{name}f": entry for name, entry in _math_library(FLOAT32)}
    yield from single.items()
    # The GPU approximates these roughly; here they are as good as the others.
    for name in ("cosf", "exp10f", "expf", "log10f", "log2f", "logf", "sincosf", "sinf", "tanf"):
        yield f"fast_{name}", single[name]
    yield "fast_powf", overload((FLOAT32, FLOAT32), FLOAT32, lambda a, b: np.exp2(b * np.log2(a)))
    yield (
        "fast_fdividef",
        overload((FLOAT32, FLOAT32), FLOAT32, lambda a, b: a / patch(b, abs(b) > 2.0**126, b * np.inf)),
    )
    yield "saturatef", overload((FLOAT32,), FLOAT32, lambda x: select(x > 0, np.minimum(x, 1), 0))

    for letter, real in (("f", FLOAT32), ("d", FLOAT64)):
        for name, function in (("add", operator.add), ("mul", operator.mul), ("div", operator.truediv)):
            yield f"{letter}{name}_rn", overload((real, real), real, function)
        yield f"{letter}rcp_rn", overload((real,), real, np.reciprocal)
        yield f"{letter}sqrt_rn", overload((real,), real, np.sqrt)
        for name, test in (("isinf", np.isinf), ("isnan", np.isnan), ("signbit", np.signbit)):
            yield f"{name}{letter}", overload((real,), INT32, returning(INT32, test))
    yield "finitef", overload((FLOAT32,), INT32, returning(INT32, np.isfinite))
    yield "isfinited", overload((FLOAT64,), INT32, returning(INT32, np.isfinite))
    yield "fsub_rn", overload((FLOAT32, FLOAT32), FLOAT32, operator.sub)
    yield "frsqrt_rn", single["rsqrtf"]
    yield "fmaf_rn", single["fmaf"]
    yield "fma_rn", overload((FLOAT64,) * 3, FLOAT64, fma)


def _to_integer(rounding: LaneFunction, meant: np.dtype, declared: np.dtype) -> LaneFunction:
    return lambda x: saturate(rounding(x), meant).view(declared)


def _to_float(meant: np.dtype, real: np.dtype) -> LaneFunction:
    return lambda x: x.view(meant).astype(real)


def _conversions() -> Entries:
    reals = {"float": FLOAT32, "double": FLOAT64}
    wholes = {"int": (INT32, INT32), "uint": (UINT32, INT32), "ll": (INT64, INT64), "ull": (UINT64, INT64)}
    for (real_name, real), (whole_name, (meant, declared)) in product(reals.items(), wholes.items()):
        yield f"{whole_name}2{real_name}_rn", overload((declared,), real, _to_float(meant, real))
        for mode, rounding in {"rn": np.rint, "rz": np.trunc, "rd": np.floor, "ru": np.ceil}.items():
            function = _to_integer(rounding, meant, declared)
            yield f"{real_name}2{whole_name}_{mode}", overload((real,), declared, function)

    yield "double2float_rn", overload((FLOAT64,), FLOAT32, lambda x: x.astype(FLOAT32))
    yield (
        "float2half_rn",
        overload((FLOAT32,), INT16, lambda x: patch(x.astype(FLOAT16).view(INT16), np.isnan(x), 0x7FFF)),
    )
    yield "half2float", overload((INT16,), FLOAT32, _to_float(FLOAT16, FLOAT32))
    yield "float_as_int", overload((FLOAT32,), INT32, lambda x: x.view(INT32))
    yield "int_as_float", overload((INT32,), FLOAT32, lambda x: x.view(FLOAT32))
    yield "double_as_longlong", overload((FLOAT64,), INT64, lambda x: x.view(INT64))
    yield "longlong_as_double", overload((INT64,), FLOAT64, lambda x: x.view(FLOAT64))
    yield "double2hiint", overload((FLOAT64,), INT32, lambda x: (bits(x) >> 32).astype(INT32))
    yield "double2loint", overload((FLOAT64,), INT32, lambda x: bits(x).astype(INT32))
    yield "hiloint2double", overload((INT32, INT32), FLOAT64, lambda high, low: _join(high, low).view(FLOAT64))


def _join(high: LaneValues, low: LaneValues) -> LaneValues:
    return (bits(high).astype(UINT64) << 32) | bits(low)


def _byte_perm(low: LaneValues, high: LaneValues, selector: LaneValues) -> LaneValues:
    """Each nibble of the selector picks one of the eight bytes."""
    source, result = _join(high, low), np.uint64(0)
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
            yield name, overload((whole,) * arity, whole, function)
            yield f"u{name}", overload((whole,) * arity, whole, _on_unsigned(function))
    for affix, whole in (("", INT32), ("ll", INT64)):
        yield f"{affix}abs", overload((whole,), whole, abs)
        yield f"brev{affix}", overload((whole,), whole, integers.reverse_bits)
        yield f"clz{affix}", overload((whole,), INT32, returning(INT32, integers.count_leading_zeros))
        yield f"ffs{affix}", overload((whole,), INT32, returning(INT32, integers.find_first_set))
        yield f"popc{affix}", overload((whole,), INT32, returning(INT32, integers.count_ones))
    yield "byte_perm", overload((INT32,) * 3, INT32, _byte_perm)


RULES: dict[str, Rule] = {
    f"cuda.libdevice.{name}": only(entry) for name, entry in (*_floating_point(), *_conversions(), *_integer())
}
