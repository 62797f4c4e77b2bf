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


def of_named_expression(node: ast.NamedExpr, function: ast.AST, variables: Collection[str]) -> Iterator[Refusal]:
    """numba renames a fresh value after the variable, and forgets to in all its other uses but plain assignments."""
    parent = next((each for each in ast.walk(function) if node in ast.iter_child_nodes(each)), None)
    if parent is None or isinstance(parent, ast.Assign | ast.AnnAssign | ast.Expr | ast.NamedExpr):
        return
    value, name = node.value, node.target.id
    while isinstance(value, ast.NamedExpr):
        value = value.value
    match value:
        case ast.Name(id) if id in variables:
            return
        case ast.IfExp() | ast.BoolOp() | ast.Compare(ops=[_, _, *_]):  # It arrives where paths join.
            return
        case ast.BinOp(left, _, right) | ast.Compare(left, _, [right]):
            if name in (ast.unparse(left), ast.unparse(right)) and not _always_runs(node, function):
                return
    yield node, f"numba.cuda cannot use the value of this `:=`. Assign {name} on a line of its own."


def _always_runs(node: ast.AST, function: ast.AST) -> bool:
    for statement in function.body if isinstance(function, ast.FunctionDef) else ():
        if node in ast.walk(getattr(statement, "test", getattr(statement, "iter", statement))):
            return True
        if any(isinstance(each, ast.Return | ast.Raise) for each in ast.walk(statement)):
            break
    return False
