"""A device function that calls itself. It cannot be inlined, so it is lowered once and given a stack in each lane.

        parameters = arguments; depth = 0
    entry:
        ...                                     the body, in which each call of itself is
        stack[depth] = site, live registers
        parameters = arguments; depth += 1; jump to entry
    resume:
        live registers = stack[depth]
        ...
        result = what the body returns
        if depth > 0: depth -= 1; jump to the resume of stack[depth].site

The stack is local memory, as on a GPU, so the machine needs to know nothing about calls.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from simt.errors import LaunchError
from simt.ir import instructions as ir
from simt.ir.dataflow import live_after_calls
from simt.ir.program import BasicBlock, Space
from simt.limits import MAX_RECURSION
from simt.python.frontend import arrays, records
from simt.python.frontend.emitter import Emitter
from simt.python.frontend.joins import Variables, assign, fresh
from simt.python.frontend.scope import RESULT, DeadEnd, Scope
from simt.python.frontend.values import (
    INT32,
    INT64,
    Array,
    Conflict,
    Scalar,
    Type,
    Value,
    assemble,
    describe,
    literals,
    same_type,
    scalars,
    unify,
)
from simt.source import Span

_MOST_PASSES = 8
_STACK = "the call stack"

Lower = Callable[[Scope, Variables], Value]  # Inlines the body in a scope, given its arguments.


class _Site(NamedTuple):
    """A call. Saving goes at the end of `before`, and restoring in `resume`, once it is known what is live."""

    span: Span
    before: BasicBlock
    resume: BasicBlock


@dataclass
class Subroutine:
    parameters: Variables
    depth: Scalar
    result: Value | None  # None until a path that does not recurse has shown its type.
    entry: BasicBlock = field(default_factory=BasicBlock)
    sites: list[_Site] = field(default_factory=list)


class _CallsItself(Exception):
    """Unwinds to the first call, which took the function for one that can be inlined."""


def call(s: Scope, name: str, arguments: Variables, new_scope: Callable[[], Scope], lower: Lower) -> Value:
    """Any call of a device function. It is inlined, unless the function turns out to call itself."""
    b, inner = s.b, new_scope()
    definition = inner.definition
    running = [scope for scope in s.stack[1:] if scope.definition is definition and not scope.outer]
    if running and s.definition is not definition:
        b.fail(f"{name} is reached again through another function; numba.cuda lets a function call only itself.")
    if running:
        if running[-1].subroutine is None:
            raise _CallsItself
        return _call_again(b, running[-1].subroutine, name, arguments)
    mark, span = b.mark(), b.span
    try:
        return lower(inner, arguments)
    except _CallsItself:
        returns: Type | None = None
    for _ in range(_MOST_PASSES):
        b.roll_back(mark)
        b.span = span
        inner, first = new_scope(), len(b.code)
        inner.subroutine = routine = _enter(b, arguments, returns)
        try:
            value = lower(inner, routine.parameters)
        except DeadEnd:
            b.fail(f"{name} never returns without calling itself, so it has no result.")
        if routine.result is not None and same_type(unify(routine.result.type, value.type), returns):
            assign(b, {RESULT: routine.result}, {RESULT: value})
            _leave(b, routine, b.code[first:])
            return routine.result
        if isinstance(returns := value.type if returns is None else unify(returns, value.type), Conflict):
            break
    b.fail(f"{name} returns a new type at each level of its recursion.")


def _enter(b: Emitter, arguments: Variables, returns: Type | None) -> Subroutine:
    parameters = {
        name: assemble(value.type, (part if literals(part) else b.register(part.type) for part in scalars(value)))
        for name, value in arguments.items()
    }
    routine = Subroutine(parameters, b.register(INT64), None if returns is None else fresh(b, returns))
    _jump_in(b, routine, arguments, b.constant(0))
    b.open(routine.entry)
    return routine


def _jump_in(b: Emitter, routine: Subroutine, arguments: Variables, depth: Scalar) -> None:
    assign(b, routine.parameters | {_STACK: routine.depth}, arguments | {_STACK: depth})
    b.jump(routine.entry, counted=True)  # The depth has a limit, so the watchdog need not look at this loop.


def _specialised(value: Value) -> str:
    """What numba compiles a function for: an argument's type, or its value if that is a literal."""
    constants = ", ".join(str(part.constant) for part in literals(value))
    return describe(value.type) + f" (the constant {constants})" * bool(constants)


