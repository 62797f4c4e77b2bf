"""The NumPy ufuncs that numba-cuda compiles. They keep NumPy's typing: `np.maximum` of two int8 is an int8.

Many familiar ones, such as `np.sqrt`, `np.exp` and `np.abs`, are not among them.
"""

import numpy as np

from simt.numerics.dtypes import FLOAT16, SCALARS, Types
from simt.numerics.families.real_math import ANGLES
from simt.numerics.lanes import LaneFunction
from simt.numerics.rules import Overload, Rule, overload

_UFUNCS = (
    *(np.sin, np.cos, np.tan, np.arcsin, np.arccos, np.arctan, np.arctan2, np.hypot),
    *(np.sinh, np.cosh, np.tanh, np.arcsinh, np.arccosh, np.arctanh),
    *(np.deg2rad, np.radians, np.rad2deg, np.degrees),
    *(np.greater, np.greater_equal, np.less, np.less_equal, np.equal, np.not_equal),
    *(np.logical_and, np.logical_or, np.logical_xor, np.logical_not),
    *(np.maximum, np.minimum, np.fmax, np.fmin),
    *(np.bitwise_and, np.bitwise_or, np.bitwise_xor, np.invert, np.left_shift, np.right_shift),
    *(np.log, np.log2, np.log10, np.isnan, np.conjugate, np.divide),
)

# Where the GPU's values are not NumPy's.
_REPLACEMENTS: dict[np.ufunc, LaneFunction] = {
    np.deg2rad: ANGLES["radians"],
    np.radians: ANGLES["radians"],
    np.rad2deg: ANGLES["degrees"],
    np.degrees: ANGLES["degrees"],
}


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
                return overload(tuple(params), result, _REPLACEMENTS.get(ufunc, ufunc))
        return None

    return rule


RULES: dict[str, Rule] = {f"numpy.{ufunc.__name__}": _first_fitting_loop(ufunc) for ufunc in _UFUNCS}
