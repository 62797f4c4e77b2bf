"""What is the same in all launches of a program with one geometry and one sharing of buffers, and so is kept."""

from collections.abc import Mapping

from simt.ir.geometry import Geometry
from simt.ir.instructions import Indexed, Register
from simt.ir.layout import Layout
from simt.ir.program import Space
from simt.ir.values import LaneValues, uniform
from simt.machine.lanes import Lanes
from simt.machine.memory import Buffer
from simt.machine.steps import Executable

_LARGE_LAUNCH = 8192  # Threads, from which on it pays to look for patterns in their accesses.


class Plan:
    """`numbers` has the buffer of each array parameter, by its register, among the launch's first so many `buffers`."""

    def __init__(
        self, executable: Executable, geometry: Geometry, numbers: Mapping[Register, int], buffers: int
    ) -> None:
        self.executable, self.program, self.analysis = executable, executable.program, executable.analysis
        self.geometry, self.numbers = geometry, numbers
        self.is_large = geometry.blocks * geometry.threads >= _LARGE_LAUNCH
        layout = Layout(self.program, buffers, geometry.shared_bytes, self.analysis.alignment)
        self.constant_buffers, self.rows = [Buffer.holding(*each) for each in layout.constants], layout.rows
        self._latest: tuple[tuple[int, Lanes], dict[Register, LaneValues]] | None = None
        self.own_arrays = list(layout.arrays.values())
        own = {register: array.buffer for register, array in layout.arrays.items()}
        self.uniform: dict[Register, LaneValues] = self.program.constants | {each: uniform(own[each]) for each in own}
        self.uses: dict[int, set[type[Indexed]]] = {}
        for register, number in (*numbers.items(), *own.items()):
            self.uses.setdefault(number, set()).update(self.analysis.uses.get(register, ()))
        self.written = {number for register, number in numbers.items() if register in self.analysis.written}
        shared, local = layout.row_bytes(Space.SHARED), layout.row_bytes(Space.LOCAL)
        self.capacity = geometry.resident_blocks(shared) if geometry.blocks > 1 else 1
        self.bytes_per_block = shared + local * geometry.threads
        self.strides = not self.rows and any(loop.counted for loop in self.analysis.loops.values())

    def coordinates(self, first_block: int, whole: Lanes) -> dict[Register, LaneValues]:
        """The special registers of a wave. The latest are kept, as a small launch has no others."""
        if (latest := self._latest) is None or latest[0] != (first_block, whole):
            blocks, specials = whole.block + first_block, self.program.specials.items()
            values = {register: self.geometry.special(name, blocks, whole.thread) for name, register in specials}
            latest = self._latest = (first_block, whole), values
        return latest[1]
