"""Calls. An intrinsic emits its own instructions; a device function is inlined, and so typed anew at each call."""

import enum
from collections.abc import Callable
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache
from inspect import Parameter, Signature
from types import BuiltinFunctionType, FunctionType
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from simt import numerics
from simt.errors import CompileError
from simt.frontend import operators, signatures
from simt.frontend.freezing import dtype_named, freeze
from simt.frontend.intrinsics.table import INTRINSICS
from simt.frontend.joins import coerce, join
from simt.frontend.parsing import Definition, FunctionNode
from simt.frontend.scope import NotYetTyped, Scope
from simt.frontend.symbols import Symbol
from simt.frontend.values import (
    NONE,
    Array,
    Composite,
    Conflict,
    Method,
    Scalar,
    Static,
    Value,
    describe,
    indecisive,
    is_tuple,
    make_tuple,
    scalars,
)
from simt.limits import MAX_CALL_DEPTH

_foreign_definitions: WeakKeyDictionary[FunctionType, Definition] = WeakKeyDictionary()
_library_definition = cache(Definition)


@dataclass(eq=False)
class InnerFunction:
    """A lambda or def inside a kernel. It reads the enclosing variables as they are when it is called."""

    node: FunctionNode
    outer: Scope
    defaults: list[Value]


def call(s: Scope, function: Value, name: str, args: list[Value], keywords: dict[str, Value]) -> Value:
    """`name` is how the user wrote the function."""
    b = s.b
    if isinstance(function, Method):
        return _call_named(s, function.name, name, [function.receiver, *args], keywords)
    if not isinstance(function, Static):
        b.fail(f"{name} is {describe(function.type)}, which cannot be called.")
    target = function.value
    if isinstance(target, Symbol):
        return _call_named(s, target.name, name, args, keywords)
    if isinstance(target, InnerFunction):
        inner = Scope(b, target.outer.definition, target.node, s, target.outer, s.identity, target.outer.hidden)
        return _inline(inner, name, bind(s, name, target.node, target.defaults, args, keywords))
    if isinstance(getattr(target, "py_func", None), FunctionType):
        return _call_device_function(s, target, name, args, keywords)
    if (dtype := dtype_named(target)) is not None and dtype.fields is None:
        if len(args) != 1 or keywords:
            b.fail(f"{name} takes one argument.")
        cast = b.cast(b.scalar(args[0], f"The argument of {name}"), dtype)
        return Scalar(cast.register, dtype, cast.constant)
    if is_tuple(target) and hasattr(target, "_fields"):
        fields = Signature([Parameter(field, Parameter.POSITIONAL_OR_KEYWORD) for field in target._fields])
        return Composite(target, tuple(_bound(s, name, fields, args, keywords).values()))
    if isinstance(target, enum.EnumType) and len(args) == 1:
        member = freeze(b, next(iter(target), 0), name)
        return coerce(b, make_tuple(args[0]), member.type, f"The argument of {name}")
    return _call_named(s, _qualified(target), name, args, keywords, target)


def _qualified(target: Any) -> str:
    module = "numpy" if isinstance(target, np.ufunc) else (getattr(target, "__module__", None) or "")
    return f"{module.lstrip('_').partition('.')[0]}.{getattr(target, '__name__', '')}"


def _call_named(
    s: Scope, key: str, name: str, args: list[Value], keywords: dict[str, Value], target: Any = None
) -> Value:
    b = s.b
    if key in INTRINSICS:
        intrinsic = INTRINSICS[key]
        _bound(s, name, intrinsic.signature, args, keywords)
        return intrinsic.lower(s, *args, **keywords) or NONE
    operator = key.removeprefix("operator.") if key.startswith("operator.") else ""
    if (
        operator not in operators.SPELLINGS
        and operator[1:] + "_" * (operator in ("iand", "ior")) in operators.SPELLINGS
    ):
        operator = operator[1:] + "_" * (operator in ("iand", "ior"))
    if operator in operators.SPELLINGS or numerics.known(key):
        if keywords:
            b.fail(f"{name} takes no keyword arguments in a kernel.")
        if isinstance(target, np.ufunc) and args and isinstance(args[-1], Array):
            return INTRINSICS["numpy.ufunc"].lower(s, Static(target), *args) or NONE
        return operators.operate(b, operator, *args) if operator else b.apply(key, *args, spelling=name)
    if isinstance(target, FunctionType) and not key.startswith(("numpy.", "numba.", "random.", "simt.")):
        b.fail(f"{name} is a plain Python function. Decorate it with @cuda.jit(device=True) to call it from a kernel.")
    hints = {
        "random": " Use cuda.random's xoroshiro128p functions.",
        "numpy": " A thread cannot make or combine whole arrays: use the math module, loops and cuda.local.array.",
    }
    guess = get_close_matches(key, [*INTRINSICS, *numerics.names()], 1, 0.85) if target is None else []
    is_builtin = isinstance(target, BuiltinFunctionType) and not target.__module__
    hint = (
        f" Did you mean {guess[0]}?"
        if guess
        else hints.get(name.partition(".")[0] if is_builtin else key.partition(".")[0], "")
    )
    b.fail(f"{name} cannot be called in a kernel.{hint}")


