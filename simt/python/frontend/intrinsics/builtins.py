"""The other built-in functions: those about types and items, and print."""

import numpy as np

from simt.errors import CompileError
from simt.ir import instructions as ir
from simt.python.frontend import operators, subscripts
from simt.python.frontend.attributes import attribute
from simt.python.frontend.freezing import dtype_named
from simt.python.frontend.intrinsics.memory import element_type
from simt.python.frontend.intrinsics.table import intrinsic
from simt.python.frontend.scope import Scope
from simt.python.frontend.symbols import COORDINATES, Symbol
from simt.python.frontend.values import (
    BOOL,
    Scalar,
    Static,
    Value,
    describe,
    make_tuple,
    same_type,
    tuple_items,
    unliteral,
)

_MOST_PRINTED = 32
_PYTHON_TYPES = {bool: np.bool_, int: np.int64, float: np.float64, complex: np.complex128}


@intrinsic("builtins.bool")
def _bool(s: Scope, value: Value, /) -> Value:
    return unliteral(operators.truth(s.b, value))


@intrinsic("builtins.float")
def _float(s: Scope, value: Value, /) -> Value:
    if not (isinstance(value, Static) and isinstance(value.value, str)):
        return s.b.apply("builtins.float", value, spelling="float")
    try:
        return s.b.constant(float(value.value), np.dtype(np.float64))
    except ValueError:
        s.b.fail(f"float cannot read a number in {value.value!r}.")


@intrinsic("operator.getitem")
def _get_item(s: Scope, container: Value, index: Value, /) -> Value:
    return subscripts.get_item(s, container, s.first_argument, index)


@intrinsic("operator.setitem")
def _set_item(s: Scope, container: Value, index: Value, value: Value, /) -> None:
    subscripts.set_item(s, container, s.first_argument, index, value)


@intrinsic("operator.contains")
def _contains(s: Scope, container: Value, value: Value, /) -> Value:
    return subscripts.contains(s, container, value)


@intrinsic("builtins.ord")
def _ord(s: Scope, character: Value, /) -> Value:
    if not (isinstance(character, Static) and isinstance(character.value, str) and len(character.value) == 1):
        s.b.fail("ord needs a string of one character.")
    return s.b.constant(ord(character.value))


@intrinsic("builtins.hasattr")
def _hasattr(s: Scope, value: Value, name: Value, /) -> Value:
    if not (isinstance(name, Static) and isinstance(name.value, str)):
        s.b.fail("The name must be a constant string.")
    mark = s.b.mark()
    try:
        found = bool(attribute(s.b, value, "", name.value))
    except CompileError:
        found = False
    s.b.roll_back(mark)
    return s.b.constant(found, BOOL, decisive=s.hidden)


@intrinsic("builtins.type")
def _type(s: Scope, value: Value, /) -> Value:
    return Static(s.b.scalar(value, "The argument of type").type.type)


@intrinsic("builtins.isinstance")
def _isinstance(s: Scope, value: Value, classes: Value, /) -> Value:
    def matches(wanted: Value) -> bool:
        kind = wanted.value if isinstance(wanted, Static) else None
        if kind is tuple:
            return tuple_items(value) is not None
        dtype = dtype_named(_PYTHON_TYPES.get(kind, kind) if isinstance(kind, type) else kind)
        if dtype is None:
            s.b.fail(f"In a kernel, isinstance knows tuple and the types of numbers, but not {describe(wanted.type)}.")
        return same_type(value.type, dtype)

    return s.b.constant(any(map(matches, tuple_items(classes) or [classes])), BOOL, decisive=True)


@intrinsic("numpy.finfo", np.finfo)
@intrinsic("numpy.iinfo", np.iinfo)
def _limits(info: type, s: Scope, dtype: Value, /) -> Value:
    element = dtype.type if isinstance(dtype, Scalar) else element_type(s, dtype)
    if element.kind not in ("f" if info is np.finfo else "iu"):
        s.b.fail(f"np.{info.__name__} cannot describe {element}.")
    return Static(info(element))


@intrinsic("numpy.dtype")
def _dtype(s: Scope, dtype: Value, /) -> Value:
    return Static(element_type(s, dtype))


@intrinsic("builtins.print")
def _print(s: Scope, *values: Value) -> None:
    printed: list[Scalar] = []

    def template(value: Value) -> str:
        if isinstance(value, Static) and isinstance(value.value, Symbol) and value.value.name in COORDINATES:
            value = make_tuple(*(attribute(s.b, value, "", axis) for axis in "xyz"))
        if isinstance(value, Static) and isinstance(value.value, str):
            return value.value.replace("%", "%%")
        if (items := tuple_items(value)) is not None:
            return f"({', '.join(map(template, items))}{',' * (len(items) == 1)})"
        if not isinstance(value, Scalar) or value.type.kind == "c":
            s.b.fail(f"A kernel can print numbers, strings and tuples, but not {describe(value.type)}.")
        printed.append(value)
        return "%f" if value.type.kind == "f" else "%s"

    if len(values) > _MOST_PRINTED:
        s.b.fail(f"A GPU cannot print more than {_MOST_PRINTED} items at once.")
    line = " ".join(map(template, values))
    s.b.emit(ir.Print, (), *printed, template=f"{line}\n")
