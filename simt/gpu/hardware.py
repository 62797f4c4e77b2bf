"""Runs and times one configured launch on the GPU."""

from statistics import median
from typing import Any

import numpy as np

from simt import cuda
from simt.gpu.arguments import Arguments
from simt.python.bridge.driver import card_name, on_gpu
from simt.python.dispatcher import jit
from simt.runtime.configuration import geometry_of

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
            launch.kernel.on_gpu(launch.geometry)(*copy.args)
            return fetch()

    def milliseconds(self, launch: Any, arguments: Arguments) -> float:
        """The median time between two CUDA events around the kernel, each time on fresh inputs."""
        times = []
        with on_gpu() as gpu:
            configured = launch.kernel.on_gpu(launch.geometry)
            for _ in range(TIMED_LAUNCHES):
                copy, _fetch = arguments.for_gpu(gpu)
                start, end = gpu.event(), gpu.event()
                # Python takes longer to launch a small kernel than the GPU to run it. Queue up behind other work.
                _keep_busy.on_gpu(geometry_of(1, 1))()
                start.record()
                configured(*copy.args)
                end.record()
                end.synchronize()
                times.append(start.elapsed_time(end))
        return median(times)
