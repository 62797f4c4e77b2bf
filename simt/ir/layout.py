"""Gives the arrays that a kernel declares their buffers: first the constant ones, then the shared and local ones."""

from typing import NamedTuple

import numpy as np

from simt.ir.arrays import NamedArray
from simt.ir.instructions import Register
from simt.ir.program import Program, Space, c_strides

_DYNAMIC_ALIGNMENT = 16


class Row(NamedTuple):
    """A block's shared array or a thread's local one. Its `size` is padded so that every row is aligned."""

    space: Space
    extent: int
    size: int


class Layout:
    """The buffers are numbered from `first`. `alignment` is the strictest of the kernel's accesses."""

    def __init__(self, program: Program, first: int, shared_bytes: int, alignment: int) -> None:
        self.constants: list[tuple[np.ndarray, Space]] = []
        self.rows: list[Row] = []
        self.arrays: dict[Register, NamedArray] = {}
        dynamic = None
        for each in sorted(program.allocations, key=lambda each: each.contents is None):
            number, size = first + len(self.constants) + len(self.rows), each.size
            if each.contents is not None:
                self.constants.append((each.contents, each.space))
            elif size is not None:
                self.rows.append(Row(each.space, size, size + -size % alignment))
            elif dynamic is None:  # All dynamic shared arrays are the same bytes.
                dynamic = number
                self.rows.append(Row(each.space, shared_bytes, shared_bytes + -shared_bytes % _DYNAMIC_ALIGNMENT))
            else:
                number = dynamic
            shape = (shared_bytes // each.dtype.itemsize,) if size is None else each.shape
            strides = c_strides(shape, each.dtype.itemsize) if each.contents is None else each.contents.strides
            self.arrays[each.register] = NamedArray(each.name, each.space, number, 0, shape, strides, each.dtype)

    def row_bytes(self, space: Space) -> int:
        return sum(row.size for row in self.rows if row.space is space)
