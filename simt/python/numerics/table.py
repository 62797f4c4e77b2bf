"""The table of every named operation. Each family of names has a module, loaded when it is first asked for."""

from functools import cache
from importlib import import_module

import numpy as np

from simt.ir import opcodes
from simt.ir.arithmetic.dtypes import SCALARS, Types
from simt.ir.opcodes import Op, Operation
from simt.python.numerics.casts import cast
from simt.python.numerics.rules import Method, Rule
from simt.python.quirks.shortcuts import shortcut

_MODULES = {
    "operator": "operators",
    "builtins": "builtin",
    "attribute": "builtin",
    "method": "builtin",
    "math": "real_math",
    "cmath": "complex_math",
    "numpy": "ufuncs",
    "cuda": "intrinsics",
    "cuda.fp16": "fp16",
    "cuda.libdevice": "libdevice",
}
# IEEE 754 leaves these no freedom.
_EXACT = {
    *("pos", "fabs", "min", "max", "fmin", "fmax", "minimum", "maximum", "floor", "ceil", "trunc", "copysign"),
    *("selp", "float", "complex", "real", "imag", "conjugate"),
}


def known(name: str) -> bool:
    return name in _rules(name.rpartition(".")[0])


def names() -> list[str]:
    return sorted({name for family in _MODULES for name in _rules(family)})


def resolve(name: str, args: Types, literals: tuple[int | None, ...] | None = None) -> tuple[Operation, ...] | None:
    """The operations that compute `name` from arguments of these types, one for each result. None if refused.

    The caller casts each argument to the operations' `params`. `literals` holds the value of each argument that is an
    integer literal; it never changes a type, but can select a function made for that value.
    """
    right_literal = literals[1] if literals is not None and len(literals) == 2 else None
    return _resolve(name, args) if right_literal is None else _resolve_with_literal(name, args, right_literal)


def _rules(family: str) -> dict[str, Rule]:
    return import_module(f"simt.python.numerics.families.{_MODULES[family]}").RULES if family in _MODULES else {}


@cache
def _resolve(name: str, args: Types) -> tuple[Operation, ...] | None:
    rule = _rules(name.rpartition(".")[0]).get(name)
    if rule is None or not all(arg in SCALARS for arg in args):
        return None
    chosen = rule(args)
    if chosen is None or not all(map(cast, args, chosen.params)):
        return None
    return tuple(_operation(name, chosen.params, *each) for each in zip(chosen.results, chosen.methods, strict=True))


def _operation(name: str, params: Types, result: np.dtype, method: Method) -> Operation:
    if isinstance(method, Op | Operation):
        return opcodes.operation(method, params[0]) if isinstance(method, Op) else method
    member = name.rpartition(".")[2]
    exact = result.kind not in "fc" or member in _EXACT or (member in ("abs", "sqrt") and params[0].kind == "f")
    return opcodes.routine(name, params, result, method, exact)


@cache
def _resolve_with_literal(name: str, args: Types, literal: int) -> tuple[Operation, ...] | None:
    operations = _resolve(name, args)
    return operations and tuple(shortcut(operation, literal) for operation in operations)
