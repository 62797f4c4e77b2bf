"""A bitonic sort of each row, which also tells where each value came from.

The network merges sorted runs of 1 into runs of 2, those into runs of 4, and so on. Every other run is sorted
backwards, so two neighbours together rise and then fall. Such a pair is merged by ordering elements half a run apart,
then a quarter, down to 1. Which elements meet never depends on the data, so a thread can take a pair at every step.

Rows are padded to a power of two. A row that fits in a block's shared memory is sorted there. A longer one is cut
into tiles, and only the steps that reach across tiles go through global memory, a launch each.
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from simt import cuda
from simt.gpu.targets import Target, choose_target
from simt.kernels.rows import as_rows, locate

TILE = 2048  # Two elements for each thread of the largest block.
PADDING = -1  # The index of an element that only fills the row up. It sorts after every real one.
SHARED_BYTES_PER_ELEMENT = 8 + 4  # The widest key, and an index.


@cuda.jit(device=True)
def less(a: Any, b: Any) -> bool:
    """As in NumPy's sort, NaN is greater than every number."""
    return (a < b) | ((a == a) & (b != b))


@cuda.jit(device=True)
def order_pair(keys: Any, indices: Any, pair: int, distance: int, backwards: bool, descending: bool) -> None:
    """One comparator of the network: the pair-th two elements that lie `distance` apart."""
    left = 2 * pair - (pair & (distance - 1))
    right = left + distance
    a, a_index = keys[left], indices[left]
    b, b_index = keys[right], indices[right]
    a_leads = less(b, a) if descending else less(a, b)
    in_order = (a_leads & (a_index != PADDING)) | (b_index == PADDING)
    if in_order == backwards:
        a, a_index, b, b_index = b, b_index, a, a_index
    keys[left], indices[left] = a, a_index
    keys[right], indices[right] = b, b_index


