"""Inputs for the puzzles on cost that are large enough to time: most do not fit in a GPU's cache."""

from typing import Any, NamedTuple

import numpy as np

SIDE = 4096
CELLS = SIDE * SIDE
BLOCK = 256


class Workload(NamedTuple):
    """One launch of a puzzle's last kernel. `counted` is the figure of `simt.costs` that the puzzle is about."""

    counted: str
    size: str
    grid: int | tuple[int, int]
    block: int | tuple[int, int]
    args: tuple[Any, ...]


def blank(*shape: int, dtype: type = np.float32) -> np.ndarray:
    """Only a shape and a type, so that a recording can be shown without the memory."""
    return np.broadcast_to(dtype(0), shape)


def filled(arg: Any, rng: np.random.Generator) -> Any:
    """A blank array as it is timed. Its strides of 0 would reach the GPU, and keep all its cells in one sector."""
    if not isinstance(arg, np.ndarray):
        return arg
    return np.asarray(1 + 99 * rng.random(arg.shape, np.float32), arg.dtype)


_SQUARE = f"{SIDE:,} by {SIDE:,} cells"
_FEWER = CELLS // 16

WORKLOADS = {
    "divergence": Workload(
        "warp_instructions", f"{CELLS:,} cells", CELLS // BLOCK, BLOCK, (blank(CELLS, dtype=np.int64),) * 2
    ),
    "coalescing": Workload("sectors", _SQUARE, CELLS // BLOCK, BLOCK, (blank(SIDE, SIDE),) * 3),
    # In the grader's blocks of 64, an H100 would be timed at starting blocks, not at fetching sectors.
    "structs": Workload(
        "sectors",
        f"{CELLS // 2:,} particles",
        CELLS // 2 // BLOCK,
        BLOCK,
        (blank(CELLS // 2), blank(4 * CELLS), np.float32(2)),
    ),
    "transpose": Workload("sectors", _SQUARE, (SIDE // 32, SIDE // 32), (32, 32), (blank(SIDE, SIDE),) * 2),
    "bank_conflicts": Workload(
        "bank_conflicts", f"{_FEWER:,} rows", _FEWER // 64, 64, (blank(_FEWER), blank(_FEWER, 32))
    ),
    "coarsening": Workload(
        "global_loads",
        f"{CELLS // 4:,} homes and 256 shops",
        _FEWER // BLOCK,
        BLOCK,
        (blank(CELLS // 4), blank(CELLS // 4), blank(256)),
    ),
    "float64": Workload(
        "float64_operations",
        f"{_FEWER:,} particles and 64 steps",
        _FEWER // BLOCK,
        BLOCK,
        (blank(_FEWER), blank(64, _FEWER), 2.5),
    ),
}
