"""The signatures given to cuda.jit, in simt's types, and the choice among them."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from simt import numerics
from simt.errors import CompileError
from simt.frontend.freezing import dtype_named
from simt.frontend.values import NONE, ArrayType, CompositeType, Type, same_type, unit_of


class Declared(NamedTuple):
    parameters: tuple[Type, ...]
    result: Type | None  # None if the signature leaves it to be inferred.


NO_MATCH = Declared((), NONE)


def parse(signature: Any) -> Declared:
    from numba.core.sigutils import normalize_signature  # Slow to import, and needed only here.

    try:
        parameters, result = normalize_signature(signature)
    except Exception as error:
        raise CompileError(f"{signature!r} is not a signature: {error}") from None
    return Declared(tuple(map(_converted, parameters)), None if result is None else _converted(result))


def _converted(of: Any) -> Type:
    from numba.core import types

    if isinstance(of, types.Array) and (dtype := dtype_named(of.dtype)) is not None:
        return ArrayType(dtype, of.ndim, of.layout, unit_of(dtype), readonly=not of.mutable)
    if (dtype := dtype_named(of)) is not None:
        return dtype if dtype.fields is None else ArrayType(dtype, 0, "C", unit_of(dtype), is_record=True)
    if isinstance(of, types.BaseTuple):
        return CompositeType(getattr(of, "instance_class", tuple), tuple(map(_converted, of)))
    if isinstance(of, types.EnumMember):
        return CompositeType(of.instance_class, (_converted(of.dtype),))
    if isinstance(of, types.NoneType):
        return NONE
    raise CompileError(f"simt does not support {of} in a signature.")


def declared_by(function: Any) -> list[Declared]:
    """The signatures that a decorated function was given. Those that numba.njit only collects do not count."""
    if hasattr(function, "declared"):
        return function.declared
    return [] if getattr(function, "_can_compile", True) else [parse(each) for each in function.nopython_signatures]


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