@cuda.jit(device=True)
def runs_backwards(pair: int, run: int) -> bool:
    """Whether this pair of a row lies in an odd-numbered run."""
    return (pair & (run // 2)) != 0


@cuda.jit(device=True)
def shared_tile(a: Any) -> Any:
    """Two keys and two indices for each thread, one array after the other in dynamic shared memory."""
    size = 2 * cuda.blockDim.x
    return cuda.shared.array(0, a.dtype)[:size], cuda.shared.array(0, np.int32)[2 * size : 3 * size]


@cuda.jit(device=True)
def merge_in_shared(keys: Any, indices: Any, pair: int, first_run: int, last_run: int, descending: bool) -> None:
    """Every step that stays inside a tile, for runs from `first_run` to `last_run` long."""
    run = first_run
    while run <= last_run:
        backwards = runs_backwards(pair, run)
        distance = min(run, keys.size) // 2
        while distance > 0:
            cuda.syncthreads()  # Even a lone warp needs it: its lanes do not have to move in step.
            order_pair(keys, indices, cuda.threadIdx.x, distance, backwards, descending)
            distance //= 2
        run *= 2
    cuda.syncthreads()


@cuda.jit(device=True)
def fill(keys: Any, indices: Any, i: int, row: Any) -> None:
    if i < row.size:
        keys[i], indices[i] = row[i], i
    else:
        keys[i], indices[i] = 0, PADDING


@cuda.jit
def sort_short_rows(a: Any, sorted_keys: Any, sorted_indices: Any, descending: bool) -> None:
    """A block sorts a row."""
    keys, indices = shared_tile(a)
    outer, inner = locate(a, cuda.blockIdx.x)
    thread = cuda.threadIdx.x
    for i in range(thread, keys.size, cuda.blockDim.x):
        fill(keys, indices, i, a[outer, :, inner])
    merge_in_shared(keys, indices, thread, 2, keys.size, descending)
    for i in range(thread, a.shape[1], cuda.blockDim.x):
        sorted_keys[outer, i, inner] = keys[i]
        sorted_indices[outer, i, inner] = indices[i]


@cuda.jit(device=True)
def row_and_pair(keys: Any) -> Any:
    """The kernels for long rows have a thread for every two elements of every row."""
    pairs = keys.shape[1] // 2
    return cuda.grid(1) // pairs, cuda.grid(1) % pairs


@cuda.jit
def fill_long_rows(a: Any, keys: Any, indices: Any) -> None:
    row, pair = row_and_pair(keys)
    outer, inner = locate(a, row)
    for i in range(pair, keys.shape[1], keys.shape[1] // 2):
        fill(keys[row], indices[row], i, a[outer, :, inner])


@cuda.jit
def merge_within_tiles(keys: Any, indices: Any, first_run: int, last_run: int, descending: bool) -> None:
    """A block takes a tile into shared memory, does every step that it can there, and puts it back."""
    row, pair = row_and_pair(keys)
    tile_keys, tile_indices = shared_tile(keys)
    start = 2 * (pair - cuda.threadIdx.x)
    for i in range(cuda.threadIdx.x, TILE, cuda.blockDim.x):
        tile_keys[i], tile_indices[i] = keys[row, start + i], indices[row, start + i]
    merge_in_shared(tile_keys, tile_indices, pair, first_run, last_run, descending)
    for i in range(cuda.threadIdx.x, TILE, cuda.blockDim.x):
        keys[row, start + i], indices[row, start + i] = tile_keys[i], tile_indices[i]


@cuda.jit
def merge_across_tiles(keys: Any, indices: Any, run: int, distance: int, descending: bool) -> None:
    """One step of the network. Blocks share no barrier, so the end of the launch serves as one."""
    row, pair = row_and_pair(keys)
    order_pair(keys[row], indices[row], pair, distance, runs_backwards(pair, run), descending)


def sort_in_blocks(rows: np.ndarray, padded: int, descending: bool, target: Target) -> tuple[Any, Any]:
    outer, _, inner = rows.shape
    keys, indices = target.empty(rows.shape, rows.dtype), target.empty(rows.shape, np.int32)
    args = target.upload(rows), keys, indices, descending
    target.launch(sort_short_rows, outer * inner, padded // 2, *args, shared_bytes=padded * SHARED_BYTES_PER_ELEMENT)
    return target.download(keys), target.download(indices)


def sort_across_blocks(rows: np.ndarray, padded: int, descending: bool, target: Target) -> tuple[Any, Any]:
    outer, length, inner = rows.shape
    keys, indices = target.empty((outer * inner, padded), rows.dtype), target.empty((outer * inner, padded), np.int32)
    blocks, threads, tile_bytes = keys.size // TILE, TILE // 2, TILE * SHARED_BYTES_PER_ELEMENT

    target.launch(fill_long_rows, blocks, threads, target.upload(rows), keys, indices)
    target.launch(merge_within_tiles, blocks, threads, keys, indices, 2, TILE, descending, shared_bytes=tile_bytes)
    run = TILE
    while run < padded:
        distance, run = run, 2 * run
        while distance >= TILE:
            target.launch(merge_across_tiles, blocks, threads, keys, indices, run, distance, descending)
            distance //= 2
        target.launch(merge_within_tiles, blocks, threads, keys, indices, run, run, descending, shared_bytes=tile_bytes)

    def laid_out_like_rows(array: Any) -> np.ndarray:
        return target.download(array)[:, :length].reshape(outer, inner, length).swapaxes(1, 2).copy()

    return laid_out_like_rows(keys), laid_out_like_rows(indices)


def sort_with_index(
    a: ArrayLike, axis: int | None = -1, descending: bool = False, *, target: str | Target = "cpu"
) -> tuple[np.ndarray, np.ndarray]:
    """`np.sort(a, axis)`, and the int32 index that each value had along the axis.

    NaN comes last, or first when descending. Equal values come in the network's order, not necessarily the input's.
    """
    machine = choose_target(target)
    rows, before, after = as_rows(a, axis)
    length = rows.shape[1]
    shape = (*before, length, *after)
    if rows.size == 0:
        return np.empty(shape, rows.dtype), np.empty(shape, np.int32)

    padded = max(2, 1 << (length - 1).bit_length())
    sort = sort_in_blocks if padded <= TILE else sort_across_blocks
    keys, indices = sort(rows, padded, bool(descending), machine)
    return keys.reshape(shape), indices.reshape(shape)
