"""The largest or smallest value of each row, and where it is.

A team of threads takes one row at a time. The longer the rows, the larger the team: one thread, one warp, four warps
or a whole block. Each thread finds the best of its share, the lanes of a warp compare theirs by shuffles, and the
warps of a team compare theirs through shared memory.

A candidate is a pair (value, index). `worst` is a value that beats nothing, in a type that a shuffle can carry.
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from simt import cuda
from simt.errors import ArgumentError
from simt.gpu.targets import Target, choose_target
from simt.kernels.rows import MAX_LENGTH, as_rows, blocks_for, locate, row_count

WARP = 32
ALL_LANES = 0xFFFFFFFF
BLOCK = 512
WARPS_PER_BLOCK = BLOCK // WARP
MAX_BLOCKS = 1024
# Higher than any real index, so a thread that saw no element loses even to a row that is all -inf.
NO_INDEX = MAX_LENGTH


@cuda.jit(device=True)
def better(ours: Any, theirs: Any, largest: bool) -> Any:
    """The winner of two candidates. As in NumPy, NaN beats every number, and the lower index wins a tie."""
    value, index = ours
    rival, rival_index = theirs
    is_nan, rival_is_nan = value != value, rival != rival
    ahead = rival > value if largest else rival < value
    level = (rival == value) | (rival_is_nan & is_nan)
    rival_wins = ahead | (rival_is_nan > is_nan) | (level & (rival_index < index))
    return theirs if rival_wins else ours


@cuda.jit(device=True)
def best_of_share(a: Any, row: int, member: int, team_size: int, worst: Any, largest: bool) -> Any:
    """Neighbouring threads read neighbouring elements, then all move on by the size of the team."""
    outer, inner = locate(a, row)
    best = (worst, NO_INDEX)
    for i in range(member, a.shape[1], team_size):
        best = better(best, (a[outer, i, inner], i), largest)
    return best


@cuda.jit(device=True)
def best_of_lanes(best: Any, lanes: int, largest: bool) -> Any:
    """Leaves in lane 0 the best of the first `lanes` lanes, halving their number at each step."""
    distance = lanes // 2
    while distance > 0:
        value = cuda.shfl_down_sync(ALL_LANES, best[0], distance)
        index = cuda.shfl_down_sync(ALL_LANES, best[1], distance)
        best = better(best, (value, index), largest)
        distance //= 2
    return best


@cuda.jit(device=True)
def report(a: Any, row: int, best: Any, values: Any, indices: Any) -> None:
    """Copies the winner from the input, so that its every bit survives."""
    outer, inner = locate(a, row)
    values[row] = a[outer, best[1], inner]
    indices[row] = best[1]


@cuda.jit
def thread_reduction(a: Any, values: Any, indices: Any, worst: Any, largest: bool) -> None:
    for row in range(cuda.grid(1), row_count(a), cuda.gridsize(1)):
        best = best_of_share(a, row, 0, 1, worst, largest)
        report(a, row, best, values, indices)


@cuda.jit
def warp_reduction(a: Any, values: Any, indices: Any, worst: Any, largest: bool) -> None:
    lane = cuda.threadIdx.x % WARP
    for row in range(cuda.grid(1) // WARP, row_count(a), cuda.gridsize(1) // WARP):
        best = best_of_share(a, row, lane, WARP, worst, largest)
        best = best_of_lanes(best, WARP, largest)
        if lane == 0:
            report(a, row, best, values, indices)


@cuda.jit(device=True)
def reduce_in_teams(warps: int, a: Any, values: Any, indices: Any, worst: Any, largest: bool) -> None:
    """Gives each row to a team of several warps."""
    warp_values = cuda.shared.array(WARPS_PER_BLOCK, a.dtype)
    warp_indices = cuda.shared.array(WARPS_PER_BLOCK, np.int32)
    team_size, teams = warps * WARP, WARPS_PER_BLOCK // warps
    team, member = cuda.threadIdx.x // team_size, cuda.threadIdx.x % team_size
    warp, lane = cuda.threadIdx.x // WARP, cuda.threadIdx.x % WARP

    # The whole block goes round together, even a team with no row left: all must meet at the barriers.
    for first_row in range(cuda.blockIdx.x * teams, row_count(a), cuda.gridDim.x * teams):
        row = first_row + team
        has_row = row < row_count(a)
        if has_row:
            best = best_of_share(a, row, member, team_size, worst, largest)
            best = best_of_lanes(best, WARP, largest)
            if lane == 0:
                warp_values[warp], warp_indices[warp] = best
        cuda.syncthreads()

        if has_row and member < WARP:
            best = (worst, NO_INDEX)
            if lane < warps:
                best = (warp_values[warp + lane], warp_indices[warp + lane])
            best = best_of_lanes(best, warps, largest)
            if lane == 0:
                report(a, row, best, values, indices)
        cuda.syncthreads()  # Nobody may post the next row's winner while this row's are being read.


@cuda.jit
def four_warp_reduction(a: Any, values: Any, indices: Any, worst: Any, largest: bool) -> None:
    reduce_in_teams(4, a, values, indices, worst, largest)


@cuda.jit
def block_reduction(a: Any, values: Any, indices: Any, worst: Any, largest: bool) -> None:
    reduce_in_teams(WARPS_PER_BLOCK, a, values, indices, worst, largest)


def choose_kernel(length: int) -> tuple[Any, int]:
    """The kernel for rows of this length, and the size of its teams."""
    if length <= 4:
        return thread_reduction, 1
    if length <= 96:
        return warp_reduction, WARP
    if length <= 384:
        return four_warp_reduction, 4 * WARP
    return block_reduction, BLOCK


def worst_value(dtype: np.dtype, largest: bool) -> np.generic:
    """A shuffle carries 32 or 64 bits, so narrower values travel widened."""
    if dtype.kind == "f":
        return np.promote_types(dtype, np.float32).type(-np.inf if largest else np.inf)
    if dtype.kind == "b" or dtype == np.uint64:
        raise ArgumentError(f"A shuffle cannot carry {dtype}. Convert the array first, as in a.astype(np.int64).")
    return np.int64(np.iinfo(dtype).min if largest else np.iinfo(dtype).max)


def extreme_with_index(a: ArrayLike, axis: int | None, largest: bool, target: Target) -> tuple[Any, Any]:
    rows, before, after = as_rows(a, axis)
    outer, length, inner = rows.shape
    if length == 0:
        raise ArgumentError(f"Axis {axis} is empty, so it has no {'largest' if largest else 'smallest'} value.")
    worst, count, shape = worst_value(rows.dtype, largest), outer * inner, before + after
    if count == 0:
        return np.empty(shape, rows.dtype), np.empty(shape, np.int32)

    kernel, team_size = choose_kernel(length)
    blocks = min(blocks_for(count * team_size, BLOCK), MAX_BLOCKS)
    values, indices = target.empty(count, rows.dtype), target.empty(count, np.int32)
    target.launch(kernel, blocks, BLOCK, target.upload(rows), values, indices, worst, largest)
    return target.download(values).reshape(shape)[()], target.download(indices).reshape(shape)[()]


def max_with_index(a: ArrayLike, axis: int | None = -1, *, target: str | Target = "cpu") -> tuple[Any, Any]:
    """`a.max(axis)` and `a.argmax(axis)` in one pass. The indices are int32."""
    return extreme_with_index(a, axis, True, choose_target(target))


def min_with_index(a: ArrayLike, axis: int | None = -1, *, target: str | Target = "cpu") -> tuple[Any, Any]:
    """`a.min(axis)` and `a.argmin(axis)` in one pass. The indices are int32."""
    return extreme_with_index(a, axis, False, choose_target(target))
