"""Functions written in Python. Each call is inlined, and so typed anew for its own arguments."""

import ast
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import cache, partial
from inspect import Parameter, Signature
from types import FunctionType
from typing import Any
from weakref import WeakKeyDictionary

from simt.errors import CompileError
from simt.ir import instructions as ir
from simt.ir.program import BasicBlock
from simt.limits import MAX_CALL_DEPTH
from simt.python.frontend import recursion, signatures
from simt.python.frontend.freezing import freeze
from simt.python.frontend.joins import coerce, join
from simt.python.frontend.parsing import Definition, FunctionNode
from simt.python.frontend.scope import RESULT, DeadEnd, Scope
from simt.python.frontend.values import (
    NONE,
    Array,
    Conflict,
    Scalar,
    Static,
    Value,
    describe,
    indecisive,
    literals,
    make_tuple,
)

_foreign_definitions: WeakKeyDictionary[FunctionType, Definition] = WeakKeyDictionary()
_library_definition = cache(Definition)


@dataclass(eq=False)
class InnerFunction:
    """A lambda or def inside a kernel. It reads the enclosing variables as they are when it is called."""

    node: FunctionNode
    outer: Scope
    defaults: list[Value]

    def __repr__(self) -> str:
        return "a function"


def call_inner(s: Scope, function: InnerFunction, name: str, args: list[Value], keywords: dict[str, Value]) -> Value:
    outer = function.outer
    if any(scope.node is function.node for scope in s.stack):
        s.b.fail(f"{name} calls itself, which only a device function can. Move it out, under @cuda.jit(device=True).")
    parameters = len(function.node.args.args)
    if keywords or parameters - len(function.defaults) < len(args) < parameters:
        s.b.fail(f"numba.cuda mixes up the arguments of {name}, an inner function. Give all of them, by position.")
    inner = Scope(s.b, outer.definition, function.node, s, outer, (s.identity, s.b.span))
    if inner.nonlocals and s is not outer:
        s.b.fail(f"{name} uses `nonlocal`, so simt lets only the function that defines it call it.")
    inner.variables = {shared: outer.variables[shared] for shared in inner.nonlocals if shared in outer.variables}
    return _inline(inner, name, bind(s, name, function.node, function.defaults, args, keywords))


def call_library(s: Scope, function: Callable[..., Any], *args: Value) -> Value:
    definition = _library_definition(function)
    inner = Scope(s.b, definition, definition.node, s, hidden=True)
    return _inline(inner, function.__name__, bind(s, function.__name__, definition.node, [], list(args), {}))


def call_device(s: Scope, target: Any, name: str, args: list[Value], keywords: dict[str, Value]) -> Value:
    """The target is decorated with cuda.jit or numba.njit, or implements an overload."""
    b, function = s.b, getattr(target, "py_func", target)
    if not getattr(target, "_can_compile", True):
        b.fail(f"numba has compiled {name} for its signature only, so a kernel cannot call it. Use @cuda.jit on it.")
    definition = getattr(target, "definition", None) or _foreign_definitions.setdefault(function, Definition(function))
    if getattr(target, "declared", None):
        b.frozen.adopt(target.frozen)
    defaults = [freeze(b, default, f"A default argument of {name}") for default in function.__defaults__ or ()]
    arguments = bind(s, name, definition.node, defaults, args, keywords)
    # numba merges such a function into its caller before it types either.
    merged = getattr(target, "options", {}).get("inline") in (True, "always")
    if not merged:
        arguments = {parameter: indecisive(value) for parameter, value in arguments.items()}
        _refuse_closures(s, name, arguments)
    declared = signatures.choose(getattr(target, "declared", ()), [value.type for value in arguments.values()])
    if declared is signatures.NO_MATCH:
        b.fail(f"No signature of {name} takes ({', '.join(describe(value.type) for value in arguments.values())}).")
    if declared:
        arguments = dict(zip(arguments, signatures.converted(b, arguments.values(), declared), strict=True))
    identity: Hashable = tuple(
        (value.type, *(part.constant for part in literals(value))) for value in arguments.values()
    )
    if merged:
        identity = (identity, s.identity, b.span)

    given_first = s.first_argument

    def lower(inner: Scope, arguments: dict[str, Value]) -> Value:
        # Or else each pass over a loop would repeat all the passes over the loops that it calls.
        inner.loop_types = b.loop_types.setdefault((definition, identity), {})
        inner.only_array = given_first if inner.hidden else ""
        result = _inline(inner, name, arguments)
        if isinstance(result, Array) and not result.type.is_record and not merged:
            chooses = any(
                isinstance(each, ast.Return) and isinstance(each.value, ast.IfExp) for each in ast.walk(inner.node)
            )
            if chooses or any(path.variables[RESULT] not in arguments.values() for path in inner.returns):
                b.fail(f"{name} returns a view, a new array or a choice; numba.cuda lets it return only a parameter.")
        elif declared and declared.result is not None:
            result = coerce(b, result, declared.result, f"The result of {name}")
        if merged:
            return result
        b.emit(ir.Returned, (), *([result] if isinstance(result, Scalar) else []))
        return indecisive(result)

    is_ours = function.__module__ == "simt.cuda.random"
    new_scope = partial(Scope, b, definition, definition.node, s, identity=identity, hidden=is_ours)
    return recursion.call(s, name, arguments, new_scope, lower)


