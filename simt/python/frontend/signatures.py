"""The signatures given to cuda.jit, in simt's types, and the choice among them."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from simt.errors import CompileError
from simt.python import numerics
from simt.python.frontend import times
from simt.python.frontend.emitter import Emitter
from simt.python.frontend.freezing import dtype_named
from simt.python.frontend.joins import coerce
from simt.python.frontend.values import (
    INT64,
    NONE,
    ArrayType,
    CompositeType,
    Static,
    Type,
    Value,
    is_tuple,
    same_type,
    unit_of,
    unliteral,
)


class Declared(NamedTuple):
    parameters: tuple[Type, ...]
    result: Type | None  # None if the signature leaves it to be inferred.


NO_MATCH = Declared((), NONE)


def parse(signature: Any) -> Declared:
    """As in numba, it is `result(parameters)` or a tuple of parameters, or the text of either."""
    from simt.python.frontend.type_names import types  # Slow to import, and few kernels need it.

    try:
        read = eval(signature, {}, vars(types)) if isinstance(signature, str) else signature
        if not hasattr(read, "return_type") and not isinstance(read, tuple):
            raise TypeError("it needs the form void(float32[:], int32), or a tuple of types")
        parameters, result = (read.args, read.return_type) if hasattr(read, "return_type") else (read, None)
        for each in parameters if result is None else (*parameters, result):
            if not isinstance(each, types.Type):
                raise TypeError(f"{each!r} is not one of numba's types")
    except Exception as error:
        raise CompileError(f"{signature!r} is not a signature: {error}") from None
    return Declared(tuple(map(_from_numba, parameters)), None if result is None else _from_numba(result))


def _from_numba(of: Any) -> Type:
    from simt.python.frontend.type_names import types

    if isinstance(of, types.Array) and (dtype := dtype_named(of.dtype)) is not None:
        return ArrayType(dtype, of.ndim, of.layout, unit_of(dtype), readonly=not of.mutable)
    if (dtype := dtype_named(of)) is not None:
        if dtype.fields is not None:
            return ArrayType(dtype, 0, "C", unit_of(dtype), is_record=True)
        return CompositeType(times.Time(dtype), (INT64,)) if times.is_time(dtype) else dtype
    if isinstance(of, types.BaseTuple):
        return CompositeType(getattr(of, "instance_class", tuple), tuple(map(_from_numba, of)))
    if isinstance(of, types.EnumMember):
        return CompositeType(of.instance_class, (_from_numba(of.dtype),))
    if isinstance(of, types.NoneType):
        return NONE
    raise CompileError(f"simt does not support {of} in a signature.")


def numba_type(of: Type) -> Any:
    """The inverse of reading a signature, as far as numba has a name for the type."""
    from simt.python.frontend.type_names import from_dtype, types

    if isinstance(of, np.dtype):
        return types.float16 if of == np.float16 else from_dtype(of)
    if isinstance(of, ArrayType):
        element = numba_type(of.dtype)
        return element if of.is_record else types.Array(element, of.ndim, of.layout, readonly=of.readonly)
    if isinstance(of, CompositeType) and is_tuple(of.kind):
        return types.BaseTuple.from_types([numba_type(item) for item in of.items], of.kind)
    from numba import typeof

    return typeof(of.value) if isinstance(of, Static) and isinstance(of.value, str | None) else types.pyobject


def converted(b: Emitter, values: Iterable[Value], declared: Declared) -> list[Value]:
    """The arguments of a call that fits the signature, with their numbers in its types."""
    pairs = zip(values, declared.parameters, strict=True)
    return [coerce(b, unliteral(value), _keeping_arrays(value.type, wanted), "An argument") for value, wanted in pairs]


def _keeping_arrays(given: Type, wanted: Type) -> Type:
    """An array's own type also says in what unit its strides count."""
    if isinstance(given, CompositeType) and isinstance(wanted, CompositeType):
        return CompositeType(wanted.kind, tuple(map(_keeping_arrays, given.items, wanted.items)))
    return given if isinstance(given, ArrayType) else wanted


def choose(declared: Sequence[Declared], given: Sequence[Type]) -> Declared | None:
    """None if there are no signatures, and NO_MATCH if none takes these arguments."""
    if not declared:
        return None
    fitting = [
        each for each in declared if len(each.parameters) == len(given) and all(map(_fits, given, each.parameters))
    ]

    def numbers(types: Sequence[Type]) -> tuple[np.dtype, ...]:
        return tuple(each for each in types if isinstance(each, np.dtype))

    best = numerics.best_overload(numbers(given), [numbers(each.parameters) for each in fitting]) if fitting else None
    return next((each for each in fitting if numbers(each.parameters) == best), fitting[0] if fitting else NO_MATCH)


def _fits(given: Type, wanted: Type) -> bool:
    if isinstance(given, np.dtype) and isinstance(wanted, np.dtype):
        return numerics.converts(given, wanted)
    if isinstance(given, ArrayType) and isinstance(wanted, ArrayType):
        return given[:2] == wanted[:2] and wanted.layout in ("A", given.layout) and given.is_record == wanted.is_record
    if isinstance(given, CompositeType) and isinstance(wanted, CompositeType):
        return len(given.items) == len(wanted.items) and all(map(_fits, given.items, wanted.items))
    return same_type(given, wanted)
