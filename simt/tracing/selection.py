"""Picks, out of any lanes of a wave, those whose blocks are being recorded."""

from typing import NamedTuple

import numpy as np

from simt.ir.instructions import Register
from simt.ir.operation import LaneValues
from simt.machine.lanes import Lanes, any_of
from simt.machine.registers import Group
from simt.machine.wave import Wave


class Recorded(NamedTuple):
    """Lanes, by their places `among` those that ran, their slots among all recorded, and their numbers in the grid."""

    among: Lanes
    places: np.ndarray
    slots: np.ndarray
    lanes: np.ndarray

    def pick(self, values: LaneValues) -> np.ndarray:
        return self.among.flat(values).take(self.places) if values.ndim else np.broadcast_to(values, self.places.shape)

    def undefined(self, group: Group, register: Register) -> np.ndarray | None:
        taint = group.taint(register)
        return self.pick(taint != 0) if any_of(taint) else None


def select(blocks: np.ndarray, wave: Wave, lanes: Lanes) -> Recorded | None:
    first, last = blocks.searchsorted([wave.first_block, wave.first_block + lanes.height])
    if first == last:
        return None
    starts = (blocks[first:last] - wave.first_block) * lanes.width
    bounds = zip(lanes.ids.searchsorted(starts), lanes.ids.searchsorted(starts + lanes.width), strict=True)
    places = np.concatenate([np.arange(start, stop) for start, stop in bounds])
    numbers = lanes.ids[places] + wave.first_block * lanes.width
    block, thread = np.divmod(numbers, lanes.width)
    slots = blocks.searchsorted(block) * lanes.width + thread
    return Recorded(lanes, places, slots, numbers) if places.size else None
