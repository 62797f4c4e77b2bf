"""Valid Python on which numba-cuda's compiler trips. Each function gives the node at fault and the reason, if any."""

import ast
from collections.abc import Collection, Iterator

Refusal = tuple[ast.AST, str]


def of_inner_function(node: ast.FunctionDef | ast.Lambda, not_yet_set: Collection[str]) -> Iterator[Refusal]:
    if node.args.vararg:
        yield node, "numba.cuda does not support * parameters of a function inside a kernel. Pass a tuple."
    inside = list(ast.walk(node))
    own = {each.arg for each in inside if isinstance(each, ast.arg)}
    own |= {each.id for each in inside if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Store)}
    for each in inside:
        if isinstance(each, ast.Name) and each.id in not_yet_set and each.id not in own:
            yield each, f"numba.cuda needs {each.id} to be set before the function that uses it is defined."


def of_loop(node: ast.For | ast.While, none_before: Collection[str]) -> Iterator[Refusal]:
    for each in ast.walk(node) if none_before else ():
        operands: list[ast.expr] = []
        if isinstance(each, ast.BinOp):
            operands = [each.left, each.right]
        elif isinstance(each, ast.Compare) and isinstance(each.ops[0], ast.Lt | ast.LtE | ast.Gt | ast.GtE):
            operands = [each.left, each.comparators[0]]
        for name in operands:
            if isinstance(name, ast.Name) and name.id in none_before:
                yield (
                    name,
                    f"numba.cuda cannot compute with {name.id}, which is None before the loop. Start it as a number.",
                )


def of_unrolled_strings(node: ast.For) -> Iterator[Refusal]:
    for each in ast.walk(node):
        if isinstance(each, ast.Subscript) and ast.unparse(each.slice) == ast.unparse(node.target):
            yield each, "numba.cuda cannot take a field's name from a loop. Name each field."
