"""Loops. A variable's type at the top must also hold its value from the last trip, so the body is lowered again
until the types settle: `total = 0` followed by `total += a[i]` makes `total` a float64 from the start."""

import ast
from collections.abc import Callable, Sequence
from functools import partial

from simt.ir.program import BasicBlock
from simt.python.frontend.joins import Path, Variables, assign, fresh
from simt.python.frontend.parsing import names_set_in
from simt.python.frontend.scope import Scope
from simt.python.frontend.values import INT64, NONE, Conflict, Scalar, Static, Type, Value, same_type, unify
from simt.python.quirks import refusals

_MOST_PASSES = 32


def repeat(
    s: Scope, node: ast.For | ast.While, trip: Callable[[list[Path]], list[Path]], counter: str | None = None
) -> tuple[list[Path], list[Path]]:
    """Returns the paths on which the loop finishes, and those that break out of it.

    `trip` lowers the test and the body. It adds the paths that fail the test to its argument, and returns the rest.
    """
    b, span, before = s.b, s.b.span, s.variables
    names = [*names_set_in(node), *sorted(s.shared), *filter(None, [counter])]
    s.refuse(
        refusals.of_loop(
            node, [name for name in names if isinstance(before.get(name), Static) and before[name] == NONE]
        )
    )
    types: dict[str, Type] = s.loop_types.setdefault(node, {})
    _widen(types, names, before)
    undo = s.checkpoint()
    for _ in range(_MOST_PASSES):
        carried = {name: fresh(b, of, [before[name]] if name in before else None) for name, of in types.items()}
        assign(b, carried, before)
        b.jump(top := BasicBlock())
        b.open(top)
        s.variables = before | carried
        finished: list[Path] = []
        broken: list[Path] = []
        again: list[Path] = []
        s.loops.append((broken, again))
        s.follow(lambda: again.extend(trip(finished)))  # noqa: B023
        s.loops.pop()
        b.span = span
        s.join(again)
        if not _widen(types, names, s.variables):
            break
        undo()
    else:
        b.fail("A variable gets a new type on every trip through this loop.")
    _refuse_unset_reads(s)
    if b.current:
        if counter:
            s.variables[counter] = b.op("add", b.scalar(carried[counter], counter), b.constant(1))
        assign(b, carried, s.variables)
        b.jump(top, counted=counter is not None)
    for path in finished:  # Lanes that finish wait behind the loop for those that go round again.
        b.code.remove(path.block)
        b.code.append(path.block)
    return finished, broken


def count(s: Scope, node: ast.For, length: Scalar, body: Callable[[Scalar], None]) -> tuple[list[Path], list[Path]]:
    """Counts from 0 to a length. All lanes start together, so the counter stays one scalar."""
    b, counter = s.b, f"the counter at {node.lineno}:{node.col_offset}"
    s.variables[counter] = b.constant(0, INT64)

    def trip(finished: list[Path]) -> list[Path]:
        position, variables = b.scalar(s.variables[counter], counter), dict(s.variables)
        inside, outside = b.branch(b.op("lt", position, length))
        b.open(inside)
        paths = s.follow(lambda: body(position))
        finished.append(Path(b.open(outside), variables))
        b.current = None
        return paths

    return repeat(s, node, trip, counter)


def unroll(s: Scope, items: Sequence[Value], body: Callable[[Value], None]) -> tuple[list[Path], list[Path]]:
    """Lowers the body once for each item, so the items can differ in type."""
    broken: list[Path] = []
    for item in items:
        if s.b.current:
            again: list[Path] = []
            s.loops.append((broken, again))
            again += s.follow(partial(body, item))
            s.loops.pop()
            s.join(again)
    _refuse_unset_reads(s)
    return s.leave(), broken


def _refuse_unset_reads(s: Scope) -> None:
    if s.unset_reads and not s.loops:
        raise s.unset_reads[0]


def _widen(types: dict[str, Type], names: list[str], variables: Variables) -> bool:
    """Makes the types hold the variables' values too, and says whether any had to change."""
    changed = False
    for name in names:
        if name in variables:
            old, new = types.get(name), variables[name].type
            types[name] = new if old is None else unify(old, new)
            changed |= not same_type(old, types[name]) and not isinstance(old, Conflict)
    return changed
