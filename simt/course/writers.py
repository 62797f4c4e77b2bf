"""Finds which thread last wrote a cell, by watching the stores of a case's launches."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from simt.checks.findings import Thread
from simt.course.launches import Call
from simt.ir.instructions import Load
from simt.ir.program import Space
from simt.machine.access import Access
from simt.machine.events import Observer
from simt.machine.geometry import coordinates


class Writers(Observer):
    """`values` are the case's arguments. Cells are known by address, so a driver may pass on views of them."""

    def __init__(self, values: Mapping[str, Any]) -> None:
        self.values = values
        self.stores: list[Access] = []

    def run(self, call: Call, schedule: Any = None) -> None:
        call.launch.run(call.args, schedule=schedule, observers=[self])

    def access(self, access: Access) -> None:
        if access.buffer.space is Space.GLOBAL and not isinstance(access.instruction, Load):
            self.stores.append(access)

    def describe(self, name: str, index: tuple[int, ...]) -> str | None:
        array = self.values[name]
        address = array.ctypes.data + int(np.dot(index, array.strides))
        for store in reversed(self.stores):
            addresses = store.buffer.bytes.ctypes.data + store.lanes.flat(store.position) * store.instruction.unit
            if (lanes := store.lanes.ids[addresses == address]).size:
                span = store.instruction.span
                return f"{_thread(store, int(lanes[-1]))} at line {span.line} of {span.source.function}"
        return None


def _thread(store: Access, lane: int) -> Thread:
    geometry = store.wave.machine.geometry
    block, thread = divmod(store.wave.first_block * geometry.threads + lane, geometry.threads)
    return Thread(block, thread, coordinates(block, geometry.grid), coordinates(thread, geometry.block))
