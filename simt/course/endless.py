"""Tells a loop that cannot end from one that is only slow, where its text is enough."""

import ast

_PLAIN = (ast.Name, ast.Constant, ast.Compare, ast.BoolOp, ast.UnaryOp, ast.BinOp)
_HARMLESS_CALLS = ("print", "sleep", "time.sleep")


def is_endless(cell: str, statement: int) -> bool:
    """Whether a statement that has begun to loop has no way out but an error. Statements count from 1."""
    try:
        loop = [None, *ast.parse(cell).body][statement]
    except (SyntaxError, ValueError, IndexError, RecursionError):  # The cell may use IPython's own syntax.
        return False
    if not isinstance(loop, ast.While) or loop.orelse:
        return False
    inside = [node for part in loop.body for node in ast.walk(part)]
    if any(isinstance(node, ast.Break | ast.Raise) for node in inside):
        return False
    if isinstance(loop.test, ast.Constant):
        return bool(loop.test.value)
    tested = [node for node in ast.walk(loop.test) if isinstance(node, ast.expr)]
    names = {node.id for node in tested if isinstance(node, ast.Name)}
    return all(isinstance(node, _PLAIN) for node in tested) and not any(_may_change(node, names) for node in inside)


def _may_change(node: ast.AST, names: set[str]) -> bool:
    if isinstance(node, ast.Call):
        return ast.unparse(node.func) not in _HARMLESS_CALLS
    if isinstance(node, ast.Name):
        return node.id in names and not isinstance(node.ctx, ast.Load)
    return isinstance(node, ast.Attribute | ast.Subscript) and not isinstance(node.ctx, ast.Load)
