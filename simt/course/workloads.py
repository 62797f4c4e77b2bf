"""Inputs for the puzzles on cost that are large enough to time: most do not fit in a GPU's cache."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from simt.course.cases import Case

SIDE = 4096
CELLS = SIDE * SIDE
BLOCK = 256


class Workload(NamedTuple):
    """`counted` is the figure of `simt.costs` that the puzzle is about. The last launch of the case is timed."""

    counted: str
    size: str
    case: Callable[[], Case]


def _ones(*shape: int, dtype: type = np.float32) -> np.ndarray:
    """These kernels do the same work whatever the values. A broadcast takes no memory until it is copied."""
    return np.broadcast_to(dtype(1), shape)


def _thread_each(cells: int, **arguments: object) -> Case:
    return Case(grid=cells // BLOCK, block=BLOCK, shared_bytes=0, label="", **arguments)


WORKLOADS = {
    "divergence": Workload(
        "warp_instructions",
        f"{CELLS:,} cells",
        lambda: _thread_each(CELLS, out=_ones(CELLS, dtype=np.int64), a=_ones(CELLS, dtype=np.int64)),
    ),
    "coalescing": Workload(
        "sectors",
        f"{SIDE:,} by {SIDE:,} cells",
        lambda: _thread_each(CELLS, out=_ones(SIDE, SIDE), a=_ones(SIDE, SIDE), b=_ones(SIDE, SIDE)),
    ),
    "structs": Workload(
        "sectors",
        f"{CELLS // 2:,} particles",
        lambda: Case(out=_ones(CELLS // 2), store=_ones(4 * CELLS), particles=_ones(CELLS // 2, 8), time=np.float32(2)),
    ),
    "transpose": Workload(
        "sectors",
        f"{SIDE:,} by {SIDE:,} cells",
        lambda: Case(grid=(SIDE // 32, SIDE // 32), block=(32, 32), out=_ones(SIDE, SIDE), a=_ones(SIDE, SIDE)),
    ),
    "bank_conflicts": Workload(
        "bank_conflicts",
        f"{CELLS // 16:,} rows",
        lambda: Case(grid=CELLS // 16 // 64, block=64, out=_ones(CELLS // 16), a=_ones(CELLS // 16, 32)),
    ),
    "coarsening": Workload(
        "global_loads",
        f"{CELLS // 4:,} homes and 256 shops",
        lambda: _thread_each(CELLS // 16, out=_ones(CELLS // 4), homes=_ones(CELLS // 4), shops=_ones(256)),
    ),
    "float64": Workload(
        "float64_operations",
        f"{CELLS // 16:,} particles and 64 steps",
        lambda: _thread_each(CELLS // 16, out=_ones(CELLS // 16), speeds=_ones(64, CELLS // 16), mass=2.0),
    ),
}
