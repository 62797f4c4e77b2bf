"""The signatures given to cuda.jit, in simt's types, and the choice among them."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from simt.errors import CompileError
from simt.python import numerics
from simt.python.frontend.emitter import Emitter
from simt.python.frontend.freezing import dtype_named
from simt.python.frontend.joins import coerce
from simt.python.frontend.type_names import VOCABULARY, Signature, TypeName, array_of, is_type, named
from simt.python.frontend.values import (
    NONE,
    ArrayType,
    CompositeType,
    Type,
    Value,
    same_type,
    unliteral,
)


class Declared(NamedTuple):
    parameters: tuple[Type, ...]
    result: Type | None  # None if the signature leaves it to be inferred.


NO_MATCH = Declared((), NONE)


def parse(signature: Any) -> Declared:
    """As in numba, it is `result(parameters)` or a tuple of parameters, or the text of either."""
    try:
        read = eval(signature, {}, VOCABULARY) if isinstance(signature, str) else signature
        if isinstance(read, Signature):
            parameters, result = read.parameters, read.result
        elif hasattr(read, "return_type"):
            parameters, result = read.args, read.return_type
        elif isinstance(read, tuple):
            parameters, result = read, None
        else:
            raise TypeError("it needs the form void(float32[:], int32), or a tuple of types")
        for each in parameters if result is None else (*parameters, result):
            if not is_type(each):
                raise TypeError(f"{each!r} is not one of numba's types")
    except NameError as error:
        raise CompileError(f"{signature!r} is not a signature: simt has no type named {error.name}") from None
    except Exception as error:
        raise CompileError(f"{signature!r} is not a signature: {error}") from None
    return Declared(tuple(map(_meaning, parameters)), None if result is None else _meaning(result))


def _meaning(of: Any) -> Type:
    if isinstance(of, TypeName):
        return of.of
    from numba import types  # It is one of numba's, so the program has imported that.

    if isinstance(of, types.Array) and (dtype := dtype_named(of.dtype)) is not None:
        return array_of(named(dtype), of.ndim, of.layout, readonly=not of.mutable).of
    if (dtype := dtype_named(of)) is not None:
        return named(dtype).of
    if isinstance(of, types.BaseTuple):
        return CompositeType(getattr(of, "instance_class", tuple), tuple(map(_meaning, of)))
    if isinstance(of, types.EnumMember):
        return CompositeType(of.instance_class, (_meaning(of.dtype),))
    if isinstance(of, types.NoneType):
        return NONE
    raise CompileError(f"simt does not support {of} in a signature.")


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
