"""A kernel compiled for one set of argument types, with the queries that numba.cuda's has."""

from collections import Counter
from typing import Any

from simt.errors import LaunchError
from simt.ir.program import Program, Space
from simt.limits import MAX_GRID_LOCAL_BYTES
from simt.machine.geometry import Geometry
from simt.runtime.configuration import geometry_of
from simt.runtime.launch import Compiled


class Overload(Compiled):
    def __init__(self, program: Program, captured: list[Any]) -> None:
        super().__init__(program)
        self.captured = captured  # The device arrays that it names as globals.
        self._bytes = Counter[Space]()
        for allocation in program.allocations:
            self._bytes[allocation.space] += allocation.size or 0

    @property
    def cooperative(self) -> bool:
        return self.quick.analysis.syncs_grid

    @property
    def shared_mem_per_block(self) -> int:
        return self._bytes[Space.SHARED]

    def refuse_if_too_large(self, geometry: Geometry) -> None:
        """Other launches run a few blocks at a time, so their memory has a bound."""
        needed = self._bytes[Space.LOCAL] * geometry.blocks * geometry.threads
        if needed > MAX_GRID_LOCAL_BYTES and self.cooperative:
            raise LaunchError(
                f"A grid sync makes all threads run at once, and their local arrays come to {needed:,} bytes; "
                f"simt's limit is {MAX_GRID_LOCAL_BYTES:,}."
            )

    def max_cooperative_grid_blocks(self, blockdim: Any, dynsmemsize: int = 0) -> int:
        """On an H100, if registers do not limit it further."""
        return geometry_of(1, blockdim).resident_blocks(self.shared_mem_per_block + dynsmemsize)
