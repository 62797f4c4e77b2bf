"""Python's built-in functions, a few of NumPy's, and CUDA's vector types."""

import numpy as np

from simt import numerics
from simt.errors import CompileError
from simt.frontend import operators, sequences, subscripts
from simt.frontend.attributes import COORDINATES, attribute
from simt.frontend.freezing import dtype_named
from simt.frontend.intrinsics.memory import array_argument, element_type
from simt.frontend.intrinsics.table import intrinsic
from simt.frontend.scope import Scope
from simt.frontend.symbols import VECTOR_TYPES, Symbol
from simt.frontend.values import (
    BOOL,
    INT32,
    INT64,
    NONE,
    UINT64,
    Array,
    Composite,
    Form,
    Scalar,
    Static,
    Value,
    describe,
    is_form,
    is_iterator,
    make_tuple,
    same_type,
    tuple_items,
    unliteral,
)
from simt.ir import instructions as ir

_MOST_PRINTED = 32
_PYTHON_TYPES = {bool: np.bool_, int: np.int64, float: np.float64, complex: np.complex128}


@intrinsic("builtins.range")
def _range(s: Scope, first: Value, second: Value | None = None, step: Value | None = None, /) -> Value:
    b = s.b
    given = [b.scalar(each, "An argument of range") for each in (first, second, step) if each is not None]
    chosen = numerics.best_overload(
        tuple(each.type for each in given), [(of,) * len(given) for of in (INT32, INT64, UINT64)]
    )
    if chosen is None:
        b.fail(f"range cannot take {' and '.join(str(each.type) for each in given)}.")
    bounds = [b.cast(each, chosen[0]) for each in given]
    if len(bounds) == 3:
        b.stop_if(b.op("eq", bounds[2], b.constant(0, chosen[0])), ValueError, "range() arg 3 must not be zero")
    bounds = [b.constant(0, chosen[0]), *bounds] if len(bounds) == 1 else bounds
    return Composite(Form.RANGE, (*bounds, b.constant(1, chosen[0]))[:3])


@intrinsic("builtins.len")
def _len(s: Scope, value: Value, /) -> Value:
    b = s.b
    if isinstance(value, Static) and isinstance(value.value, str):
        return b.constant(len(value.value))
    if is_iterator(value) or isinstance(value, Scalar | Static) or (isinstance(value, Array) and not value.shape):
        b.fail(f"len cannot take {describe(value.type)}.")
    if (items := tuple_items(value)) is not None and s.is_parameter(s.first_argument):
        return b.constant(len(items), literal=True, decisive=True)  # numba works out only this case early.
    length = sequences.sequence(b, value, "the array").length
    if is_form(value, Form.RANGE):
        return b.cast(b.apply("builtins.max", length, b.constant(0)), b.scalar(value.items[0], "A bound").type)
    return length


@intrinsic("builtins.enumerate")
def _enumerate(s: Scope, iterable: Value, start: Value | None = None, /) -> Value:
    first = s.b.constant(0) if start is None else s.b.cast(s.b.integer(start, "The start"), INT64)
    return Composite(Form.ENUMERATE, (iterable, first))


@intrinsic("builtins.zip")
def _zip(s: Scope, first: Value, /, *others: Value) -> Value:
    return Composite(Form.ZIP, (first, *others))


@intrinsic("numpy.ndindex")
def _ndindex(s: Scope, first: Value, /, *others: Value) -> Value:
    lengths = (first, *others) if others else tuple_items(first) or (first,)
    return Composite(Form.NDINDEX, tuple(s.b.cast(s.b.integer(each, "A length"), INT64) for each in lengths))


@intrinsic("numpy.ndenumerate")
def _ndenumerate(s: Scope, array: Value, /) -> Value:
    shape = array_argument(s, array, "The argument of np.ndenumerate").shape
    return Composite(Form.ZIP, (Composite(Form.NDINDEX, shape), Composite(Form.FLAT, (array,))))


@intrinsic("numba.literal_unroll")
def _literal_unroll(s: Scope, container: Value, /) -> Value:
    return Composite(Form.UNROLLED, (container,))


@intrinsic("builtins.slice")
def _slice(s: Scope, first: Value, second: Value | None = None, step: Value = NONE, /) -> Value:
    return Composite(Form.SLICE, (NONE, first, NONE) if second is None else (first, second, step))


@intrinsic("builtins.tuple")
def _tuple(s: Scope, items: Value = make_tuple(), /) -> Value:  # noqa: B008
    found = tuple_items(items)
    return make_tuple(*found) if found is not None else s.b.fail("tuple() can take only a tuple in a kernel.")


@intrinsic("builtins.bool")
def _bool(s: Scope, value: Value, /) -> Value:
    return unliteral(operators.truth(s.b, value))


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


def _vector(element: str, count: int, s: Scope, *parts: Value) -> Value:
    """It is built from any mix of numbers and shorter vectors."""
    alike = [f"{element}x{length}" for length in range(1, 5)]
    items = [
        item
        for part in parts
        for item in (part.items if isinstance(part, Composite) and part.kind in alike else [part])
    ]
    if len(items) != count:
        s.b.fail(f"{element}x{count} needs {count} number{'s' * (count > 1)}, not {len(items)}.")
    return Composite(f"{element}x{count}", tuple(s.b.convert(item, np.dtype(element), "A component") for item in items))


for _name, (_element, _count) in VECTOR_TYPES.items():
    intrinsic(f"cuda.{_name}", _element, _count)(_vector)
