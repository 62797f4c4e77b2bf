"""Each named operation as a Python function that numba-cuda can compile."""

import builtins
import cmath
import math
import operator

import numpy as np

from simt.ir.arithmetic.dtypes import SCALARS
from simt.python.numerics import resolve

_SYMBOLS = {
    **{"add": "+", "sub": "-", "mul": "*", "truediv": "/", "floordiv": "//", "mod": "%", "pow": "**"},
    **{"lshift": "<<", "rshift": ">>", "and_": "&", "or_": "|", "xor": "^", "is_": "is", "is_not": "is not"},
    **{"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="},
    **{"neg": "-", "pos": "+", "invert": "~", "not_": "not"},
}


def expression(name, operands):
    """Source text. Beside the table's names there are "cast.TYPE" and "bitcast.TYPE"."""
    family, _, member = name.rpartition(".")
    first, *rest = operands
    if family == "operator":
        return f"{first} {_SYMBOLS[member]} {rest[0]}" if rest else f"{_SYMBOLS[member]} {first}"
    forms = {
        "attribute": f"{first}.{member}",
        "method": f"{first}.{member}()",
        "cast": f"types.{member}({first})".replace("bool(", "boolean("),
        "bitcast": f"{first}.view(numpy.{member})",
    }
    return forms.get(family, f"{name}({', '.join(operands)})")


def namespace():
    from numba import cuda, types

    modules = {module.__name__: module for module in (builtins, cmath, math, np, operator)}
    return {**modules, "cuda": cuda, "types": types}


def define(source):
    """The function `f` that `source` defines."""
    scope = namespace()
    exec(source, scope)
    return scope["f"]


def arities(name):
    """The numbers of arguments with which simt accepts `name`."""
    return [
        arity
        for arity in (1, 2, 3)
        if any(resolve(name, (first, *[rest] * (arity - 1))) for first in SCALARS for rest in SCALARS)
    ]
