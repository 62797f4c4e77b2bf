"""Picks, out of any lanes of a batch, those whose blocks are being recorded."""

from typing import NamedTuple

import numpy as np

from simt.ir.instructions import Register
from simt.ir.values import LaneValues
from simt.machine.events import Batch, Step
from simt.machine.lanes import Lanes


class Recorded(NamedTuple):
    """Lanes, by their places `among` those that ran, their slots among all recorded, and their numbers in the grid."""

    among: Lanes
    places: np.ndarray
    slots: np.ndarray
    lanes: np.ndarray

    def pick(self, values: LaneValues) -> np.ndarray:
        return self.among.flat(values).take(self.places) if values.ndim else alike(values, self.places.size)

    def subset(self, chosen: np.ndarray) -> "Recorded":
        return Recorded(self.among, self.places[chosen], self.slots[chosen], self.lanes[chosen])

    def undefined(self, step: Step, register: Register) -> np.ndarray | None:
        return self.pick(step.undefined[register]) if register in step.undefined else None


def alike(value: LaneValues, count: int) -> np.ndarray:
    """As `np.broadcast_to`, at a fifth of the cost."""
    return np.ndarray((count,), value.dtype, value.tobytes(), strides=(0,))


def select(blocks: np.ndarray, batch: Batch, lanes: Lanes) -> Recorded | None:
    first, last = blocks.searchsorted([batch.first_block, batch.first_block + lanes.height])
    if first == last:
        return None
    starts = (blocks[first:last] - batch.first_block) * lanes.width
    bounds = zip(lanes.ids.searchsorted(starts), lanes.ids.searchsorted(starts + lanes.width), strict=True)
    places = np.concatenate([np.arange(start, stop) for start, stop in bounds])
    numbers = lanes.ids[places] + batch.first_block * lanes.width
    block, thread = np.divmod(numbers, lanes.width)
    slots = blocks.searchsorted(block) * lanes.width + thread
    return Recorded(lanes, places, slots, numbers) if places.size else None
