"""What an array's offset, extents and strides say, before any index is known."""

from functools import lru_cache
from math import inf
from typing import Any


@lru_cache(maxsize=4096)
def highest_position(offset: Any, *layout: Any) -> float:
    """`layout` has an extent and a stride for each axis. Infinite if the array reaches below position 0."""
    reaches = [(int(extent) - 1) * int(stride) for extent, stride in zip(layout[::2], layout[1::2], strict=True)]
    lowest = int(offset) + sum(min(reach, 0) for reach in reaches)
    return inf if lowest < 0 else int(offset) + sum(max(reach, 0) for reach in reaches)
