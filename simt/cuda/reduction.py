"""cuda.reduce. Values are combined in numba.cuda's order, so a floating-point sum rounds as it does on a GPU."""

from collections.abc import Callable
from typing import Any

import numpy as np

from simt import cuda
from simt.errors import ArgumentError
from simt.limits import WARP_SIZE

BLOCK = 4 * WARP_SIZE
MAX_BLOCKS = 64


def _block_reduction(combine: Any, dtype: np.dtype) -> Any:
    """A kernel that leaves one value for each block. It takes full blocks, or one block with a thread per value."""

    @cuda.jit
    def reduce_blocks(values: Any, partials: Any, init: Any, include_init: bool) -> None:
        cells = cuda.shared.array(BLOCK, dtype)
        thread, threads = cuda.threadIdx.x, cuda.blockDim.x
        lane = thread % WARP_SIZE
        total = values[cuda.grid(1)]
        for i in range(cuda.grid(1) + cuda.gridsize(1), values.size, cuda.gridsize(1)):
            total = combine(total, values[i])
        cells[thread] = total
        cuda.syncthreads()

        # Each warp leaves its result in its first cell: by a tree, or one by one in the last warp of a short block.
        if threads == BLOCK or thread - lane + WARP_SIZE < threads:
            for distance in (16, 8, 4, 2, 1):
                if lane < distance:
                    cells[thread] = combine(cells[thread], cells[thread + distance])
                cuda.syncwarp()
        elif lane == 0:
            for other in range(thread + 1, threads):
                cells[thread] = combine(cells[thread], cells[other])
        cuda.syncthreads()

        if thread == 0:
            if threads == BLOCK:
                cells[0] = combine(cells[0], cells[2 * WARP_SIZE])
                cells[WARP_SIZE] = combine(cells[WARP_SIZE], cells[3 * WARP_SIZE])
                cells[0] = combine(cells[0], cells[WARP_SIZE])
            else:
                total = cells[0]
                for other in range(WARP_SIZE, threads, WARP_SIZE):
                    total = combine(total, cells[other])
                cells[0] = total
            if include_init and cuda.blockIdx.x == 0:
                cells[0] = combine(cells[0], init)
            partials[cuda.blockIdx.x] = cells[0]

    return reduce_blocks


class Reduce:
    """Turns a function of two values into one that reduces a 1-D array."""

    def __init__(self, functor: Callable[[Any, Any], Any]) -> None:
        self._combine = cuda.jit(device=True)(getattr(functor, "py_func", functor))
        self._kernels: dict[np.dtype, Any] = {}

    def __call__(self, arr: Any, size: int | None = None, res: Any = None, init: Any = 0, stream: Any = 0) -> Any:
        """Reduces `init` and the first `size` elements. With `res`, the result goes to `res[0]` on the device."""
        if arr.ndim != 1:
            raise ArgumentError(f"cuda.reduce can only support 1D arrays, and this one is {arr.ndim}-D.")
        values = cuda.to_device(arr[:size], stream)
        init = values.dtype.type(init)
        if values.size == 0:
            return init
        if values.dtype not in self._kernels:
            self._kernels[values.dtype] = _block_reduction(self._combine, values.dtype)
        kernel = self._kernels[values.dtype]

        whole, rest = divmod(values.size, BLOCK)
        blocks = min(whole, MAX_BLOCKS)
        partials = cuda.device_array(blocks + (rest > 0), values.dtype)
        if blocks:
            kernel[blocks, BLOCK, stream](values[: whole * BLOCK], partials, init, True)
        if rest:
            kernel[1, rest, stream](values[-rest:], partials[blocks:], init, not blocks)
        if partials.size > 1:
            kernel[1, partials.size, stream](partials, partials, init, False)
        if res is None:
            return partials[0]
        res[:1].copy_to_device(partials[:1], stream)
        return None
