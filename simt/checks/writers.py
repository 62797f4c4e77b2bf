"""Finds which thread last wrote a cell, to explain a wrong result."""

from typing import NamedTuple

from simt.ir.geometry import Thread
from simt.ir.instructions import Load
from simt.machine.events import Access, Observer, Setup
from simt.source import Span


class Write(NamedTuple):
    thread: Thread
    span: Span


class LastWriter(Observer):
    """The cell is in the launch's array argument with this number, so many bytes from its first element."""

    def __init__(self, argument: int, byte: int) -> None:
        self._argument, self._byte = argument, byte
        self.write: Write | None = None

    def begin(self, setup: Setup) -> None:
        self._array, self._geometry = setup.arrays[self._argument], setup.geometry

    def access(self, access: Access) -> None:
        array, instruction = self._array, access.instruction
        if access.number == array.buffer and not isinstance(instruction, Load):
            distance = access.lanes.flat(access.position) * access.unit - (array.offset + self._byte)
            threads = access.threads[(distance < array.dtype.itemsize) & (distance > -instruction.dtype.itemsize)]
            if threads.size:
                self.write = Write(self._geometry.thread(int(threads[-1])), instruction.span)
