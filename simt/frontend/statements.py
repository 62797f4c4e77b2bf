"""Lowers statements. Each kind of node has one function here."""

import ast
from collections.abc import Callable
from typing import Any

from simt.frontend import arrays, attributes, calls, library, loops, operators
from simt.frontend.expressions import condition, evaluate, fork, get_item, inner_function, iterate, spelling
from simt.frontend.joins import Path
from simt.frontend.parsing import OPERATORS
from simt.frontend.scope import Scope
from simt.frontend.values import NONE, Array, Composite, Form, Scalar, Static, Value, describe, make_tuple, tuple_items
from simt.ir.instructions import Exit

RESULT = "the function's result"
_REFUSED = {
    ast.Try: "A kernel cannot catch exceptions.",
    ast.With: "A kernel cannot use `with`.",
    ast.Import: "Move this import out of the kernel.",
    ast.ImportFrom: "Move this import out of the kernel.",
    ast.Nonlocal: "A kernel cannot assign to a variable outside it. Write to an array instead.",
    ast.Delete: "A kernel cannot use `del`.",
}


def run(s: Scope, statements: list[ast.stmt]) -> None:
    for node in statements:
        if s.b.block is None:
            return
        outer, s.b.span = s.b.span, s.span(node)
        if type(node) not in _LOWERINGS:
            s.b.fail(
                _REFUSED.get(type(node), f"This kind of statement ({type(node).__name__}) cannot be used in a kernel.")
            )
        _LOWERINGS[type(node)](s, node)
        s.b.span = outer


def run_function(s: Scope) -> None:
    """Lowers the body, leaving every way out of it in `s.returns`."""
    if isinstance(s.node, ast.Lambda):
        return _give_back(s, evaluate(s, s.node.body))
    run(s, s.node.body)
    if s.b.block:
        s.b.span = s.span(s.node.body[-1]) if s.caller else s.b.span
        _give_back(s, NONE)


def _give_back(s: Scope, value: Value) -> None:
    if s.caller:
        s.returns += [Path(path.block, {RESULT: value}) for path in s.leave()]
    elif value != NONE:
        s.b.fail("A kernel cannot return a value. Write the result to an array that you pass in.")
    else:
        s.b.close(Exit(s.b.span))


# ---- assignment


def assign(s: Scope, target: ast.expr, value: Value) -> None:
    outer, s.b.span = s.b.span, s.span(target)
    if isinstance(target, ast.Name):
        s.bind(target.id, value)
    elif isinstance(target, ast.Tuple | ast.List):
        for inner, item in zip(target.elts, _unpacked(s, value, len(target.elts)), strict=True):
            assign(s, inner, item)
    elif isinstance(target, ast.Subscript | ast.Attribute):
        _set_item(s, evaluate(s, target.value), spelling(s, target.value), _key(s, target), value)
    else:
        s.b.fail("A kernel cannot assign to a starred name.")
    s.b.span = outer


def _key(s: Scope, target: ast.Subscript | ast.Attribute) -> Value:
    return evaluate(s, target.slice) if isinstance(target, ast.Subscript) else Static(target.attr)


def _unpacked(s: Scope, value: Value, count: int) -> tuple[Value, ...]:
    if isinstance(value, Array) and value.shape:
        s.b.stop_if(s.b.op("ne", value.shape[0], s.b.constant(count)), ValueError)
        return tuple(get_item(s, value, "the array", s.b.constant(number)) for number in range(count))
    items = tuple_items(value)
    if items is None or len(items) != count:
        s.b.fail(f"This unpacks {count} values, but it is given {describe(value.type)}.")
    return items


def _set_item(s: Scope, container: Value, name: str, index: Value, value: Value) -> None:
    b = s.b
    if isinstance(container, Composite) and container.kind in (Form.FLAT, Form.OPTIONAL):
        is_flat, container = container.kind is Form.FLAT, container.items[-1]
        index = (
            arrays.unravel(b, container, arrays.as_index(b, index))
            if is_flat and isinstance(container, Array)
            else index
        )
    if not isinstance(container, Array):
        b.fail(f"{name} is {describe(container.type)}, which a kernel cannot change.")
    if isinstance(index, Static) and isinstance(index.value, str):
        container, name, index = arrays.field(b, container, name, index.value), f"{name}.{index.value}", make_tuple()
        if container.type.is_record:
            return arrays.copy_record(b, container, name, value)
    view = arrays.set_element(b, container, name, index, value)
    if view is None:
        return
    if isinstance(value, Array):
        b.fail("numba.cuda cannot copy one array into a slice of another. Copy the elements in a loop.")
    if (items := tuple_items(value)) is None:
        calls.call_library(s, library.fill, view, value)
        return
    b.stop_if(
        b.op("ne", view.shape[-1], b.constant(len(items))),
        ValueError,
        "cannot assign slice from input of different size",
    )
    if view.type.ndim > 1:
        calls.call_library(s, library.fill_rows, view, value)
    for number, item in enumerate(items if view.type.ndim == 1 else ()):
        _set_item(s, view, name, b.constant(number), item)


def _assign(s: Scope, node: ast.Assign) -> None:
    value = evaluate(s, node.value)
    for target in node.targets:
        assign(s, target, value)


