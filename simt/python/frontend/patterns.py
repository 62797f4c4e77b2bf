"""Rewrites a `match` statement as assignments and a chain of ifs."""

import ast

from simt.python.frontend.scope import Scope


def as_ifs(s: Scope, node: ast.Match) -> list[ast.stmt]:
    subject = f"the subject at line {node.lineno}"
    chain: list[ast.stmt] = []
    for case in reversed(node.cases):
        tests = [_test(s, case.pattern, ast.Name(subject, ast.Load())), *filter(None, [case.guard])]
        chain = [_placed(ast.If(ast.BoolOp(ast.And(), tests), case.body, chain), case.pattern)]
    return [_placed(ast.Assign([ast.Name(subject, ast.Store())], node.subject), node.subject), *chain]


def _test(s: Scope, pattern: ast.pattern, subject: ast.Name) -> ast.expr:
    match pattern:
        case ast.MatchValue(value):
            return ast.Compare(subject, [ast.Eq()], [value])
        case ast.MatchSingleton(value):
            return ast.Compare(subject, [ast.Is()], [ast.Constant(value)])
        case ast.MatchOr(alternatives):
            return ast.BoolOp(ast.Or(), [_test(s, each, subject) for each in alternatives])
        case ast.MatchAs(inner, name):
            tests = [_test(s, inner, subject) if inner else ast.Constant(True)]
            if name:  # A tuple with an item is true, whatever the item.
                tests.append(ast.Tuple([ast.NamedExpr(ast.Name(name, ast.Store()), subject)], ast.Load()))
            return ast.BoolOp(ast.And(), tests)
    s.fail(pattern, "A kernel can match values, alternatives of them and names, but not sequences or classes.")


def _placed(statement: ast.stmt, place: ast.AST) -> ast.stmt:
    return ast.fix_missing_locations(ast.copy_location(statement, place))
