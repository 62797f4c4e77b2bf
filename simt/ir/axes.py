"""What an access's extents and strides say, before any index is known."""

from collections.abc import Callable, Sequence
from functools import lru_cache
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


def reach_of(indices: tuple[Register, ...], layout: tuple[LaneValues, ...]) -> Reach:
    """`layout` has an extent and a stride for each index. If all lanes share it, it gives the same object each time."""
    try:
        return _remembered(indices, layout)
    except TypeError:  # An array has no hash.
        return _reach(indices, layout)


def _reach(indices: tuple[Register, ...], layout: tuple[LaneValues, ...]) -> Reach:
    axes: list[Axis] = []
    low = high = 0.0
    for index, extent, stride in zip(indices, layout[::2], layout[1::2], strict=True):
        axes.append((index, extent if extent.ndim else int(extent), stride if stride.ndim or stride != 1 else None))
        reach = inf if extent.ndim or stride.ndim else (int(extent) - 1) * int(stride)
        low, high = low + min(reach, 0), high + max(reach, 0)
    return Reach(axes, low, high)


_remembered: Callable[..., Reach] = lru_cache(maxsize=4096)(_reach)