def _augmented(s: Scope, node: ast.AugAssign) -> None:
    b, target, statement = s.b, node.target, s.b.span
    if isinstance(target, ast.Name):
        old = evaluate(s, target)
        return assign(s, target, operators.operate(b, OPERATORS[type(node.op)], old, evaluate(s, node.value)))
    container, name, key = evaluate(s, target.value), spelling(s, target.value), _key(s, target)
    b.span = s.span(target)
    if isinstance(target, ast.Attribute):
        old = attributes.attribute(b, container, name, target.attr)
    else:
        old = get_item(s, container, name, key)
    b.span = statement
    new = operators.operate(b, OPERATORS[type(node.op)], old, evaluate(s, node.value))
    b.span = s.span(target)
    _set_item(s, container, name, key, new)


# ---- control flow


def _if(s: Scope, node: ast.If) -> None:
    s.join(fork(s, node.test, lambda: run(s, node.body), lambda: run(s, node.orelse)))


def _while(s: Scope, node: ast.While) -> None:
    def trip(finished: list[Path]) -> list[Path]:
        return fork(s, node.test, lambda: run(s, node.body), lambda: finished.extend(s.leave()))

    _after_loop(s, node, *loops.repeat(s, node, trip))


def _for(s: Scope, node: ast.For) -> None:
    b, header = s.b, s.b.span
    length, item = iterate(s, node.iter)
    b.span = header

    def body(position: Scalar) -> None:
        assign(s, node.target, item(position))
        run(s, node.body)

    _after_loop(s, node, *loops.count(s, node, length, body))


def _after_loop(s: Scope, node: ast.For | ast.While, finished: list[Path], broken: list[Path]) -> None:
    if node.orelse and finished:
        s.join(finished)
        finished = s.follow(lambda: run(s, node.orelse))
    s.join(finished + broken)


def _match(s: Scope, node: ast.Match) -> None:
    """As a chain of ifs."""
    subject = ast.copy_location(ast.Name(f"the subject at {node.lineno}", ast.Load()), node.subject)
    s.variables[subject.id] = evaluate(s, node.subject)

    def test(pattern: ast.pattern) -> ast.expr:
        if isinstance(pattern, ast.MatchValue):
            return ast.copy_location(ast.Compare(subject, [ast.Eq()], [pattern.value]), pattern)
        if isinstance(pattern, ast.MatchOr):
            return ast.copy_location(ast.BoolOp(ast.Or(), [test(each) for each in pattern.patterns]), pattern)
        if isinstance(pattern, ast.MatchAs) and not pattern.name:
            return ast.copy_location(ast.Constant(True), pattern)
        s.fail(pattern, "simt matches only values, alternatives of values, and _.")

    chain: list[ast.stmt] = []
    for case in reversed(node.cases):
        holds = ast.copy_location(
            ast.BoolOp(ast.And(), [test(case.pattern), *filter(None, [case.guard])]), case.pattern
        )
        chain = [ast.copy_location(ast.If(holds, case.body, chain), case.pattern)]
    run(s, chain)


def _raise(s: Scope, node: ast.Raise) -> None:
    call = node.exc if isinstance(node.exc, ast.Call) else None
    kind = node.exc and evaluate(s, call.func if call else node.exc)
    if not (isinstance(kind, Static) and isinstance(kind.value, type) and issubclass(kind.value, BaseException)):
        s.b.fail("A kernel can raise only an exception class, or a call of one.")
    s.b.stop(kind.value, *(_constant(s, arg) for arg in (call.args if call else ())))


def _assert(s: Scope, node: ast.Assert) -> None:
    failed = s.b.op("not_", condition(s, node.test))
    s.b.stop_if(failed, AssertionError, *([_constant(s, node.msg)] if node.msg else []))


def _constant(s: Scope, node: ast.expr) -> Any:
    value = evaluate(s, node)
    if isinstance(value, Scalar) and value.constant is not None:
        return value.constant.item()
    return (
        value.value
        if isinstance(value, Static)
        else s.fail(node, "An exception's arguments must be constants in a kernel.")
    )


def _global(s: Scope, node: ast.Global) -> None:
    if written := s.locals.intersection(node.names):
        s.b.fail(f"A kernel cannot assign to the global {min(written)}. Write to an array instead.")


def _define(s: Scope, node: ast.FunctionDef) -> None:
    if node.decorator_list:
        s.b.fail("A function defined inside a kernel takes no decorator. Remove it, or move the function out.")
    s.bind(node.name, inner_function(s, node))


_LOWERINGS: dict[type, Callable[[Scope, Any], object]] = {
    ast.Assign: _assign,
    ast.AnnAssign: lambda s, node: node.value and assign(s, node.target, evaluate(s, node.value)),
    ast.AugAssign: _augmented,
    ast.Expr: lambda s, node: evaluate(s, node.value),
    ast.Pass: lambda s, node: None,
    ast.If: _if,
    ast.While: _while,
    ast.For: _for,
    ast.Match: _match,
    ast.Break: lambda s, node: s.loops[-1][0].extend(s.leave()),
    ast.Continue: lambda s, node: s.loops[-1][1].extend(s.leave()),
    ast.Return: lambda s, node: _give_back(s, evaluate(s, node.value) if node.value else NONE),
    ast.Raise: _raise,
    ast.Assert: _assert,
    ast.Global: _global,
    ast.FunctionDef: _define,
}
