"""Calls: what is being called decides how. An intrinsic emits its own instructions; a function is inlined."""

import enum
from difflib import get_close_matches
from inspect import Parameter, Signature
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from simt.python import numerics
from simt.python.frontend import extensions, functions, operators
from simt.python.frontend.freezing import dtype_named
from simt.python.frontend.intrinsics.table import INTRINSICS, UFUNC_INTO
from simt.python.frontend.scope import Scope
from simt.python.frontend.symbols import Symbol
from simt.python.frontend.values import NONE, Array, Composite, Method, Scalar, Static, Value, describe, is_tuple

_OPERATORS = {f"operator.{name}": name for name in operators.SPELLINGS} | {
    f"operator.i{name.rstrip('_')}": name for name in operators.SPELLINGS
}
_USE_CUDA_RANDOM = "Use cuda.random's xoroshiro128p functions."
_HINTS = {
    "random": _USE_CUDA_RANDOM,
    "numpy.random": _USE_CUDA_RANDOM,
    "numpy": "A thread cannot make or combine whole arrays: use the math module, loops and cuda.local.array.",
    "builtins.reversed": "Count down with range(n - 1, -1, -1), or loop over a[::-1].",
    "numba.literal_unroll": "Import it from numba.cuda instead.",
    "numba.prange": "The threads are the parallel loop. Use range.",
}


def call(s: Scope, function: Value, name: str, args: list[Value], keywords: dict[str, Value]) -> Value:
    """`name` is how the user wrote the function."""
    if isinstance(function, Method):
        return _call_named(s, function.name, name, [function.receiver, *args], keywords)
    if not isinstance(function, Static):
        s.b.fail(f"{name} is {describe(function.type)}, which cannot be called.")
    target = function.value
    if isinstance(target, Symbol):
        return _call_named(s, target.name, name, args, keywords)
    if isinstance(target, functions.InnerFunction):
        return functions.call_inner(s, target, name, args, keywords)
    if isinstance(getattr(target, "py_func", None), FunctionType):
        return functions.call_device(s, target, name, args, keywords)
    if (dtype := dtype_named(target)) is not None and dtype.fields is None and not isinstance(target, np.dtype):
        return _cast(s, dtype, name, args, keywords)
    if is_tuple(target) and hasattr(target, "_fields"):
        fields = Signature([Parameter(field, Parameter.POSITIONAL_OR_KEYWORD) for field in target._fields])
        return Composite(target, tuple(functions.matched(s, name, fields, args, keywords).values()))
    if isinstance(target, enum.EnumType):
        s.b.fail(f"A kernel cannot look up a member of {name} by its value. Compare with each member's .value.")
    key = f"{_package(target)}.{getattr(target, '__name__', '')}"
    if (
        isinstance(target, FunctionType)
        and key not in INTRINSICS
        and key not in _HINTS
        and _package(target) not in ("numpy", "random", "simt")
    ):
        overload = extensions.implementation(s.b, target, name, args, keywords)
        return functions.call_device(s, overload, name, args, keywords)
    return _call_named(s, key, name, args, keywords, target)


def _package(target: Any) -> str:
    """The name by which users know it: `operator` for `_operator`, and `random` for a method of its generator."""
    owner = getattr(target, "__self__", None)
    home = target if owner is None or isinstance(owner, ModuleType) else type(owner)
    module = "numpy" if isinstance(target, np.ufunc) else str(getattr(home, "__module__", ""))
    return "numpy.random" if module.startswith("numpy.random") else module.lstrip("_").partition(".")[0]


def _cast(s: Scope, dtype: np.dtype, name: str, args: list[Value], keywords: dict[str, Value]) -> Value:
    if len(args) != 1 or keywords:
        s.b.fail(f"{name} takes one argument.")
    cast = s.b.cast(s.b.scalar(operators.count_of_time(args[0]), f"The argument of {name}"), dtype)
    return Scalar(cast.register, dtype, cast.constant)


def _call_named(
    s: Scope, key: str, name: str, args: list[Value], keywords: dict[str, Value], target: Any = None
) -> Value:
    b = s.b
    if key in INTRINSICS:
        functions.matched(s, name, INTRINSICS[key].signature, args, keywords)
        return INTRINSICS[key].lower(s, *args, **keywords) or NONE
    if key not in _OPERATORS and not numerics.known(key):
        b.fail(f"{name} cannot be called in a kernel. {_hint(key, target)}".rstrip())
    if keywords:
        b.fail(f"{name} takes no keyword arguments in a kernel.")
    if isinstance(target, np.ufunc) and any(isinstance(arg, Array) for arg in args):
        return INTRINSICS[UFUNC_INTO].lower(s, Static(target), *args) or NONE
    return operators.operate(b, _OPERATORS[key], *args) if key in _OPERATORS else b.apply(key, *args, spelling=name)


def _hint(key: str, target: Any) -> str:
    if isinstance(reason := getattr(target, "reason", None), str):  # One of cuda.left_out.
        return f"It is left out: {reason}."
    if isinstance(target, np.ufunc) and numerics.known(f"math.{target.__name__}"):
        return f"Use math.{target.__name__}, on one number at a time."
    if hint := _HINTS.get(key) or _HINTS.get(key.rpartition(".")[0]):
        return hint
    guess = get_close_matches(key, [*INTRINSICS, *numerics.names()], 1, 0.85) if key.startswith("cuda.") else []
    return f"Did you mean {guess[0]}?" if guess else ""
