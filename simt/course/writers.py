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
from simt.machine.machine import Machine
from simt.machine.memory import Buffer
from simt.machine.schedules import Schedule


class Writers(Observer):
    """`values` are the case's arguments. Cells are known by address, so a driver may pass on views of them."""

    def __init__(self, values: Mapping[str, Any]) -> None:
        self.values = values
        self.stores: list[Access] = []
        self._arrays: list[np.ndarray] = []
        self._host_address: dict[Buffer, int] = {}

    def run(self, call: Call, schedule: Schedule | None = None) -> None:
        self._arrays = [arg for arg in call.args if isinstance(arg, np.ndarray)]
        call.launch.run(call.args, schedule=schedule, observers=[self], quiet=True)

    def begin(self, machine: Machine) -> None:
        """Each host array is copied to a buffer of its own, in order."""
        for buffer, array in zip(machine.buffers, self._arrays, strict=False):
            self._host_address[buffer] = array.ctypes.data

    def access(self, access: Access) -> None:
        if access.buffer.space is Space.GLOBAL and not isinstance(access.instruction, Load):
            self.stores.append(access)

    def describe(self, name: str, index: tuple[int, ...]) -> str | None:
        array = self.values[name]
        address = array.ctypes.data + int(np.dot(index, array.strides))
        for store in reversed(self.stores):
            addresses = self._host_address[store.buffer] + store.lanes.flat(store.position) * store.instruction.unit
            if (lanes := store.lanes.ids[addresses == address]).size:
                span = store.instruction.span
                return f"{_thread(store, int(lanes[-1]))} at line {span.line} of {span.source.function}"
        return None


def _thread(store: Access, lane: int) -> Thread:
    geometry = store.wave.machine.geometry
    block, thread = divmod(store.wave.first_block * geometry.threads + lane, geometry.threads)
    return Thread(block, thread, coordinates(block, geometry.grid), coordinates(thread, geometry.block))
