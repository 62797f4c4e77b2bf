"""What a register holds while many lanes run together."""

from collections.abc import Callable
from typing import Any, cast

import numpy as np
import numpy.typing as npt

# One value for each lane: an array that broadcasts over them, or a NumPy scalar when all lanes agree.
LaneValues = npt.NDArray[Any]
LaneFunction = Callable[..., LaneValues]

WORTH_KEEPING = 1 << 14  # Values of so many lanes may be kept for the next trip, wave or launch.


class Unusual(Exception):
    """A quick way has met what it does not handle, and has changed nothing yet."""


def uniform(value: Any, dtype: npt.DTypeLike = np.int64) -> LaneValues:
    """The same value in every lane. A NumPy scalar does all that an array of no dimensions does, and sooner."""
    return cast(LaneValues, np.dtype(dtype).type(value))


TRUE, FALSE, ZERO = uniform(True, np.bool_), uniform(False, np.bool_), uniform(0)
