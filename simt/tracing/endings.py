"""The global arrays as a launch leaves them. The host sees some number even in a cell whose value is undefined."""

from collections.abc import Iterator

import numpy as np

from simt.ir.instructions import Load
from simt.ir.patterns import differ
from simt.ir.program import Space
from simt.machine.events import Access, Observer, Setup, Step
from simt.runtime.arrays import DeviceArray


class Ending(Observer):
    watches_steps = True  # As a recorder does, so that a trace under the same schedule ends the same way.

    def begin(self, setup: Setup) -> None:
        self._buffers = list(setup.buffers)
        self._arrays = {array.name: array for array in setup.arrays if array.space is Space.GLOBAL}
        # The machine reports a store of an undefined value, and then forgets it. These flag its first byte.
        self._spoilt = [np.zeros(buffer.size, np.bool_) for buffer in setup.buffers]
        self._writes: list[Access] = []

    def access(self, access: Access) -> None:
        if access.buffer.space is Space.GLOBAL and not isinstance(access.instruction, Load):
            self._writes.append(access)

    def step(self, step: Step) -> None:
        for write in self._writes:
            undefined = step.undefined.get(write.instruction.operands[0])
            places = step.lanes.ids.searchsorted(write.lanes.ids)
            flags = False if undefined is None else step.lanes.flat(undefined)[places]
            self._spoilt[write.number][write.lanes.flat(write.position) * write.unit] = flags
        self._writes.clear()

    def _cells(self, name: str) -> tuple[np.ndarray, np.ndarray]:
        """The values, and where they are undefined."""
        _, _, number, offset, shape, strides, dtype = self._arrays[name]
        buffer = self._buffers[number]
        unwritten = DeviceArray(buffer, offset, shape, strides, dtype).undefined_flags().any(-1)
        spoilt = np.ndarray(shape, np.bool_, self._spoilt[number], offset if unwritten.size else 0, strides)
        return buffer.window(offset, shape, strides, dtype), unwritten | spoilt

    def differences(self, other: "Ending") -> Iterator[tuple[str, list[int]]]:
        """The first cell of each array that differs. An undefined value differs only from a number."""
        for name in self._arrays:
            (ours, ours_undefined), (theirs, theirs_undefined) = self._cells(name), other._cells(name)
            differs = (ours_undefined != theirs_undefined) | (differ(ours, theirs) & ~ours_undefined)
            for index in np.argwhere(differs)[:1].tolist():
                yield name, index

    def text(self, name: str, index: list[int]) -> str:
        values, undefined = self._cells(name)
        return "undefined" if undefined[tuple(index)] else str(values[tuple(index)])
