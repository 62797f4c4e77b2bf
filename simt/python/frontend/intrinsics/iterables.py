"""The built-ins that make something to loop over or index with. `sequences` does the looping."""

from simt.python import numerics
from simt.python.frontend import sequences
from simt.python.frontend.intrinsics.memory import array_argument
from simt.python.frontend.intrinsics.table import intrinsic
from simt.python.frontend.scope import Scope
from simt.python.frontend.values import (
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
    tuple_items,
)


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


@intrinsic("cuda.literal_unroll")
def _literal_unroll(s: Scope, container: Value, /) -> Value:
    return Composite(Form.UNROLLED, (container,))


@intrinsic("builtins.slice")
def _slice(s: Scope, first: Value, second: Value | None = None, step: Value = NONE, /) -> Value:
    return Composite(Form.SLICE, (NONE, first, NONE) if second is None else (first, second, step))


@intrinsic("builtins.tuple")
def _tuple(s: Scope, items: Value = make_tuple(), /) -> Value:  # noqa: B008
    found = tuple_items(items)
    return make_tuple(*found) if found is not None else s.b.fail("tuple() can take only a tuple in a kernel.")
