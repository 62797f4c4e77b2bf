"""What an access's extents and strides say, before any index is known."""

from collections.abc import Sequence
from math import inf
from typing import Any, NamedTuple

from simt.ir.instructions import Register
from simt.ir.values import LaneValues

Axis = tuple[Register, Any, LaneValues | None]  # An index, its extent, and its stride unless that is 1.


class Reach(NamedTuple):
    """How far below and above its offset an array goes. Infinitely, if that differs between lanes."""

    axes: Sequence[Axis]
    low: float
    high: float


def reach_of(indices: Sequence[Register], extents: Sequence[LaneValues], strides: Sequence[LaneValues]) -> Reach:
    axes: list[Axis] = []
    low = high = 0.0
    for index, extent, stride in zip(indices, extents, strides, strict=True):
        axes.append((index, extent if extent.ndim else int(extent), stride if stride.ndim or stride != 1 else None))
        reach = inf if extent.ndim or stride.ndim else (int(extent) - 1) * int(stride)
        low, high = low + min(reach, 0), high + max(reach, 0)
    return Reach(axes, low, high)
