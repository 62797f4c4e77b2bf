"""What each recorded lane brought to its last collective, kept until the lanes that read it have arrived."""

from typing import Any

import numpy as np

from simt.ir.values import LaneValues
from simt.limits import WARP_SIZE
from simt.tracing.provenance import NOTHING, Inputs
from simt.tracing.selection import Recorded


class Offers:
    def __init__(self, slots: int) -> None:
        self.inputs = np.zeros(slots, np.int32)
        self._masks = np.zeros(slots, np.int64)
        self._defined = np.zeros(slots, np.bool_)

    def make(self, who: Recorded, mask: LaneValues, inputs: Inputs, undefined: np.ndarray | None) -> None:
        self._masks[who.slots], self.inputs[who.slots] = who.pick(mask), inputs
        self._defined[who.slots] = True if undefined is None else ~undefined

    def withdraw(self, who: Recorded) -> None:
        self.inputs[who.slots], self._defined[who.slots] = NOTHING, False

    def shuffled(self, who: Recorded, source: LaneValues) -> dict[str, Any]:
        """The fields of a shuffle's effect that come from the senders, given each one's lane in its warp."""
        thread, lane = who.lanes % who.among.width, who.pick(source)
        distance = lane - thread % WARP_SIZE
        takes_part = (thread + distance < who.among.width) & (self._masks[who.slots] >> lane & 1 == 1)
        senders = who.slots + distance * takes_part
        undefined = ~(takes_part & self._defined[senders])
        return {
            "senders": who.lanes + distance,
            "inputs": self.inputs[senders] * takes_part,
            "undefined": undefined if undefined.any() else None,
        }
