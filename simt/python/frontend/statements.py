"""Lowers statements. Each kind of node has one function here."""

import ast
from collections.abc import Callable
from typing import Any

import numpy as np

from simt.ir.instructions import Exit, Reached
from simt.python.frontend import attributes, calls, loops, operators, patterns, sequences, subscripts
from simt.python.frontend.expressions import condition, evaluate, fork, inner_function, iterable, spelling
from simt.python.frontend.joins import Path
from simt.python.frontend.parsing import OPERATORS
from simt.python.frontend.scope import RESULT, Scope
from simt.python.frontend.values import NONE, Array, Form, Scalar, Static, Value, is_form, is_iterator, tuple_items
from simt.python.quirks import first_tests, refusals
from simt.reports.typos import Typo

# The operators that numba.cuda applies to a whole array in place.
_IN_PLACE = {
    "and_": np.bitwise_and,
    "or_": np.bitwise_or,
    "xor": np.bitwise_xor,
    "lshift": np.left_shift,
    "rshift": np.right_shift,
}
_REFUSED = {
    ast.Try: "A kernel cannot catch exceptions.",
    ast.With: "A kernel cannot use `with`.",
    ast.Import: "Move this import out of the kernel.",
    ast.ImportFrom: "Move this import out of the kernel.",
    ast.Delete: "A kernel cannot use `del`.",
}


def run(s: Scope, statements: list[ast.stmt]) -> None:
    for node in statements:
        if s.b.current is None:
            return
        outer, s.b.span = s.b.span, s.span(node)
        if type(node) not in _LOWERINGS:
            s.b.fail(
                _REFUSED.get(type(node), f"This kind of statement ({type(node).__name__}) cannot be used in a kernel.")
            )
        _mark(s, node)
        _LOWERINGS[type(node)](s, node)
        s.b.span = outer


def _mark(s: Scope, node: ast.AST, leaves: bool = False) -> None:
    """Where Python would tell a tracer of a line, or of a return."""
    if s.b.marks_statements and not s.hidden and isinstance(s.node, ast.FunctionDef):
        outer, s.b.span = s.b.span, s.span(node)
        first_line = (s.node.decorator_list[0] if s.node.decorator_list else s.node).lineno
        s.b.emit(Reached, (), function=s.node.name, first_line=first_line, leaves=leaves)
        s.b.span = outer


def run_function(s: Scope) -> None:
    """Lowers the body, leaving every way out of it in `s.returns`."""
    s.follow(lambda: _run_body(s))


def _run_body(s: Scope) -> None:
    if isinstance(s.node, ast.Lambda):
        return _give_back(s, evaluate(s, s.node.body))
    run(s, s.node.body)
    if s.b.current:
        s.b.span = s.span(s.node.body[-1]) if s.caller else s.b.span
        _give_back(s, NONE)


def _give_back(s: Scope, value: Value) -> None:
    _mark(s, s.node, leaves=True)
    if s.caller:
        kept = {name: s.variables[name] for name in sorted(s.nonlocals) if name in s.variables}
        s.returns += [Path(path.block, {RESULT: value} | kept) for path in s.leave()]
    elif value != NONE:
        s.b.fail("A kernel cannot return a value. Write the result to an array that you pass in.")
    else:
        s.b.close(Exit(s.b.span))


# ---- assignment


def assign(s: Scope, target: ast.expr, value: Value) -> None:
    outer, s.b.span = s.b.span, s.span(target)
    if isinstance(target, ast.Name):
        if is_iterator(value):
            s.b.fail("simt cannot keep an iterator in a variable. Write it in the `for` line.")
        s.bind(target.id, value)
    elif isinstance(target, ast.Tuple | ast.List):
        for inner, item in zip(target.elts, subscripts.unpack(s, value, len(target.elts)), strict=True):
            assign(s, inner, item)
    elif isinstance(target, ast.Subscript | ast.Attribute):
        subscripts.set_item(s, evaluate(s, target.value), spelling(s, target.value), _key(s, target), value)
    else:
        s.b.fail("A kernel cannot assign to a starred name.")
    s.b.span = outer


def _key(s: Scope, target: ast.Subscript | ast.Attribute) -> Value:
    return evaluate(s, target.slice) if isinstance(target, ast.Subscript) else Static(target.attr)


def _assign(s: Scope, node: ast.Assign) -> None:
    value = evaluate(s, node.value)
    for target in node.targets:
        if isinstance(target, ast.Name) and isinstance(value, Scalar) and _is_given_array(s, target.id):
            s.b.typos[s.span(target).place] = Typo.ARRAY_REPLACED
        assign(s, target, value)


def _is_given_array(s: Scope, name: str) -> bool:
    """One of the kernel's own, that nothing reads later. `x = x[i]` is just a reuse of the name."""
    if s.caller or not isinstance(s.variables.get(name), Array):
        return False
    uses = (each for each in ast.walk(s.node) if isinstance(each, ast.Name) and each.id == name)
    return not any(isinstance(each.ctx, ast.Load) and each.lineno > s.b.span.line for each in uses)


def _expression(s: Scope, node: ast.Expr) -> None:
    evaluate(s, node.value)
    match node.value:
        case ast.Compare(ops=[ast.Eq()]):
            s.b.typos[s.b.span.place] = Typo.UNUSED_COMPARISON
        case ast.Attribute(attr=name) if name.startswith(("sync", "threadfence")):
            s.b.typos[s.b.span.place] = Typo.NOT_CALLED


