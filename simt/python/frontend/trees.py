"""Text for a function that was compiled from a syntax tree, as a macro makes it, and so never had any."""

import ast
import warnings
from collections import defaultdict, deque
from contextlib import suppress
from types import CodeType
from typing import Any

_FUNCTIONS = (ast.FunctionDef, ast.Lambda)
_by_function: defaultdict[str, deque[ast.AST]] = defaultdict(lambda: deque(maxlen=1024))


def remember(tree: ast.AST) -> None:
    """A copy, since the program may change its tree and compile it again."""
    with suppress(RecursionError, AttributeError):  # Python's own message about a bad tree is the one to see.
        copy = _copied(tree)
        for name in {_name_of(node) for node in ast.walk(copy) if isinstance(node, _FUNCTIONS)}:
            _by_function[name].append(copy)


def has_seen(code: CodeType) -> bool:
    return code.co_name in _by_function


def text_of(code: CodeType) -> str | None:
    """The function alone, with no decorators."""
    wanted = fingerprint(code)
    for tree in reversed([*_by_function.get(code.co_name, ())]):
        if wanted in functions_in(tree):
            # Of nested ones that have the code, the innermost, which a walk finds last.
            numbers = reversed(range(len(_candidates(tree, code))))
            node = next(filter(None, (_if_it_has(code, _copied(tree), number) for number in numbers)), None)
            if node:
                node.decorator_list = []
                return ast.unparse(_Printable().visit(node))
    return None


def _candidates(tree: ast.AST, code: CodeType) -> list[Any]:
    return [node for node in ast.walk(tree) if isinstance(node, _FUNCTIONS) and _name_of(node) == code.co_name]


def _if_it_has(code: CodeType, tree: ast.AST, number: int) -> Any:
    """That candidate, if the code outlives the others. Lines cannot tell, as in a program's tree all may be line 1."""
    candidates = _candidates(tree, code)
    node = candidates[number]
    for other in candidates:
        if node not in ast.walk(other) and other not in ast.walk(node):
            nothing = ast.copy_location(ast.Constant(...), other)
            other.body = nothing if isinstance(other, ast.Lambda) else [ast.copy_location(ast.Return(nothing), other)]
    return node if fingerprint(code) in functions_in(tree) else None


def _name_of(node: ast.AST) -> str:
    return getattr(node, "name", "<lambda>")


def _copied(node: Any) -> Any:
    """Unlike deepcopy, it leaves out whatever else the program has hung on its nodes."""
    if isinstance(node, list):
        return [*map(_copied, node)]
    if not isinstance(node, ast.AST):
        return node
    parts = {name: _copied(getattr(node, name)) for name in (*node._fields, *node._attributes) if hasattr(node, name)}
    return type(node)(**parts)


class _Printable(ast.NodeTransformer):
    def visit_Constant(self, node: ast.Constant) -> ast.AST:
        """`ast.unparse` gives the square of the constant -2 as `-2 ** 2`."""
        if isinstance(node.value, int | float) and repr(node.value).startswith("-"):
            return ast.UnaryOp(ast.USub(), ast.Constant(-node.value))
        return node


def fingerprint(code: CodeType) -> tuple[Any, ...]:
    """Leaves out the flags, which `exec` inherits from its caller."""
    constants = (fingerprint(each) if isinstance(each, CodeType) else repr(each) for each in code.co_consts)
    names = code.co_names, code.co_varnames, code.co_freevars
    return code.co_name, code.co_firstlineno, code.co_code, *names, *constants


def functions_in(source: Any) -> set[tuple[Any, ...]]:
    """The fingerprints of those that a text or a tree compiles to."""
    mode = {ast.Expression: "eval", ast.Interactive: "single"}.get(type(source), "exec")
    try:
        with warnings.catch_warnings(action="ignore"):
            found = [compile(source, "<unknown>", mode, dont_inherit=True)]
    except (SyntaxError, ValueError, TypeError):
        return set()
    for code in found:
        found += [each for each in code.co_consts if isinstance(each, CodeType)]
    return set(map(fingerprint, found[1:]))
