"""Addresses: pointers as memory and integers hold them. In registers a pointer is a buffer's number and an offset."""

from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np

from simt.ir.instructions import NOWHERE, RANK_BIT
from simt.ir.program import Space
from simt.ir.values import LaneValues

_SLACK = 1 << 16  # An address this near to an allocation is taken to have strayed from it.
_MADE_UP, _MADE_UP_SPACING = 1 << 56, 1 << 36  # For buffers that the host never sees.
_CLUSTER_BYTES = 64 << RANK_BIT


class Placed(Protocol):
    address: int  # 0 if the host does not know it.
    size: int
    space: Space


class AddressSpace:
    """As on a GPU, a shared or local array has the same address in every block and thread."""

    def __init__(self, buffers: Sequence[Placed]) -> None:
        """The last buffer is NOWHERE's."""
        starts = [each.address or _MADE_UP + number * _MADE_UP_SPACING for number, each in enumerate(buffers[:-1])]
        self._starts = np.array([*starts, 0], np.int64)
        order = self._starts.argsort()
        first = self._starts[order]
        sizes = [_CLUSTER_BYTES if each.space is Space.SHARED else each.size for each in buffers]
        past = first + np.array(sizes, np.int64)[order]
        # Each gap is the lower allocation's, then nobody's, then the higher one's. One past the end is still its own.
        middles = np.minimum((past[:-1] + first[1:]) // 2 + 1, first[1:])
        leaves, arrives = np.minimum(past[:-1] + _SLACK, middles), np.maximum(first[1:] - _SLACK, middles)
        self._borders = np.append(np.stack([leaves, arrives], axis=1), past[-1] + _SLACK)
        self._owners = np.full(self._borders.size + 1, NOWHERE, np.int64)
        self._owners[2::2] = order[1:]

    def address(self, number: LaneValues, offset: LaneValues) -> LaneValues:
        return (self._starts[number] + offset).view(np.uint64)

    def resolve(self, address: LaneValues) -> tuple[LaneValues, LaneValues]:
        signed = address.view(np.int64)
        number: Any = self._owners[self._borders.searchsorted(signed, "right")]
        if number.ndim and (number == number.flat[0]).all():  # One buffer for all lanes is the machine's quick case.
            number = number.flat[0]
        return number, signed - self._starts[number]
