"""Where paths meet, a variable gets one type that holds its value on each, and registers that each path fills."""

from dataclasses import replace
from functools import reduce
from operator import or_
from typing import NamedTuple

from simt.ir.instructions import Unset
from simt.ir.program import BasicBlock
from simt.python.frontend.emitter import Emitter
from simt.python.frontend.values import (
    BOOL,
    NONE,
    Array,
    ArrayType,
    Composite,
    CompositeType,
    Conflict,
    Form,
    Scalar,
    Static,
    Type,
    Value,
    assemble,
    describe,
    indecisive,
    is_form,
    same_type,
    scalar_types,
    scalars,
    unify,
)

Variables = dict[str, Value]


class Path(NamedTuple):
    """A block that is not closed yet, and the variables at its end."""

    block: BasicBlock
    variables: Variables


def join(b: Emitter, paths: list[Path]) -> Variables:
    """Continues after all the paths. With none, nothing can follow."""
    if not paths:
        b.current = None
        return {}
    if len(paths) == 1 and paths[0].block is b.code[-1]:
        b.current = paths[0].block
        return paths[0].variables
    variables: Variables = reduce(or_, (path.variables for path in paths))
    changed = [name for path in paths for name, value in variables.items() if path.variables.get(name) is not value]
    differing: Variables = {}
    for name in dict.fromkeys(changed):
        values = [path.variables[name] for path in paths if name in path.variables]
        differing[name] = _merged(b, values, everywhere=len(values) == len(paths))
    after = BasicBlock()
    for path in paths:
        b.current = path.block
        assign(b, differing, path.variables)
        b.jump(after)
    b.open(after)
    return variables | differing


def _merged(b: Emitter, values: list[Value], everywhere: bool) -> Value:
    of = reduce(unify, (value.type for value in values))
    if not everywhere or not all(same_type(value.type, of) for value in values):
        return fresh(b, of, like=values)
    parts = [
        first if all(other.register == first.register for other in others) else _fresh_like(b, first, others)
        for first, *others in zip(*map(scalars, values), strict=True)
    ]
    return indecisive(assemble(of, iter(parts)))


def _fresh_like(b: Emitter, first: Scalar, others: list[Scalar]) -> Scalar:
    return replace(b.register(first.type), began_as_literal=any(each.began_as_literal for each in (first, *others)))


def fresh(b: Emitter, of: Type, like: list[Value] | None = None) -> Value:
    value = assemble(of, map(b.register, scalar_types(of)))
    if isinstance(value, Scalar) and any(isinstance(each, Scalar) and each.began_as_literal for each in like or ()):
        return replace(value, began_as_literal=True)
    return value


def assign(b: Emitter, targets: Variables, variables: Variables) -> None:
    """Copies the variables into the targets' registers, all at once."""
    into: list[Scalar] = []
    sources: list[Scalar] = []
    for name, target in targets.items():
        into += scalars(target)
        sources += scalars(coerce(b, variables.get(name), target.type, name))
    b.move(into, sources)


def coerce(b: Emitter, value: Value | None, to: Type, name: str) -> Value:
    """The value as a type that it unifies to. None stands for a variable that is not set."""
    if isinstance(to, Static | Conflict):
        return to
    if value is None:
        return assemble(to, (b.emit(Unset, (dtype,), variable=name)[0] for dtype in scalar_types(to)))
    if same_type(value.type, to):
        return value
    if isinstance(to, CompositeType):
        if to.kind is Form.OPTIONAL and not is_form(value, Form.OPTIONAL):
            present = value != NONE
            inner = coerce(b, value if present else None, to.items[1], name)
            return Composite(Form.OPTIONAL, (b.constant(present, BOOL), inner))
        if isinstance(value, Composite) and len(value.items) == len(to.items):
            return Composite(to.kind, tuple(coerce(b, *pair, name) for pair in zip(value.items, to.items, strict=True)))
    elif isinstance(to, ArrayType):
        if isinstance(value, Array) and value.type[:2] == to[:2]:
            return in_unit(b, value, to)
    else:
        return b.implicit(value, to, name)
    b.fail(f"{name} must be {describe(to)}, not {describe(value.type)}.")


def choose(b: Emitter, condition: Scalar, if_true: Value, if_false: Value) -> Value:
    """One of two values, without a branch."""
    if isinstance(of := unify(if_true.type, if_false.type), Conflict):
        b.fail(f"This is {of.reason}, so it has no one type.")
    pairs = zip(*(scalars(coerce(b, value, of, "A value")) for value in (if_true, if_false)), strict=True)
    return assemble(of, (yes if yes.register == no.register else b.select(condition, yes, no) for yes, no in pairs))


def in_unit(b: Emitter, array: Array, to: ArrayType) -> Array:
    """The same array, with its offset and strides counted in a unit that divides its own."""
    factor = b.constant(array.type.unit // to.unit)
    offset, *strides = (b.op("mul", each, factor) for each in (array.offset, *array.strides))
    return Array(to, array.buffer, offset, array.shape, tuple(strides))
