"""datetime64 and timedelta64. The machine holds their counts as int64, and NumPy does their arithmetic."""

import operator
from typing import Any, NamedTuple

import numpy as np

from simt.ir.opcodes import Operation, routine
from simt.ir.values import LaneValues
from simt.python.frontend.values import INT64, Composite, Scalar, Value


class Time(NamedTuple):
    """The kind of Composite that holds one count."""

    dtype: np.dtype

    def __str__(self) -> str:
        return str(self.dtype)


def is_time(dtype: np.dtype) -> bool:
    return dtype.kind in "mM"


def in_registers(dtype: np.dtype) -> np.dtype:
    return INT64 if is_time(dtype) else dtype


def wrap(count: Scalar, dtype: np.dtype) -> Value:
    return Composite(Time(dtype), (count,)) if is_time(dtype) else count


def unwrap(value: Value) -> tuple[Scalar, np.dtype] | None:
    """The register and the NumPy type of a time or a number."""
    if isinstance(value, Composite) and isinstance(value.kind, Time) and isinstance(value.items[0], Scalar):
        return value.items[0], value.kind.dtype
    return (value, value.type) if isinstance(value, Scalar) else None


def operation(name: str, dtypes: list[np.dtype]) -> tuple[Operation, np.dtype] | None:
    """An operator on these types, and the type of its result. None if they do not go together."""
    if name in ("add", "sub", "eq", "ne", "lt", "le", "gt", "ge") and not all(map(is_time, dtypes)):
        return None  # NumPy would take a number for a count; numba does not.

    if name == "floordiv" and all(map(is_time, dtypes)):
        return None

    def apply(*counts: LaneValues) -> Any:
        return getattr(operator, name)(*(count.view(of) for count, of in zip(counts, dtypes, strict=True)))

    params = tuple(map(in_registers, dtypes))
    try:
        result = apply(*(param.type(1) for param in params)).dtype
    except (TypeError, AttributeError):
        return None
    held = in_registers(result)
    return routine(f"time.{name}", params, held, lambda *counts: apply(*counts).view(held)), result
