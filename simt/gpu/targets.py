"""The two machines behind `target="cpu"` and `target="gpu"`, so that host code is written once for both."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import numpy as np

from simt import cuda as simulated_cuda
from simt.errors import ArgumentError
from simt.python.bridge.driver import on_gpu, require_gpu
from simt.runtime.configuration import geometry_of


class Target:
    """The simulator, with every check on."""

    def session(self) -> AbstractContextManager[Any]:
        """Gives the `cuda` module of this machine."""
        return nullcontext(simulated_cuda)

    def upload(self, array: np.ndarray) -> Any:
        with self.session() as cuda:
            return cuda.to_device(array)

    def empty(self, shape: int | tuple[int, ...], dtype: Any) -> Any:
        with self.session() as cuda:
            return cuda.device_array(shape, dtype)

    def download(self, array: Any) -> np.ndarray:
        with self.session():
            return array.copy_to_host()

    def launch(self, kernel: Any, grid: Any, block: Any, *args: Any, shared_bytes: int = 0) -> None:
        kernel[grid, block, 0, shared_bytes](*args)

    def call(self, function: Any, cases: Sequence[dict[str, Any]]) -> None:
        """Calls a host function, which makes its own copies and launches, on each set of the host's arrays."""
        function.on_simulator(cases)


class GpuTarget(Target):
    """The GPU. Raises NoGpuError where there is none."""

    def __init__(self) -> None:
        require_gpu()

    def session(self) -> AbstractContextManager[Any]:
        return on_gpu()

    def launch(self, kernel: Any, grid: Any, block: Any, *args: Any, shared_bytes: int = 0) -> None:
        with self.session() as cuda:
            kernel.on_gpu(geometry_of(grid, block, shared_bytes))(*args)
            cuda.synchronize()

    def call(self, function: Any, cases: Sequence[dict[str, Any]]) -> None:
        function.on_gpu(cases)


def choose_target(target: str | Target) -> Target:
    if isinstance(target, Target):
        return target
    if target not in ("cpu", "gpu"):
        raise ArgumentError(f'target must be "cpu" or "gpu", not {target!r}.')
    return GpuTarget() if target == "gpu" else Target()