def _call_device_function(s: Scope, target: Any, name: str, args: list[Value], keywords: dict[str, Value]) -> Value:
    """The target is decorated with cuda.jit or numba.njit."""
    b, function = s.b, target.py_func
    definition = getattr(target, "definition", None) or _foreign_definitions.setdefault(function, Definition(function))
    defaults = [freeze(b, default, f"A default argument of {name}") for default in function.__defaults__ or ()]
    arguments = bind(s, name, definition.node, defaults, args, keywords)
    declared = signatures.choose(signatures.declared_by(target), [value.type for value in arguments.values()])
    if declared is signatures.NO_MATCH:
        given = ", ".join(describe(value.type) for value in arguments.values())
        b.fail(f"No signature of {name} takes ({given}).")
    if declared:
        arguments = {
            parameter: value if isinstance(value, Array) else coerce(b, value, of, f"The argument {parameter}")
            for (parameter, value), of in zip(arguments.items(), declared.parameters, strict=True)
        }
    identity = tuple(
        (str(value.type), *(p.constant for p in scalars(value) if p.literal)) for value in arguments.values()
    )
    inner = Scope(b, definition, definition.node, s, identity=identity)
    result = _inline(inner, name, arguments)
    if isinstance(result, Array) and not result.type.is_record:
        returned = (value for path in inner.returns for value in path.variables.values())
        if any(value not in arguments.values() for value in returned):
            b.fail(
                f"{name} returns a view or an array of its own; numba.cuda lets it return only one that it was given."
            )
    if declared and declared.result is not None and not isinstance(result, Array):
        result = coerce(b, result, declared.result, f"The result of {name}")
    return indecisive(result)


def call_library(s: Scope, function: Callable[..., Any], *args: Value) -> Value:
    definition = _library_definition(function)
    inner = Scope(s.b, definition, definition.node, s, hidden=True)
    return _inline(inner, function.__name__, bind(s, function.__name__, definition.node, [], list(args), {}))


def bind(
    s: Scope, name: str, node: FunctionNode, defaults: list[Value], args: list[Value], keywords: dict[str, Value]
) -> dict[str, Value]:
    """Each parameter's value."""
    declared = node.args
    if declared.kwarg or declared.kwonlyargs:
        s.b.fail(f"{name} has keyword-only or ** parameters, which numba.cuda does not support.")
    positional = [*declared.posonlyargs, *declared.args]
    padded = [*[Parameter.empty] * (len(positional) - len(defaults)), *defaults]
    parameters = [
        Parameter(each.arg, Parameter.POSITIONAL_OR_KEYWORD, default=default)
        for each, default in zip(positional, padded, strict=True)
    ]
    if declared.vararg:
        parameters.append(Parameter(declared.vararg.arg, Parameter.VAR_POSITIONAL))
    bound = _bound(s, name, Signature(parameters), args, keywords)
    return {key: indecisive(make_tuple(*value) if isinstance(value, tuple) else value) for key, value in bound.items()}


def _bound(s: Scope, name: str, signature: Signature, args: list[Value], keywords: dict[str, Value]) -> dict[str, Any]:
    try:
        bound = signature.bind(*args, **keywords)
    except TypeError as error:
        raise CompileError(f"{name}({', '.join(signature.parameters)}): {error}.", s.b.span) from None
    bound.apply_defaults()
    return bound.arguments


def _inline(inner: Scope, name: str, arguments: dict[str, Value]) -> Value:
    from simt.frontend.statements import RESULT, run_function  # Statements hold calls, and calls hold statements.

    b = inner.b
    if len(inner.call_chain) > MAX_CALL_DEPTH:
        b.fail(f"Calls are nested more than {MAX_CALL_DEPTH} deep here, which is simt's limit.")
    for parameter, value in arguments.items():
        inner.bind(parameter, value)
    try:
        run_function(inner)
    except CompileError as error:
        if error.span and error.span.source is not inner.call_span.source and not error.callers:
            error.callers.append(inner.call_span)
        raise
    b.span = inner.call_span
    result = join(b, inner.returns).get(RESULT)
    if result is None:  # Every path through the function raises, so no thread gets here.
        raise NotYetTyped
    if isinstance(result, Conflict):
        b.fail(f"{name} returns {result.reason}.")
    return result
