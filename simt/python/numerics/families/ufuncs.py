"""The NumPy ufuncs that numba-cuda compiles. They keep NumPy's typing: `np.maximum` of two int8 is an int8.

Many familiar ones, such as `np.sqrt`, `np.exp` and `np.abs`, are not among them.
"""

import math

import numpy as np

from simt.ir.arithmetic import integers
from simt.ir.arithmetic.dtypes import FLOAT16, SCALARS, Types
from simt.ir.arithmetic.elementary import rounded_once
from simt.ir.arithmetic.lanewise import patch
from simt.ir.values import LaneFunction, LaneValues
from simt.python.numerics.families import complex_math
from simt.python.numerics.families.real_math import ANGLES
from simt.python.numerics.rules import Overload, Rule, overload
from simt.python.quirks import complexes

_ELEMENTARY = (
    *(np.sin, np.cos, np.tan, np.arcsin, np.arccos, np.arctan, np.arctan2, np.hypot),
    *(np.sinh, np.cosh, np.tanh, np.arcsinh, np.arccosh, np.arctanh, np.log, np.log2, np.log10),
)
_UFUNCS = (
    *_ELEMENTARY,
    *(np.deg2rad, np.radians, np.rad2deg, np.degrees),
    *(np.greater, np.greater_equal, np.less, np.less_equal, np.equal, np.not_equal),
    *(np.logical_and, np.logical_or, np.logical_xor, np.logical_not),
    *(np.maximum, np.minimum, np.fmax, np.fmin),
    *(np.bitwise_and, np.bitwise_or, np.bitwise_xor, np.invert, np.left_shift, np.right_shift),
    *(np.isnan, np.conjugate, np.divide),
)
_root = rounded_once(np.sqrt)


def _complex_tanh(z: LaneValues) -> LaneValues:
    above, below = complexes.sinh(z), complexes.cosh(z)
    product, scale = complexes.multiply(above, below.conjugate()), below.real**2 + below.imag**2
    return complexes.from_parts(product.real / scale, product.imag / scale)


def _complex_arccosh(z: LaneValues) -> LaneValues:
    return complexes.log(z + complexes.multiply(_root(z + 1), _root(z - 1)))


def _complex_log(base: float) -> LaneFunction:
    scale = math.log(math.e, base)

    def log(z: LaneValues) -> LaneValues:
        natural = complexes.log(z)
        return complexes.from_parts(natural.real * scale, natural.imag * scale)

    return log


# Where the GPU's values are not NumPy's: by ufunc and the kind of its operands.
_REPLACEMENTS: dict[tuple[np.ufunc, str], LaneFunction] = {
    (np.deg2rad, "f"): ANGLES["radians"],
    (np.radians, "f"): ANGLES["radians"],
    (np.rad2deg, "f"): ANGLES["degrees"],
    (np.degrees, "f"): ANGLES["degrees"],
    # Of two zeros, the first wins.
    (np.maximum, "f"): lambda a, b: patch(np.maximum(a, b), a == b, a),
    (np.minimum, "f"): lambda a, b: patch(np.minimum(a, b), a == b, a),
    (np.fmax, "f"): lambda a, b: patch(np.fmax(a, b), a == b, a),
    (np.fmin, "f"): lambda a, b: patch(np.fmin(a, b), a == b, a),
    (np.sin, "c"): complex_math.sin,
    (np.cos, "c"): complex_math.cos,
    (np.sinh, "c"): complexes.sinh,
    (np.cosh, "c"): complexes.cosh,
    (np.tanh, "c"): _complex_tanh,
    (np.arccosh, "c"): _complex_arccosh,
    (np.log, "c"): complexes.log,
    (np.log2, "c"): _complex_log(2),
    (np.log10, "c"): _complex_log(10),
}
_ON_64_BITS: dict[np.ufunc, LaneFunction] = {np.left_shift: integers.lshift, np.right_shift: integers.rshift}


def _function(ufunc: np.ufunc, operand: np.dtype) -> LaneFunction:
    if operand.itemsize == 8 and ufunc in _ON_64_BITS:
        return _ON_64_BITS[ufunc]
    return _REPLACEMENTS.get((ufunc, operand.kind), rounded_once(ufunc) if ufunc in _ELEMENTARY else ufunc)


def _fits(args: Types, params: Types) -> bool:
    """NumPy's safe casting, except that an integer beside a float goes to that float's type, however narrow."""
    mixed = any(arg.kind in "fc" for arg in args)
    return all(
        np.can_cast(arg, param) or (mixed and arg.kind in "iu" and param.kind in "fc")
        for arg, param in zip(args, params, strict=True)
    )


def _first_fitting_loop(ufunc: np.ufunc) -> Rule:
    def rule(args: Types) -> Overload | None:
        if len(args) != ufunc.nin or FLOAT16 in args:
            return None
        for loop in ufunc.types:
            # By name, since C has two 64-bit integer types and NumPy a scalar class for each.
            *params, result = (np.dtype(np.dtype(code).name) for code in loop.replace("->", ""))
            if all(param in SCALARS and param != FLOAT16 for param in params) and _fits(args, tuple(params)):
                return overload(tuple(params), result, _function(ufunc, params[0]))
        return None

    return rule


RULES: dict[str, Rule] = {f"numpy.{ufunc.__name__}": _first_fitting_loop(ufunc) for ufunc in _UFUNCS}
