"""Copies of a solution that each lack one barrier, syncwarp, fence, wait, event or bounds guard."""

import ast
import copy

SYNCHRONISERS = {
    *("syncthreads", "syncwarp", "threadfence", "threadfence_block", "threadfence_system", "sync"),
    *("synchronize", "wait", "record"),
}
ORDERINGS = (ast.Lt, ast.LtE, ast.Gt, ast.GtE)
EXITS = (ast.Return, ast.Continue, ast.Break)


def mutants(source):
    """Yields what was deleted, its line, and the source without it."""
    tree = ast.parse(source)
    for node in ast.walk(tree):
        if is_synchroniser(node):
            yield ast.unparse(node), node.lineno, replaced(tree, node, ast.Pass())
        elif isinstance(node, ast.If | ast.IfExp):
            exits = isinstance(node, ast.If) and len(node.body) == 1 and isinstance(node.body[0], EXITS)
            for comparison, neutral in comparisons(node.test, neutral=not exits):
                for deleted, rest in without_one_bound(comparison, neutral):
                    yield deleted, comparison.lineno, replaced(tree, comparison, rest)


def is_synchroniser(node):
    match node:
        case ast.Expr(ast.Call(ast.Attribute(attr=name))):
            return name in SYNCHRONISERS
    return False


def comparisons(test, neutral):
    """The guards in a condition, each with the value that takes it out of play."""
    match test:
        case ast.BoolOp(op, values):
            for value in values:
                yield from comparisons(value, isinstance(op, ast.And))
        case ast.UnaryOp(ast.Not(), operand):
            yield from comparisons(operand, not neutral)
        case ast.Compare(ops=ops) if all(isinstance(op, ORDERINGS) for op in ops) and not reads_a_cell(test):
            yield test, neutral


def reads_a_cell(test):
    subscripted = [node.value for node in ast.walk(test) if isinstance(node, ast.Subscript)]
    return any(getattr(value, "attr", None) != "shape" for value in subscripted)


def without_one_bound(comparison, neutral):
    """`0 <= i < n` is two guards."""
    operands = [comparison.left, *comparison.comparators]
    bounds = [ast.Compare(operands[k], [op], [operands[k + 1]]) for k, op in enumerate(comparison.ops)]
    for bound in bounds:
        rest = [other for other in bounds if other is not bound]
        yield ast.unparse(bound), ast.BoolOp(ast.And(), rest) if rest else ast.Constant(neutral)


def replaced(tree, old, new):
    return ast.unparse(copy.deepcopy(tree, {id(old): new}))