def _call_again(b: Emitter, routine: Subroutine, name: str, arguments: Variables) -> Value:
    for parameter, value in arguments.items():
        if (first := _specialised(routine.parameters[parameter])) != (again := _specialised(value)):
            b.fail(
                f"{name} is called with {first} for {parameter}, and calls itself with {again}. numba.cuda needs "
                "the same in both: cast the arguments, as in int64(n), or give the function a signature."
            )
    if routine.result is None:
        raise DeadEnd
    depth = b.op("add", routine.depth, b.constant(1))
    too_deep, before = b.branch(b.op("ge", depth, b.constant(MAX_RECURSION)))
    b.open(too_deep)
    message = f"{name} is {MAX_RECURSION} calls deep, which is simt's limit. Does the recursion end?"
    b.close(ir.Exit(b.span, error=(LaunchError, (message,))))
    b.open(before)
    b.jump(passing := BasicBlock())
    b.open(passing)
    _jump_in(b, routine, arguments, depth)
    routine.sites.append(_Site(b.span, before, b.open(BasicBlock())))
    b.jump(after := BasicBlock())
    b.open(after)
    result = fresh(b, routine.result.type)
    assign(b, {RESULT: result}, {RESULT: routine.result})
    return result


def _leave(b: Emitter, routine: Subroutine, body: list[BasicBlock]) -> None:
    span, last, sites = b.span, b.current, routine.sites
    sites[:] = [site for site in sites if site.resume in body]  # A loop's earlier passes were taken back.
    if not sites:
        return
    saved = _live_across_calls(routine, body)
    kept = sorted(set().union(*saved))
    frame = np.dtype([("site", INT32), *((str(each), b.types[each]) for each in kept)], align=True)
    stack = arrays.allocate(b, routine.entry, Space.LOCAL, frame, (MAX_RECURSION,), _STACK)

    def slot(key: object) -> tuple[Array, str, dict[int, Scalar]]:
        return records.field(b, stack, _STACK, str(key)), _STACK, {0: routine.depth}

    for number, (site, registers) in enumerate(zip(sites, saved, strict=True)):
        values = [Scalar(each, b.types[each]) for each in registers]
        b.span, b.current = site.span, site.before
        arrays.element(b, ir.Store, *slot("site"), b.constant(number, INT32))
        for value in values:
            arrays.element(b, ir.Store, *slot(value.register), value)
        b.current = site.resume
        b.move(values, [arrays.element(b, ir.Load, *slot(value.register)) for value in values])

    b.span, b.current = span, last
    nested, outermost = b.branch(b.op("gt", routine.depth, b.constant(0)))
    b.open(nested)
    b.move([routine.depth], [b.op("sub", routine.depth, b.constant(1))])
    caller = arrays.element(b, ir.Load, *slot("site"))
    for number, site in enumerate(sites[:-1]):
        here, elsewhere = b.branch(b.op("eq", caller, b.constant(number, INT32)))
        b.open(here)
        b.jump(site.resume, counted=True)
        b.open(elsewhere)
    b.jump(sites[-1].resume, counted=True)
    b.open(outermost)


def _live_across_calls(routine: Subroutine, body: list[BasicBlock]) -> list[list[ir.Register]]:
    """For each site, the registers that the call would overwrite and that are read after it."""
    assert routine.result
    live = live_after_calls(body, [(site.before, site.resume) for site in routine.sites])
    written = {
        result
        for block in body
        for instruction in (*block.body, block.end)
        if instruction
        for result in instruction.results
    }
    written -= {part.register for part in (routine.depth, *scalars(routine.result))}
    return [sorted(live[site.resume] & written) for site in routine.sites]
