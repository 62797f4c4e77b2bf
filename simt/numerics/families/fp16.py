"""`cuda.fp16`: arithmetic in float16. An argument of any other real type is converted to it."""

import operator

import numpy as np

from simt.numerics import floats, special
from simt.numerics.dtypes import BOOL, FLOAT16
from simt.numerics.families.real_math import UNARY_WITH_FLOAT16
from simt.numerics.fma import fma
from simt.numerics.lanes import LaneFunction
from simt.numerics.rules import Rule, best_of, for_each

_UNARY: dict[str, LaneFunction] = {
    **{name: function for name, function in UNARY_WITH_FLOAT16.items() if name != "fabs"},
    "abs": abs,
    "exp10": special.exp10,
    "neg": operator.neg,
    "rcp": np.reciprocal,
    "rint": np.rint,
    "rsqrt": special.rsqrt,
    "tanh": np.tanh,
    "tanh_approx": np.tanh,
}
_BINARY: dict[str, LaneFunction] = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "div": operator.truediv,
    "max": floats.fmax,
    "min": floats.fmin,
}
_COMPARISONS: dict[str, LaneFunction] = {
    "eq": operator.eq,
    "ne": lambda a, b: (a < b) | (a > b),  # false for a NaN, unlike `!=`
    "lt": operator.lt,
    "le": operator.le,
    "gt": operator.gt,
    "ge": operator.ge,
}

RULES: dict[str, Rule] = {
    f"cuda.fp16.h{name}": best_of(for_each([FLOAT16], arity, function, result))
    for functions, arity, result in (
        (_UNARY, 1, FLOAT16),
        (_BINARY, 2, FLOAT16),
        (_COMPARISONS, 2, BOOL),
        ({"fma": fma}, 3, FLOAT16),
    )
    for name, function in functions.items()
}
