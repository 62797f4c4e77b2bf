"""Runs and times one configured launch on the GPU."""

from statistics import median
from typing import Any

import numpy as np

from simt import cuda
from simt.gpu.arguments import Arguments
from simt.gpu.bridge import to_numba
from simt.gpu.driver import card_name, on_gpu
from simt.runtime.kernel import jit

TIMED_LAUNCHES = 5


@jit
def _keep_busy() -> None:
    for _ in range(4):
        cuda.nanosleep(500_000)


class Hardware:
    """Raises NoGpuError where there is none."""

    def __init__(self) -> None:
        self.card = card_name()

    def run(self, launch: Any, arguments: Arguments) -> dict[str, np.ndarray]:
        with on_gpu() as gpu:
            copy, fetch = arguments.for_gpu(gpu)
            _configured(launch)(*copy.args)
            return fetch()

    def milliseconds(self, launch: Any, arguments: Arguments) -> float:
        """The median time between two CUDA events around the kernel, each time on fresh inputs."""
        times = []
        with on_gpu() as gpu:
            configured = _configured(launch)
            for _ in range(TIMED_LAUNCHES):
                copy, _fetch = arguments.for_gpu(gpu)
                start, end = gpu.event(), gpu.event()
                # Python takes longer to launch a small kernel than the GPU to run it. Queue up behind other work.
                to_numba(_keep_busy)[1, 1]()
                start.record()
                configured(*copy.args)
                end.record()
                end.synchronize()
                times.append(start.elapsed_time(end))
        return median(times)


def _configured(launch: Any) -> Any:
    geometry = launch.geometry
    return to_numba(launch.kernel)[geometry.grid, geometry.block, 0, geometry.shared_bytes]
