"""Finds the syntax tree of a Python function, and the source spans of its nodes."""

import ast
import inspect
import operator
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property, lru_cache
from tokenize import TokenError
from types import FunctionType
from typing import Any, NamedTuple

from simt.errors import CompileError
from simt.limits import MAX_NESTING
from simt.python.frontend.texts import Text
from simt.source import Source, Span, as_shown

FunctionNode = ast.FunctionDef | ast.Lambda

OPERATORS: dict[type, str] = {
    **{ast.Add: "add", ast.Sub: "sub", ast.Mult: "mul", ast.Div: "truediv", ast.FloorDiv: "floordiv"},
    **{ast.Mod: "mod", ast.Pow: "pow", ast.LShift: "lshift", ast.RShift: "rshift", ast.MatMult: "matmul"},
    **{ast.BitAnd: "and_", ast.BitOr: "or_", ast.BitXor: "xor"},
    **{ast.USub: "neg", ast.UAdd: "pos", ast.Invert: "invert", ast.Not: "not_"},
    **{ast.Eq: "eq", ast.NotEq: "ne", ast.Lt: "lt", ast.LtE: "le", ast.Gt: "gt", ast.GtE: "ge"},
    **{ast.Is: "is_", ast.IsNot: "is_not", ast.In: "in", ast.NotIn: "not in"},
}
_FRAMES = 40 * MAX_NESTING
_deep_work = threading.RLock()


@contextmanager
def room_to_recurse() -> Iterator[None]:
    """Walking a tree takes several Python frames a level. The limit is the process's, so threads take turns."""
    with _deep_work:
        usual = sys.getrecursionlimit()
        sys.setrecursionlimit(usual + _FRAMES)
        try:
            yield
        finally:
            sys.setrecursionlimit(usual)


class Definition:
    """A function with its text as it was when this was made, since the file may be edited later."""

    def __init__(self, function: FunctionType) -> None:
        self.function = function
        self._text = Text(function)

    @cached_property
    def _parsed(self) -> tuple[FunctionNode, Source]:
        code, (filename, file) = self.function.__code__, self._text.find()
        try:
            node = (
                self._find_lambda(file, filename != code.co_filename)
                if code.co_name == "<lambda>"
                else self._find_def(file)
            )
        except (SyntaxError, LookupError, TokenError):
            raise CompileError(
                f"simt reads a kernel's source, and cannot find that of {code.co_name} at {code.co_filename}:"
                f"{code.co_firstlineno}. Define it in a file or a notebook cell, and reload it after an edit."
            ) from None
        lines = tuple(line.rstrip("\r\n") for line in file[node.lineno - 1 : node.end_lineno])
        name, skipped = as_shown(filename, file)
        if skipped:
            ast.increment_lineno(node, skipped)
        source = Source(name, code.co_name, node.lineno, lines)
        _refuse_deep_nesting(node, source)
        with room_to_recurse():
            return _ConstantFolder().visit(node), source

    @property
    def node(self) -> FunctionNode:
        return self._parsed[0]

    @property
    def source(self) -> Source:
        return self._parsed[1]

    def _find_def(self, file: list[str]) -> FunctionNode:
        code = self.function.__code__
        block = inspect.getblock(file[code.co_firstlineno - 1 :])
        indented = block[0].lstrip("\f")[:1].isspace()
        # Blank lines give the nodes their true line numbers, and an `if` makes any indentation legal.
        tree = ast.parse("\n" * (code.co_firstlineno - 1 - indented) + "if 1:\n" * indented + "".join(block))
        node = tree.body[0].body[0] if isinstance(tree.body[0], ast.If) else tree.body[0]
        if isinstance(node, ast.AsyncFunctionDef):
            raise CompileError(f"{code.co_name} is defined with `async`, which a kernel cannot be.")
        if not isinstance(node, ast.FunctionDef) or node.name != code.co_name:
            raise LookupError
        return node

    def _find_lambda(self, file: list[str], is_alone: bool) -> FunctionNode:
        code = self.function.__code__
        places = [((line, start), (last, end)) for line, last, start, end in code.co_positions() if end]
        lambdas = (each for each in ast.walk(ast.parse("".join(file))) if isinstance(each, ast.Lambda))

        def instructions_inside(node: ast.Lambda) -> int:
            body: Any = node.body
            start, end = (body.lineno, body.col_offset), (body.end_lineno, body.end_col_offset)
            return sum(start <= first and last <= end for first, last in places)

        if is_alone:
            return next(lambdas)
        # Of nested ones that hold the code, the innermost, which the walk finds last.
        return sorted((each for each in lambdas if each.lineno == code.co_firstlineno), key=instructions_inside)[-1]