def _refuse_closures(s: Scope, name: str, arguments: dict[str, Value]) -> None:
    for value in arguments.values():
        if isinstance(value, Static) and isinstance(inner := value.value, InnerFunction):
            own = {node.arg for node in ast.walk(inner.node) if isinstance(node, ast.arg)}
            for used in {node.id for node in ast.walk(inner.node) if isinstance(node, ast.Name)} - own:
                held = inner.outer.variables.get(used)
                if held and not isinstance(held, Static) and not (isinstance(held, Scalar) and held.literal):
                    s.b.fail(f"A function passed to {name} cannot use the variable {used}. Pass that as an argument.")


def bind(
    s: Scope, name: str, node: FunctionNode, defaults: list[Value], args: list[Value], keywords: dict[str, Value]
) -> dict[str, Value]:
    """Each parameter's value."""
    declared = node.args
    if declared.kwarg or declared.kwonlyargs:
        s.b.fail(f"{name} has keyword-only or ** parameters, which numba.cuda does not support.")
    names = [each.arg for each in (*declared.posonlyargs, *declared.args)]
    if len(args) == len(names) and not keywords and not declared.vararg:
        return dict(zip(names, args, strict=True))
    padded = [*[Parameter.empty] * (len(names) - len(defaults)), *defaults]
    parameters = [
        Parameter(each, Parameter.POSITIONAL_OR_KEYWORD, default=default)
        for each, default in zip(names, padded, strict=True)
    ]
    if declared.vararg:
        parameters.append(Parameter(declared.vararg.arg, Parameter.VAR_POSITIONAL))
    bound = matched(s, name, Signature(parameters), args, keywords)
    return {key: make_tuple(*value) if isinstance(value, tuple) else value for key, value in bound.items()}


def matched(s: Scope, name: str, signature: Signature, args: list[Value], keywords: dict[str, Value]) -> dict[str, Any]:
    try:
        bound = signature.bind(*args, **keywords)
    except TypeError as error:
        raise CompileError(f"{name}({', '.join(signature.parameters)}): {error}.", s.b.span) from None
    bound.apply_defaults()
    return bound.arguments


def _inline(inner: Scope, name: str, arguments: dict[str, Value]) -> Value:
    from simt.python.frontend.statements import run_function  # Statements hold calls, and calls hold statements.

    b = inner.b
    if len(inner.stack) > MAX_CALL_DEPTH:
        b.fail(f"Calls are nested more than {MAX_CALL_DEPTH} deep here, which is simt's limit.")
    for parameter, value in arguments.items():
        inner.bind(parameter, value)
    run_function(inner)
    b.span = inner.call_span
    after = dict(join(b, inner.returns))
    if RESULT not in after:  # Every path through the function raises.
        if isinstance(inner.node, ast.FunctionDef) and not any(
            isinstance(each, ast.Return) for each in ast.walk(inner.node)
        ):
            b.open(BasicBlock())  # numba still types what follows, with None for the result.
            return NONE
        raise DeadEnd
    if isinstance(result := after.pop(RESULT), Conflict):
        b.fail(f"{name} returns {result.reason}.")
    if inner.outer:
        inner.outer.variables.update(after)
    return result
