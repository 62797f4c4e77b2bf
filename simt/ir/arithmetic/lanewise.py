"""Small tools for functions that take scalars and arrays alike, and give a scalar when all they get are scalars."""

from collections.abc import Callable
from typing import Any

import numpy as np
import numpy.typing as npt

from simt.ir.values import LaneFunction, LaneValues


def identity(x: LaneValues) -> LaneValues:
    return x


def constant(value: Any) -> LaneFunction:
    return lambda *_: value


def select(condition: LaneValues, if_true: npt.ArrayLike, if_false: npt.ArrayLike) -> LaneValues:
    chosen: LaneValues = np.where(condition, if_true, if_false)
    return chosen[()]


def patch(values: LaneValues, special: LaneValues, replacement: npt.ArrayLike) -> LaneValues:
    """`values`, with `replacement` in the `special` lanes. Cheap when there are none, as is usual."""
    return select(special, replacement, values) if np.count_nonzero(special) else values


def returning(dtype: np.dtype, function: LaneFunction) -> LaneFunction:
    """`function`, with its result converted to `dtype`."""
    return lambda *args: function(*args).astype(dtype)


def lane_by_lane(function: Callable[..., float]) -> LaneFunction:
    """Lift a function of Python floats, for the few that NumPy lacks. The result has the first argument's type."""

    def lifted(*args: LaneValues) -> LaneValues:
        results = np.frompyfunc(function, len(args), 1)(*args)
        return np.asarray(results, np.float64).astype(args[0].dtype)[()]

    return lifted