def span_of(node: Any, source: Source, caller: Span | None = None) -> Span:
    """The node, or its first line. The syntax tree counts columns in UTF-8 bytes."""
    text = source.lines[node.lineno - source.first_line]
    start, end = node.col_offset, node.end_col_offset if node.end_lineno == node.lineno else None
    if not text.isascii():
        start, end = (None if column is None else len(text.encode()[:column].decode()) for column in (start, end))
    return Span(source, node.lineno, start, len(text.rstrip()) if end is None else end, caller)


class Names(NamedTuple):
    locals: dict[str, int]  # Each with the first line that sets it.
    nonlocals: frozenset[str]  # The enclosing function's variables that this one sets.
    shared: frozenset[str]  # Its own variables that inner functions set.


@lru_cache(maxsize=256)
def names_in(function: FunctionNode) -> Names:
    body = function.body if isinstance(function.body, list) else [function.body]
    own = _own_nodes(body)
    inner = (node for each in own if isinstance(each, ast.FunctionDef) for node in ast.walk(each))
    nonlocals, shared = (
        frozenset(name for node in nodes if isinstance(node, ast.Nonlocal) for name in node.names)
        for nodes in (own, inner)
    )
    return Names(_assigned(own), nonlocals, shared)


@lru_cache(maxsize=256)
def names_set_in(loop: ast.For | ast.While) -> list[str]:
    return [*_assigned(_own_nodes([loop.target if isinstance(loop, ast.For) else loop.test, *loop.body]))]


def _assigned(nodes: list[ast.AST]) -> dict[str, int]:
    """The variables that these nodes set, each with the first line that does."""
    places = []
    for node in nodes:
        if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
            places.append((node.lineno, node.id))
        elif isinstance(node, ast.FunctionDef | ast.MatchAs) and node.name:
            places.append((node.lineno, node.name))
    return {name: line for line, name in sorted(places, reverse=True)}


def _own_nodes(roots: Sequence[ast.AST]) -> list[ast.AST]:
    """All but those inside inner functions."""
    nodes = list(roots)
    for node in nodes:
        if not isinstance(node, (ast.Name, ast.Constant, ast.FunctionDef, ast.Lambda)):
            nodes += ast.iter_child_nodes(node)
    return nodes


def _refuse_deep_nesting(root: ast.AST, source: Source) -> None:
    level = [root]
    for _ in range(MAX_NESTING):
        level = [child for node in level for child in ast.iter_child_nodes(node) if hasattr(child, "lineno")]
        if not level:
            return
    message = f"This is nested more than {MAX_NESTING} deep, which is simt's limit. Split it into steps."
    raise CompileError(message, span_of(level[0], source))


class _ConstantFolder(ast.NodeTransformer):
    """Python works out `8 + 3` and `2 ** -1` by its own rules before numba sees them."""

    def visit_UnaryOp(self, node: ast.UnaryOp) -> ast.AST:
        self.generic_visit(node)
        return self._folded(node, node.operand)

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        self.generic_visit(node)
        return self._folded(node, node.left, node.right)

    def _folded(self, node: ast.UnaryOp | ast.BinOp, *operands: ast.expr) -> ast.AST:
        values: list[Any] = [each.value for each in operands if isinstance(each, ast.Constant)]
        if len(values) < len(operands) or not all(isinstance(value, int | float | complex) for value in values):
            return node
        if all(isinstance(value, int) for value in values) and _too_big_to_fold(node.op, values[0], values[-1]):
            return node
        function: Callable[..., Any] = getattr(operator, OPERATORS[type(node.op)])
        try:
            return ast.copy_location(ast.Constant(function(*values)), node)
        except (ArithmeticError, TypeError, ValueError):
            return node


def _too_big_to_fold(op: ast.AST, left: int, right: int) -> bool:
    """CPython leaves alone what could exceed 128 bits."""
    bits = left.bit_length()
    sizes: dict[type, int] = {ast.Pow: bits * right, ast.LShift: bits + right, ast.Mult: bits + right.bit_length()}
    return sizes.get(type(op), 0) > 128
