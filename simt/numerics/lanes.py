"""Small tools for functions that take scalars and arrays alike, and give a scalar when all they get are scalars."""

from collections.abc import Callable

import numpy as np

from simt.ir.operation import LaneValues

LaneFunction = Callable[..., LaneValues]


def identity(x: LaneValues) -> LaneValues:
    return x


def constant(value: np.generic) -> LaneFunction:
    return lambda *_: value


def select(condition: LaneValues, if_true: LaneValues, if_false: LaneValues) -> LaneValues:
    chosen: LaneValues = np.where(condition, if_true, if_false)
    return chosen[()]


def patch(values: LaneValues, special: LaneValues, replacement: LaneValues) -> LaneValues:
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
