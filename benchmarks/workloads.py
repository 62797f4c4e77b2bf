"""The launches that are timed, in a small and a large size. Inputs are whole numbers, so all results are exact."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from benchmarks import floors, kernels
from simt.kernels.convolution import convolve
from simt.kernels.reduction import block_reduction
from simt.kernels.sort import SHARED_BYTES_PER_ELEMENT, sort_short_rows


@dataclass
class Workload:
    name: str
    kernel: Any
    configuration: tuple[Any, ...]
    args: tuple[Any, ...]
    floor: Callable[[np.ndarray], None]  # Fills a zeroed output.
    sizes: tuple[int, ...] = ()  # OpenCL arrays do not know their lengths.
    output: int = 0  # Which argument.
    launches: int = 1
    beyond_numba: bool = False  # Its simulator lacks shuffles, and dynamic shared arrays of a NumPy type.

    def fresh_args(self) -> list[Any]:
        return [arg.copy() if isinstance(arg, np.ndarray) else arg for arg in self.args]


def workloads(large: bool, seed: int) -> Iterator[Workload]:
    rng = np.random.default_rng(seed)
    n, side = (1 << 20, 256) if large else (1 << 12, 32)
    whole = rng.integers(1, 256, n, np.int32)
    real = whole.astype(np.float32)

    def simple(name: str, configuration: tuple[Any, ...], a: np.ndarray, out: Any = None, **options: Any) -> Workload:
        floor, out = getattr(floors, name), np.zeros(a.shape if out is None else out, a.dtype)
        return Workload(name, getattr(kernels, name), configuration, (out, a), lambda out: floor(out, a), **options)

    yield simple("add", (n // 256, 256), real, sizes=(n,))
    yield simple("tree_sum", (n // 256, 256), real, n // 256)
    yield simple("matmul", ((side // 16,) * 2, (16, 16)), real[: side * side].reshape(side, side), sizes=(side,))
    yield simple("bitonic", (n // 1024, 128), real[: n // 4])
    yield simple("histogram", (n // 1024, 256), whole, 256, sizes=(n,))
    yield simple("collatz", (n // 1024, 256), whole[: n // 4])
    yield simple("shuffle_scan", (n // 256, 256), whole, beyond_numba=True)
    yield simple("long_loop", (1, 32), whole, 32, sizes=(n,))

    rows = real.reshape(-1, 1024, 1)
    maxima = np.zeros(len(rows), np.float32), np.zeros(len(rows), np.int32), np.float32(-np.inf), True
    yield Workload(
        *("row_max", block_reduction, (len(rows), 512), (rows, *maxima), lambda out: floors.row_maxima(out, rows)),
        sizes=(1024,),
        output=2,
        beyond_numba=True,
    )

    short = real[: n // 4].reshape(-1, 1024 if large else 256, 1)
    length = short.shape[1]
    configuration = (len(short), length // 2, 0, length * SHARED_BYTES_PER_ELEMENT)
    args = short, np.zeros_like(short), np.zeros(short.shape, np.int32), False
    yield Workload(
        "row_sort",
        sort_short_rows,
        configuration,
        args,
        lambda out: floors.sorted_rows(out, short),
        (length,),
        1,
        beyond_numba=True,
    )

    signal, taps = real[: n - 100], real[:9]
    args = signal, taps, np.zeros_like(signal), np.float32(0)
    yield Workload(
        "conv1d", convolve, (n // 256, 256), args, lambda out: floors.convolve(out, signal, taps), (signal.size, 9), 2
    )

    height = n // 8
    starts = np.concatenate([[0], rng.integers(0, 17, height).cumsum()]).astype(np.int32)
    columns = rng.integers(0, height, starts[-1], np.int32)
    matrix = starts, columns, rng.integers(0, 9, starts[-1]).astype(np.float32), real[:height]
    args = np.zeros(height, np.float32), *matrix
    yield Workload(
        "sparse", kernels.sparse, (height // 256, 256), args, lambda out: floors.sparse(out, *matrix), (height,)
    )

    blocks = 64 if large else 2
    args = np.zeros(1, np.int32), np.zeros(1, np.int32)
    yield Workload("lock", kernels.lock, (blocks, 32), args, lambda out: floors.count(out, blocks * 32))

    tiny = simple("add", (1, 32), real[:32], sizes=(32,), launches=5000 if large else 50)
    tiny.name = "tiny_launches"
    yield tiny
