"""A kernel compiled for one set of argument types, with the queries that numba.cuda's has."""

from typing import Any

from simt.ir.program import Program, Space
from simt.python.line_coverage import LineWatcher, is_measuring
from simt.runtime.compiled import Compiled
from simt.runtime.configuration import geometry_of


class Overload(Compiled):
    def __init__(self, program: Program, captured: list[Any]) -> None:
        super().__init__(program)
        self.watcher = LineWatcher if is_measuring() else None
        self.captured = captured  # The device arrays that it names as globals.
        self.shared_mem_per_block = self.static_bytes[Space.SHARED]

    def max_cooperative_grid_blocks(self, blockdim: Any, dynsmemsize: int = 0) -> int:
        """On an H100, if registers do not limit it further."""
        return geometry_of(1, blockdim).resident_blocks(self.shared_mem_per_block + dynsmemsize)
