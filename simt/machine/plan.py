"""What is the same in all launches of a program with one geometry and one layout of arrays, and so is kept."""

from collections.abc import Mapping
from typing import NamedTuple

from simt.ir.arrays import NamedArray
from simt.ir.instructions import Indexed, Register
from simt.ir.program import Space, c_strides
from simt.ir.values import LaneValues, uniform
from simt.machine.geometry import Geometry
from simt.machine.lanes import Lanes
from simt.machine.memory import Buffer
from simt.machine.steps import Executable

_LARGE_LAUNCH = 8192  # Threads, from which on it pays to look for patterns in their accesses.


class Row(NamedTuple):
    """A block's shared array or a thread's local one. Its `size` is padded so that every row is aligned."""

    space: Space
    extent: int
    size: int


class Plan:
    """`arrays` are the array parameters by their registers, which lie in the launch's first so many `buffers`."""

    def __init__(
        self, executable: Executable, geometry: Geometry, arrays: Mapping[Register, NamedArray], buffers: int
    ) -> None:
        self.executable, self.program, self.analysis = executable, executable.program, executable.analysis
        self.geometry, self.is_large = geometry, geometry.blocks * geometry.threads >= _LARGE_LAUNCH
        self.constant_buffers: list[Buffer] = []  # They follow the launch's own, and then each wave adds its rows.
        self.rows: list[Row] = []
        self._latest: tuple[tuple[int, Lanes], dict[Register, LaneValues]] | None = None
        own = self._allocations(buffers)
        self.arrays = [*arrays.values(), *own.values()]
        self.uniform: dict[Register, LaneValues] = self.program.constants | {
            register: uniform(array.buffer) for register, array in own.items()
        }
        self.uses: dict[int, set[type[Indexed]]] = {}
        for register, array in (*arrays.items(), *own.items()):
            self.uses.setdefault(array.buffer, set()).update(self.analysis.uses.get(register, ()))
        self.written = {array.buffer for register, array in arrays.items() if register in self.analysis.written}
        shared, local = (sum(row.size for row in self.rows if row.space is of) for of in (Space.SHARED, Space.LOCAL))
        self.capacity = geometry.resident_blocks(shared) if geometry.blocks > 1 else 1
        self.bytes_per_block = shared + local * geometry.threads

    def coordinates(self, first_block: int, whole: Lanes) -> dict[Register, LaneValues]:
        """The special registers of a wave. The latest are kept, as a small launch has no others."""
        if (latest := self._latest) is None or latest[0] != (first_block, whole):
            blocks, specials = whole.block + first_block, self.program.specials.items()
            values = {register: self.geometry.special(name, blocks, whole.thread) for name, register in specials}
            latest = self._latest = (first_block, whole), values
        return latest[1]

    def _allocations(self, first: int) -> dict[Register, NamedArray]:
        arrays, dynamic, shared_bytes = {}, None, self.geometry.shared_bytes
        for each in sorted(self.program.allocations, key=lambda each: each.contents is None):
            number, size = first + len(self.constant_buffers) + len(self.rows), each.size
            if each.contents is not None:
                self.constant_buffers.append(Buffer.holding(each.contents, each.space))
            elif size is not None:
                self.rows.append(Row(each.space, size, size + -size % self.analysis.alignment))
            elif dynamic is None:  # All dynamic shared arrays are the same bytes.
                dynamic = number
                self.rows.append(Row(each.space, shared_bytes, shared_bytes + -shared_bytes % 16))
            else:
                number = dynamic
            shape = (shared_bytes // each.dtype.itemsize,) if size is None else each.shape
            strides = c_strides(shape, each.dtype.itemsize) if each.contents is None else each.contents.strides
            arrays[each.register] = NamedArray(each.name, each.space, number, 0, shape, strides, each.dtype)
        return arrays
