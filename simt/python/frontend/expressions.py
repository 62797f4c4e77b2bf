"""Lowers expressions. Each kind of node has one function here, which returns the node's value."""

import ast
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from simt.python.frontend import attributes, calls, operators, subscripts
from simt.python.frontend.freezing import freeze
from simt.python.frontend.functions import InnerFunction
from simt.python.frontend.joins import Path
from simt.python.frontend.parsing import OPERATORS
from simt.python.frontend.scope import DeadEnd, Scope
from simt.python.frontend.values import (
    BOOL,
    NONE,
    Composite,
    Conflict,
    Form,
    Scalar,
    Static,
    Value,
    make_tuple,
    tuple_items,
    unliteral,
)
from simt.python.quirks import refusals

_RESULT = "the expression"  # Held as a variable while paths join.
_REFUSED = {
    ast.ListComp: "A kernel cannot build a list. Use cuda.local.array and a loop.",
    ast.GeneratorExp: "A kernel cannot use a generator. Write a loop.",
    ast.Yield: "A kernel cannot use a generator. Write a loop.",
    ast.Dict: "A kernel cannot build a dictionary.",
}


def evaluate(s: Scope, node: ast.expr) -> Value:
    outer, s.b.span = s.b.span, s.span(node)
    s.b.spend()
    if type(node) not in _LOWERINGS:
        s.b.fail(
            _REFUSED.get(type(node), f"This kind of expression ({type(node).__name__}) cannot be used in a kernel.")
        )
    value = _LOWERINGS[type(node)](s, node)
    s.b.span = outer
    return value


def spelling(s: Scope, node: ast.expr) -> str:
    """How the user wrote something, for messages."""
    return node.id if isinstance(node, ast.Name) and not s.hidden else s.only_array or s.span(node).text


def fork(s: Scope, test: ast.expr, if_true: Callable[[], object], if_false: Callable[[], object]) -> list[Path]:
    """Lowers both sides of a test, or only one if numba would decide the test when it compiles."""
    return _fork_on(s, test, condition(s, test), if_true, if_false)


def _fork_on(
    s: Scope, node: ast.expr, test: Scalar, if_true: Callable[[], object], if_false: Callable[[], object]
) -> list[Path]:
    if test.decisive:
        return s.follow(if_true if test.constant else if_false)
    span, variables, s.b.span = s.b.span, s.variables, s.span(node)
    paths = []
    for block, lower in zip(s.b.branch(test), (if_true, if_false), strict=True):
        s.b.open(block)
        s.b.span, s.variables = span, dict(variables)
        paths += s.follow(lower)
    s.b.span = span
    return paths


def _either(
    s: Scope, node: ast.expr, test: Scalar, if_true: Callable[[], Value], if_false: Callable[[], Value]
) -> Value:
    def keeping(lower: Callable[[], Value]) -> Callable[[], None]:
        def keep() -> None:
            value = lower()
            s.variables[_RESULT] = value

        return keep

    s.join(_fork_on(s, node, test, keeping(if_true), keeping(if_false)))
    if s.b.current is None:
        raise DeadEnd
    value = s.variables.pop(_RESULT)
    if isinstance(value, Conflict):
        s.b.fail(f"This is {value.reason}, so it has no one type.")
    return value


def condition(s: Scope, node: ast.expr) -> Scalar:
    """The truth of an expression whose value is not needed."""
    if isinstance(node, ast.BoolOp):
        return _all_or_any(s, node)
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not):
        inner = condition(s, node.operand)
        return replace(s.b.op("not_", inner), decisive=inner.decisive)
    value = _binary(s, node, decides=True) if isinstance(node, ast.BinOp) else evaluate(s, node)
    outer, s.b.span = s.b.span, s.span(node)
    truth = _truth(s, value)
    s.b.span = outer
    return truth


def _all_or_any(s: Scope, node: ast.BoolOp) -> Scalar:
    """One operand that numba can decide, such as a false flag under `and`, decides the whole."""
    decided: list[Scalar] = []

    def lower(operand: ast.expr) -> Scalar:
        truth = condition(s, operand)
        if truth.decisive and truth.constant == isinstance(node.op, ast.Or):
            decided.append(truth)
        return truth

    result = s.b.truth(_short_circuit(s, node, node.values, lower))
    return decided[0] if decided else result


def _truth(s: Scope, value: Value) -> Scalar:
    truth = operators.truth(s.b, value)
    return replace(truth, decisive=True) if isinstance(value, Scalar) and value.decisive else truth


def _short_circuit(s: Scope, node: ast.BoolOp, operands: list[ast.expr], lower: Callable[[ast.expr], Value]) -> Value:
    first = lower(operands[0])
    if len(operands) == 1:
        return first
    sides = [lambda: _short_circuit(s, node, operands[1:], lower), lambda: first]
    return _either(s, operands[0], _truth(s, first), *(sides if isinstance(node.op, ast.And) else sides[::-1]))


def _decided(result: Value, *operands: Value) -> Value:
    decisive = all(isinstance(each, Scalar) and each.decisive for each in operands)
    return (
        replace(result, decisive=True)
        if decisive and isinstance(result, Scalar) and result.constant is not None
        else result
    )


