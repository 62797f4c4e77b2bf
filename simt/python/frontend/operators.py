"""Python's operators on values that are not plain numbers: tuples, enum members, times, None and strings."""

import enum
import operator
from functools import reduce

import numpy as np

from simt.python.frontend import times
from simt.python.frontend.emitter import Emitter
from simt.python.frontend.freezing import dtype_named
from simt.python.frontend.values import (
    BOOL,
    INT64,
    NONE,
    Array,
    Composite,
    Form,
    Scalar,
    Static,
    Value,
    describe,
    is_form,
    make_tuple,
    scalars,
    tuple_items,
    unliteral,
)

SPELLINGS = {
    **{"add": "+", "sub": "-", "mul": "*", "truediv": "/", "floordiv": "//", "mod": "%", "pow": "**", "matmul": "@"},
    **{"lshift": "<<", "rshift": ">>", "and_": "&", "or_": "|", "xor": "^", "neg": "-", "pos": "+", "invert": "~"},
    **{"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">=", "is_": "is", "is_not": "is not"},
    "not_": "not",
}
_EQUALITIES = {"eq": True, "is_": True, "ne": False, "is_not": False}


def operate(b: Emitter, name: str, *operands: Value) -> Value:
    if not all(isinstance(operand, Scalar) for operand in operands):
        if name == "not_" and len(operands) == 1:
            return b.op("not_", truth(b, operands[0]))
        if any(isinstance(getattr(operand, "kind", None), times.Time) for operand in operands):
            return _on_times(b, name, operands)
        if len(operands) == 2 and (result := _on_objects(b, name, *operands)) is not None:
            return result
        if any(isinstance(operand, Array) for operand in operands):
            b.fail(
                f"{SPELLINGS[name]} cannot take a whole array: a thread works on one element at a time, so index it."
            )
    return b.apply(f"operator.{name}", *operands, spelling=SPELLINGS[name])


def operate_in_place(b: Emitter, name: str, old: Value, operand: Value) -> Value:
    if name == "truediv" and all(isinstance(each, Scalar) and each.type.kind in "iu" for each in (old, operand)):
        b.fail("numba.cuda cannot compile /= on integers. Use //=, or write x = x / y for a float.")
    return operate(b, name, old, operand)


def truth(b: Emitter, value: Value) -> Scalar:
    if isinstance(value, Static) and (value.value is None or isinstance(value.value, str)):
        return b.constant(bool(value.value), BOOL, decisive=True)
    return b.truth(value)


def _on_times(b: Emitter, name: str, operands: tuple[Value, ...]) -> Value:
    parts = [part for part in map(times.unwrap, operands) if part]
    found = times.operation(name, [dtype for _, dtype in parts]) if len(parts) == len(operands) else None
    if found is None:
        b.fail(f"{SPELLINGS[name]} cannot take {' and '.join(describe(each.type) for each in operands)}.")
    return times.wrap(b.compute(found[0], *(count for count, _ in parts)), found[1])


def count_of_time(value: Value) -> Value:
    """Anything but a time is returned as it is."""
    return (times.unwrap(value) or [value])[0]


def count_in(b: Emitter, value: Value, dtype: np.dtype, role: str) -> Scalar:
    """The count of a time, which must have this very type."""
    part = times.unwrap(value)
    return part[0] if part and part[1] == dtype else b.fail(f"{role} must be {dtype}, not {describe(value.type)}.")


def _on_objects(b: Emitter, name: str, left: Value, right: Value) -> Value | None:
    mine, theirs = tuple_items(left), tuple_items(right)
    if mine is not None and theirs is not None:
        if name == "add":
            return unliteral(make_tuple(*mine, *theirs))
        return _compare_tuples(b, name, mine, theirs) if name in ("eq", "ne", "lt", "le", "gt", "ge") else None
    if name not in _EQUALITIES:
        return None
    if NONE in (left, right):
        other = right if left == NONE else left
        if is_form(other, Form.OPTIONAL):
            return operate(b, "not_", other.items[0]) if _EQUALITIES[name] else other.items[0]
        # numba drops a branch when it knows the value, and so not for an array or a number that it is given.
        known = isinstance(other, Static) or (isinstance(other, Scalar) and other.literal)
        return b.constant((other == NONE) == _EQUALITIES[name], BOOL, decisive=known)
    if isinstance(left, Array) and isinstance(right, Array) and name.startswith("is"):
        alike = left.type[:2] == right.type[:2]
        parts = [
            tuple(scalars(each)) if alike else (b.constant(side, INT64),) for side, each in enumerate((left, right))
        ]
        return _compare_tuples(b, "eq" if _EQUALITIES[name] else "ne", *parts)
    if isinstance(left, Static) and isinstance(right, Static):
        return b.constant(_same_object(b, name, left, right) == _EQUALITIES[name], BOOL, decisive=True)
    if isinstance(left, Composite) and isinstance(right, Composite) and isinstance(left.kind, enum.EnumType):
        if left.kind is right.kind:
            return operate(b, "eq" if _EQUALITIES[name] else "ne", left.items[0], right.items[0])
        if name.startswith("is"):
            return b.constant(not _EQUALITIES[name], BOOL)
    return None


def _same_object(b: Emitter, name: str, left: Static, right: Static) -> bool:
    """To `is`, np.float32 and numba.float32 are one class. `==` compares such a class only with its own sort."""
    mine, theirs = (None if isinstance(each.value, np.dtype) else dtype_named(each.value) for each in (left, right))
    if mine is None and theirs is None:
        by_name = name in ("eq", "ne") and any(isinstance(each.value, np.dtype) for each in (left, right))
        return bool(left.value == right.value) if by_name else left == right  # NumPy lets a dtype equal its name.
    both = mine is not None and theirs is not None
    if name in ("eq", "ne") and not (both and isinstance(left.value, type) == isinstance(right.value, type)):
        b.fail(f"numba.cuda cannot compare these with {SPELLINGS[name]}. Write, say, a.dtype == np.dtype(np.float32).")
    return both and mine == theirs


def _compare_tuples(b: Emitter, name: str, left: tuple[Value, ...], right: tuple[Value, ...]) -> Scalar:
    """The first items that differ decide; if none do, the lengths."""
    result = b.constant(getattr(operator, name)(len(left), len(right)), BOOL)
    for pair in reversed(list(zip(left, right, strict=False))):
        result = b.select(b.truth(operate(b, "ne", *pair)), b.truth(operate(b, name, *pair)), result)
    return result


def is_among(b: Emitter, value: Value, items: tuple[Value, ...]) -> Scalar:
    matches = (b.truth(operate(b, "eq", value, item)) for item in items)
    return reduce(lambda found, match: b.op("or_", found, match), matches, b.constant(False, BOOL))
