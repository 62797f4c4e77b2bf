"""`cuda.fp16`: arithmetic in float16. An argument of any other real type is converted to it."""

import numpy as np

from simt.ir.arithmetic import elementary
from simt.ir.arithmetic.dtypes import BOOL, FLOAT16
from simt.ir.library import UNARY
from simt.ir.opcodes import Op
from simt.python.numerics.families.real_math import WITH_FLOAT16
from simt.python.numerics.rules import Method, Rule, best_of, for_each

_UNARY: dict[str, Method] = {
    **{name: UNARY[name] for name in WITH_FLOAT16 if name != "fabs"},
    "abs": Op.ABSOLUTE,
    "exp10": elementary.exp10,
    "neg": Op.NEGATE,
    "rcp": np.reciprocal,
    "rint": np.rint,
    "rsqrt": elementary.rsqrt,
    "tanh": elementary.tanh,
    "tanh_approx": elementary.tanh,
}
_BINARY: dict[str, Method] = {
    "add": Op.ADD,
    "sub": Op.SUBTRACT,
    "mul": Op.MULTIPLY,
    "div": Op.DIVIDE,
    "max": Op.MAXIMUM,
    "min": Op.MINIMUM,
}
_COMPARISONS: dict[str, Method] = {
    "eq": Op.EQUAL,
    "ne": lambda a, b: (a < b) | (a > b),  # false for a NaN, unlike `!=`
    "lt": Op.LESS,
    "le": Op.LESS_EQUAL,
    "gt": Op.GREATER,
    "ge": Op.GREATER_EQUAL,
}

RULES: dict[str, Rule] = {
    f"cuda.fp16.h{name}": best_of(for_each([FLOAT16], arity, function, result))
    for functions, arity, result in (
        (_UNARY, 1, FLOAT16),
        (_BINARY, 2, FLOAT16),
        (_COMPARISONS, 2, BOOL),
        ({"fma": Op.FMA}, 3, FLOAT16),
    )
    for name, function in functions.items()
}