def _binary(s: Scope, node: ast.BinOp, decides: bool = False) -> Value:
    operands = evaluate(s, node.left), evaluate(s, node.right)
    outer, s.b.span = s.b.span, s.span(node)
    result = operators.operate(s.b, OPERATORS[type(node.op)], *operands)
    s.b.span = outer
    if isinstance(result, Scalar) and isinstance(node.op, ast.Sub) and _counts_from_end(operands[0]):
        return replace(result, from_end=True)
    return _decided(result, *operands) if decides else result


def _counts_from_end(value: Value) -> bool:
    return isinstance(value, Scalar) and (value.from_end or (value.literal and value.constant.real < 0))


def _unary(s: Scope, node: ast.UnaryOp) -> Value:
    result = operators.operate(s.b, OPERATORS[type(node.op)], evaluate(s, node.operand))
    return replace(result, from_end=True) if isinstance(node.op, ast.USub) and isinstance(result, Scalar) else result


def _compare(s: Scope, node: ast.Compare) -> Value:
    def chain(left: Value, links: list[tuple[ast.cmpop, ast.expr]]) -> Value:
        name, operand = OPERATORS[type(links[0][0])], links[0][1]
        right = iterable(s, operand) if name.endswith("in") else evaluate(s, operand)
        if name.endswith("in"):
            holds = subscripts.contains(s, right, left)
            holds = s.b.op("not_", holds) if name == "not in" else holds
        else:
            holds = s.b.truth(_decided(operators.operate(s.b, name, left, right), left, right))
        if len(links) == 1:
            return holds
        return _either(s, node, holds, lambda: chain(right, links[1:]), lambda: s.b.constant(False, BOOL))

    return chain(evaluate(s, node.left), list(zip(node.ops, node.comparators, strict=True)))


def iterable(s: Scope, node: ast.expr) -> Value:
    """Python makes a tuple of a list that is only looked through."""
    return make_tuple(*_spread(s, node.elts)) if isinstance(node, ast.List) else evaluate(s, node)


def _spread(s: Scope, nodes: list[ast.expr]) -> list[Value]:
    values: list[Value] = []
    for node in nodes:
        if not isinstance(node, ast.Starred):
            values.append(evaluate(s, node))
        elif (items := tuple_items(evaluate(s, node.value))) is not None:
            values += items
        else:
            s.fail(node, "Only a tuple can be unpacked with * in a kernel.")
    return values


def _tuple(s: Scope, node: ast.Tuple) -> Value:
    value = make_tuple(*_spread(s, node.elts))
    return unliteral(value) if any(isinstance(each, ast.Starred) for each in node.elts) else value


def _call(s: Scope, node: ast.Call) -> Value:
    function, args = evaluate(s, node.func), _spread(s, node.args)
    if any(keyword.arg is None for keyword in node.keywords):
        s.b.fail("A kernel cannot pass arguments with **.")
    keywords = {str(keyword.arg): evaluate(s, keyword.value) for keyword in node.keywords}
    s.first_argument = spelling(s, node.args[0]) if node.args else ""
    return calls.call(s, function, spelling(s, node.func), args, keywords)


def _f_string(s: Scope, node: ast.JoinedStr) -> Value:
    texts = [str(part.value) for part in node.values if isinstance(part, ast.Constant)]
    if len(texts) < len(node.values):
        s.b.fail("An f-string cannot be made in a kernel. Give print its parts one by one: print('x', x).")
    return Static("".join(texts))


def _named(s: Scope, node: ast.NamedExpr) -> Value:
    s.refuse(refusals.of_named_expression(node, s.node, s.variables))
    s.bind(node.target.id, value := evaluate(s, node.value))
    return value


def inner_function(s: Scope, node: ast.Lambda | ast.FunctionDef) -> Value:
    later = {name for name, line in s.locals.items() if line > node.lineno and name not in s.variables}
    s.refuse(refusals.of_inner_function(node, later))
    return Static(InnerFunction(node, s, [evaluate(s, default) for default in node.args.defaults]))


_LOWERINGS: dict[type, Callable[[Scope, Any], Value]] = {
    ast.Constant: lambda s, node: freeze(s.b, node.value, "This constant"),
    ast.Name: lambda s, node: s.lookup(node.id),
    ast.Tuple: _tuple,
    ast.List: lambda s, node: s.b.fail("A kernel cannot build a list. Use a tuple, or cuda.local.array."),
    ast.BinOp: _binary,
    ast.UnaryOp: _unary,
    ast.BoolOp: lambda s, node: _short_circuit(s, node, node.values, partial(evaluate, s)),
    ast.Compare: _compare,
    ast.IfExp: lambda s, node: _either(
        s, node.test, condition(s, node.test), partial(evaluate, s, node.body), partial(evaluate, s, node.orelse)
    ),
    ast.Attribute: lambda s, node: attributes.attribute(
        s.b, evaluate(s, node.value), spelling(s, node.value), node.attr
    ),
    ast.Subscript: lambda s, node: subscripts.get_item(
        s, evaluate(s, node.value), spelling(s, node.value), evaluate(s, node.slice)
    ),
    ast.Slice: lambda s, node: Composite(
        Form.SLICE, tuple(evaluate(s, bound) if bound else NONE for bound in (node.lower, node.upper, node.step))
    ),
    ast.JoinedStr: _f_string,
    ast.Call: _call,
    ast.NamedExpr: _named,
    ast.Lambda: inner_function,
}
