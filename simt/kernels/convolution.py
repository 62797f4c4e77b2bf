"""A one-dimensional convolution through shared memory.

A thread makes one output from the elements at and after its own, so neighbours read almost the same ones. The block
therefore loads them once: its own stretch of the input, and a halo from the next block's. Taps are taken a blockful
at a time, which keeps the halo no longer than the stretch however many there are.
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from simt import cuda
from simt.errors import ArgumentError
from simt.gpu.targets import Target, choose_target
from simt.kernels.rows import blocks_for, real_array

BLOCK = 256
WINDOW = 2 * BLOCK - 1


@cuda.jit
def convolve(a: Any, taps: Any, out: Any, zero: Any) -> None:
    """The sum is kept in the type of `zero`."""
    window = cuda.shared.array(WINDOW, a.dtype)
    weights = cuda.shared.array(BLOCK, taps.dtype)
    i, thread = cuda.grid(1), cuda.threadIdx.x

    total = zero
    for first in range(0, taps.size, BLOCK):
        count = min(BLOCK, taps.size - first)
        start = i + first
        if start < a.size:
            window[thread] = a[start]
        if thread < count - 1 and start + BLOCK < a.size:
            window[thread + BLOCK] = a[start + BLOCK]
        if thread < count:
            weights[thread] = taps[first + thread]
        cuda.syncthreads()

        for j in range(count):
            if start + j < a.size:  # Padding with zeros would not do: zero times an infinite tap is NaN.
                total += window[thread + j] * weights[j]
        cuda.syncthreads()

    if i < a.size:
        out[i] = total


def conv1d(a: ArrayLike, taps: ArrayLike, *, target: str | Target = "cpu") -> np.ndarray:
    """`out[i]` is the sum of `a[i + j] * taps[j]` for `i + j < len(a)`, in the type that NumPy gives `a * taps`."""
    machine = choose_target(target)
    signal, weights = real_array(a, "a"), real_array(taps, "taps")
    if signal.ndim != 1 or weights.ndim != 1:
        raise ArgumentError(f"a and taps must have one axis each; their shapes are {signal.shape} and {weights.shape}.")
    dtype = np.result_type(signal, weights)
    if signal.size == 0 or weights.size == 0:
        return np.zeros(signal.size, dtype)

    working = np.dtype(np.float32) if dtype == np.float16 else dtype  # A float16 sum stops growing at 2,048.
    reachable = weights[: signal.size]
    inputs = machine.upload(signal.astype(working)), machine.upload(reachable.astype(working))
    out = machine.empty(signal.size, dtype)
    machine.launch(convolve, blocks_for(signal.size, BLOCK), BLOCK, *inputs, out, working.type(0))
    return machine.download(out)
