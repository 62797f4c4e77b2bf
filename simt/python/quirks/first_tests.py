"""Python 3.11 to 3.13 compile a `while`'s test twice, ahead of the loop and at its end, and numba types each copy.

That shows only if the loop changes the type of a variable in the test, so only such loops are rewritten.
"""

import ast
import dis
from collections.abc import Mapping
from functools import cache

import numpy as np


def matters(node: ast.While, before: Mapping[str, object], inside: Mapping[str, object]) -> bool:
    """Whether the first test, with the types from `before` the loop, could go otherwise than with those `inside`."""

    def changes(name: str) -> bool:
        first, later = before.get(name), inside.get(name)
        if not (isinstance(first, np.dtype) and isinstance(later, np.dtype)) or first == later:
            return False
        return not first.kind == later.kind == "i"  # Signed arithmetic is done in 64 bits either way.

    names = (each.id for each in ast.walk(node.test) if isinstance(each, ast.Name))
    return any(map(changes, names)) and not any(map(_continues, node.body)) and python_repeats_tests()


def spelled_out(node: ast.While) -> list[ast.stmt]:
    """`go = test`, then `while go: body; go = test`."""
    name = f"the test at {node.lineno}:{node.col_offset}"
    test = ast.Assign([ast.Name(name, ast.Store())], ast.IfExp(node.test, ast.Constant(True), ast.Constant(False)))
    loop = ast.While(ast.Name(name, ast.Load()), [*node.body, test], node.orelse)
    return [ast.fix_missing_locations(ast.copy_location(each, node)) for each in (test, loop)]


def _continues(node: ast.AST) -> bool:
    """A `continue` goes back to the first copy, which then has the loop's types after all."""
    if isinstance(node, ast.For | ast.While):
        return any(map(_continues, node.orelse))
    return isinstance(node, ast.Continue) or any(map(_continues, ast.iter_child_nodes(node)))


@cache
def python_repeats_tests() -> bool:
    loop = compile("while test: body()", "<probe>", "exec")
    return sum(each.argval == "test" for each in dis.get_instructions(loop)) > 1
