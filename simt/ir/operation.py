"""A pure function of scalars, the only kind of arithmetic in the IR."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

# One value for each lane: a NumPy scalar when all lanes agree, else an array that broadcasts over them.
LaneValues = Any


@dataclass(frozen=True, eq=False)
class Operation:
    """`function` takes LaneValues of exactly the `params` types and returns LaneValues of exactly `result`.

    It never raises and never changes its arguments. It runs with NumPy's floating-point warnings off.
    """

    name: str
    params: tuple[np.dtype, ...]
    result: np.dtype
    function: Callable[..., LaneValues]