def _annotated(s: Scope, node: ast.AnnAssign) -> None:
    if node.value:
        assign(s, node.target, evaluate(s, node.value))


def _augmented(s: Scope, node: ast.AugAssign) -> None:
    b, target, statement, operator = s.b, node.target, s.b.span, OPERATORS[type(node.op)]
    if isinstance(target, ast.Name):
        old, operand = evaluate(s, target), evaluate(s, node.value)
        if isinstance(old, Array) and operator in _IN_PLACE:
            return assign(s, target, calls.call(s, Static(_IN_PLACE[operator]), operator, [old, operand, old], {}))
        return assign(s, target, operators.operate_in_place(b, operator, old, operand))
    container, name, key = evaluate(s, target.value), spelling(s, target.value), _key(s, target)
    b.span = s.span(target)
    if isinstance(target, ast.Attribute):
        old = attributes.attribute(b, container, name, target.attr)
    else:
        old = subscripts.get_item(s, container, name, key)
    b.span = statement
    new = operators.operate_in_place(b, operator, old, evaluate(s, node.value))
    b.span = s.span(target)
    subscripts.set_item(s, container, name, key, new)


# ---- control flow


def _if(s: Scope, node: ast.If) -> None:
    if any(isinstance(each, ast.Name) and each.id == "isinstance" for each in ast.walk(node.test)):
        s.require_defined(node)  # numba looks names up before it knows the types.
    s.join(fork(s, node.test, lambda: run(s, node.body), lambda: run(s, node.orelse)))


def _while(s: Scope, node: ast.While) -> None:
    def trip(finished: list[Path]) -> list[Path]:
        _mark(s, node)
        return fork(s, node.test, lambda: run(s, node.body), lambda: finished.extend(s.leave()))

    before, undo = s.variables, s.checkpoint()
    exits = loops.repeat(s, node, trip)
    if not first_tests.matters(node, {name: value.type for name, value in before.items()}, s.loop_types[node]):
        return _after_loop(s, node, *exits)
    undo()
    run(s, first_tests.spelled_out(node))


def _for(s: Scope, node: ast.For) -> None:
    def body(item: Value) -> None:
        _mark(s, node)
        assign(s, node.target, item)
        run(s, node.body)

    b, header, over = s.b, s.b.span, iterable(s, node.iter)
    if is_form(over, Form.UNROLLED) and isinstance(getattr(node.iter, "func", None), ast.Attribute):
        over = over.items[0]  # numba unrolls only under the bare name.
    if is_form(over, Form.UNROLLED) and (items := tuple_items(over.items[0])) is not None:
        if all(isinstance(item, Static) and isinstance(item.value, str) for item in items):
            s.refuse(refusals.of_unrolled_strings(node))
        return _after_loop(s, node, *loops.unroll(s, items, body))
    b.span = s.span(node.iter)
    length, item = sequences.sequence(b, over, spelling(s, node.iter))
    b.span = header
    _after_loop(s, node, *loops.count(s, node, length, lambda position: body(item(position))))


def _after_loop(s: Scope, node: ast.For | ast.While, finished: list[Path], broken: list[Path]) -> None:
    if (node.orelse or s.b.marks_statements) and finished:
        s.join(finished)
        _mark(s, node)
        finished = s.follow(lambda: run(s, node.orelse))
    s.join(finished + broken)


def _raise(s: Scope, node: ast.Raise) -> None:
    if node.cause:
        s.b.fail("A kernel cannot use `raise ... from`.")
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
    if not isinstance(value, Static):
        s.fail(node, "An exception's arguments must be constants in a kernel.")
    return value.value


def _global(s: Scope, node: ast.Global) -> None:
    if written := s.locals.keys() & node.names:
        s.b.fail(f"A kernel cannot assign to the global {min(written)}. Write to an array instead.")


def _nonlocal(s: Scope, node: ast.Nonlocal) -> None:
    if not s.outer and s.locals.keys() & node.names:
        s.b.fail("A kernel cannot assign to a variable outside it. Write to an array instead.")


def _define(s: Scope, node: ast.FunctionDef) -> None:
    if node.decorator_list:
        s.b.fail("A function defined inside a kernel takes no decorator. Remove it, or move the function out.")
    s.bind(node.name, inner_function(s, node))


_LOWERINGS: dict[type, Callable[[Scope, Any], object]] = {
    ast.Assign: _assign,
    ast.AnnAssign: _annotated,
    ast.AugAssign: _augmented,
    ast.Expr: _expression,
    ast.Pass: lambda s, node: None,
    ast.If: _if,
    ast.While: _while,
    ast.For: _for,
    ast.Match: lambda s, node: run(s, patterns.as_ifs(s, node)),
    ast.Break: lambda s, node: s.loops[-1][0].extend(s.leave()),
    ast.Continue: lambda s, node: s.loops[-1][1].extend(s.leave()),
    ast.Return: lambda s, node: _give_back(s, evaluate(s, node.value) if node.value else NONE),
    ast.Raise: _raise,
    ast.Assert: _assert,
    ast.Global: _global,
    ast.Nonlocal: _nonlocal,
    ast.FunctionDef: _define,
}
