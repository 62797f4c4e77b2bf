"""The `cmath` module."""

import math

import numpy as np

from simt.ir.arithmetic import elementary
from simt.ir.arithmetic.dtypes import BOOL, COMPLEX128, COMPLEXES, FLOATS, Types, component
from simt.ir.arithmetic.lanewise import patch, returning
from simt.ir.values import LaneFunction, LaneValues
from simt.python.numerics.rules import Overload, Rule, best_of, exactly, for_each, overload
from simt.python.quirks import complexes
from simt.python.quirks.complexes import divide, from_parts, log, modulus, phase


def _log10(z: LaneValues) -> LaneValues:
    natural = log(z).astype(COMPLEX128)
    return from_parts(natural.real / math.log(10), natural.imag / math.log(10))


def _logarithm_to_base(z: LaneValues, base: LaneValues) -> LaneValues:
    return divide(log(z), log(base))


def _unless_real_part_is_infinite(formula: LaneFunction, limit: LaneFunction) -> LaneFunction:
    return lambda z: patch(formula(z), np.isinf(z.real), limit(z))


def _times_i(z: LaneValues) -> LaneValues:
    return from_parts(-z.imag, z.real)


_sinh = _unless_real_part_is_infinite(complexes.sinh, elementary.sinh)
_cosh = _unless_real_part_is_infinite(complexes.cosh, elementary.cosh)


def sin(z: LaneValues) -> LaneValues:
    return -_times_i(_sinh(_times_i(z)))


def cos(z: LaneValues) -> LaneValues:
    return _cosh(_times_i(z))


def _from_polar(radius: LaneValues, angle: LaneValues) -> LaneValues:
    def scaled(factor: LaneValues) -> LaneValues:
        return patch(factor * radius, (factor == 0) & np.isinf(radius), factor / radius)

    result = from_parts(scaled(elementary.cos(angle)), scaled(elementary.sin(angle)))
    result = patch(result, ~np.isfinite(angle) & np.isinf(radius), from_parts(radius, angle))
    return patch(result, ~np.isfinite(angle) & (radius == 0), 0)


def _rect(args: Types) -> Overload | None:
    if len(args) != 2 or not all(arg in FLOATS for arg in args):
        return None
    result = np.result_type(*args, np.complex64)
    return overload(args, result, returning(result, _from_polar))


# These take a real argument too.
_CONVERTING: dict[str, LaneFunction] = {
    "acos": elementary.acos,
    "asin": elementary.asin,
    "asinh": elementary.asinh,
    "atan": elementary.atan,
    "atanh": elementary.atanh,
    "cos": cos,
    "exp": lambda z: patch(elementary.exp(z), np.isneginf(z.real) & ~np.isfinite(z.imag), 0),  # Never -0j.
    "sin": sin,
    "sqrt": elementary.rounded_once(np.sqrt),
    "tan": elementary.tan,
}
_PREDICATES: dict[str, LaneFunction] = {"isfinite": np.isfinite, "isinf": np.isinf, "isnan": np.isnan}


def _giving_complex128(function: LaneFunction) -> Rule:
    return exactly(for_each(COMPLEXES, 1, returning(COMPLEX128, function), COMPLEX128))


def _giving_reals(*functions: LaneFunction) -> Rule:
    return exactly({(each,): Overload((each,), (component(each),) * len(functions), functions) for each in COMPLEXES})


RULES: dict[str, Rule] = {
    **{f"cmath.{name}": best_of(for_each(COMPLEXES, 1, function)) for name, function in _CONVERTING.items()},
    **{f"cmath.{name}": best_of(for_each(COMPLEXES, 1, function, BOOL)) for name, function in _PREDICATES.items()},
    "cmath.log": best_of(for_each(COMPLEXES, 1, log) | for_each(COMPLEXES, 2, _logarithm_to_base)),
    "cmath.cosh": exactly(for_each(COMPLEXES, 1, _cosh)),
    "cmath.sinh": exactly(for_each(COMPLEXES, 1, _sinh)),
    "cmath.tanh": _giving_complex128(elementary.tanh),
    "cmath.acosh": _giving_complex128(elementary.acosh),
    "cmath.log10": _giving_complex128(_log10),
    "cmath.phase": _giving_reals(phase),
    "cmath.polar": _giving_reals(modulus, phase),
    "cmath.rect": _rect,
}
