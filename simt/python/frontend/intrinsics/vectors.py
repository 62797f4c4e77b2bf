"""CUDA's vector types, such as float32x4."""

import numpy as np

from simt.python.frontend.intrinsics.table import intrinsic
from simt.python.frontend.scope import Scope
from simt.python.frontend.symbols import VECTOR_TYPES
from simt.python.frontend.values import (
    Composite,
    Value,
)


def _vector(element: str, count: int, s: Scope, *parts: Value) -> Value:
    """It is built from any mix of numbers and shorter vectors."""
    alike = [f"{element}x{length}" for length in range(1, 5)]
    items: list[Value] = []
    for part in parts:
        items += part.items if isinstance(part, Composite) and part.kind in alike else [part]
    if len(items) != count:
        s.b.fail(f"{element}x{count} needs {count} number{'s' * (count > 1)}, not {len(items)}.")
    return Composite(
        f"{element}x{count}", tuple(s.b.implicit(item, np.dtype(element), "A component") for item in items)
    )


for _name, (_element, _count) in VECTOR_TYPES.items():
    intrinsic(f"cuda.{_name}", _element, _count)(_vector)
