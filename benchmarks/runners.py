"""Times the workloads on one runner, checks the outputs, and prints the seconds as JSON. `compare` calls this."""

import argparse
import json
import sys
import time
import warnings
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from simt.checks.races.repeats import recent_launches
from simt.runtime.reruns import clean_reruns

if TYPE_CHECKING:
    from benchmarks.workloads import Workload

# Returns a function that launches once, and one that fetches the output.
Runner = Callable[["Workload"], tuple[Callable[[], Any], Callable[[], np.ndarray]]]


def on_cuda(workload: "Workload") -> Any:
    args = workload.fresh_args()
    return lambda: workload.kernel[workload.configuration](*args), lambda: args[workload.output]


def on_floor(workload: "Workload") -> Any:
    out = workload.fresh_args()[workload.output]
    return lambda: workload.floor(out), lambda: out


@cache
def opencl() -> Any:
    import pyopencl

    context = pyopencl.create_some_context(interactive=False)
    source = Path(__file__).with_name("kernels.cl").read_text()
    return pyopencl, pyopencl.CommandQueue(context), pyopencl.Program(context, source).build(cache_dir=False)


def on_oclgrind(workload: "Workload") -> Any:
    cl, queue, program = opencl()
    arrays = [arg for arg in workload.fresh_args() if isinstance(arg, np.ndarray)]
    buffers = [cl.Buffer(queue.context, cl.mem_flags.COPY_HOST_PTR, hostbuf=array) for array in arrays]
    grid, block = (np.atleast_1d(sizes) for sizes in workload.configuration[:2])
    kernel = cl.Kernel(program, workload.kernel.__name__)
    args = (queue, tuple((grid * block).tolist()), tuple(block.tolist()), *buffers, *map(np.int32, workload.sizes))

    def fetch() -> np.ndarray:
        cl.enqueue_copy(queue, arrays[workload.output], buffers[workload.output])
        return arrays[workload.output]

    return lambda: kernel(*args).wait(), fetch


RUNNERS: dict[str, Runner] = {"simt": on_cuda, "numba": on_cuda, "oclgrind": on_oclgrind, "floor": on_floor}


def forget_launches() -> None:
    """Or the checks would know a run from the last."""
    recent_launches.cache_clear()
    clean_reruns.cache_clear()


def best_time(runner: Runner, workload: "Workload") -> float:
    """The best of up to seven runs, stopping once they have taken two seconds."""
    wanted = workload.fresh_args()[workload.output]
    workload.floor(wanted)
    times: list[float] = []
    while len(times) < 7 and sum(times) < 2:
        launch, fetch = runner(workload)
        forget_launches()
        start = time.perf_counter()
        for _ in range(workload.launches):
            launch()
        times.append(time.perf_counter() - start)
        np.testing.assert_array_equal(fetch(), wanted, err_msg=workload.name)
    return min(times)


def serve_numbas_simulator() -> None:
    """Has the same kernels decorated by numba's simulator, which NUMBA_ENABLE_CUDASIM must have switched on."""
    from numba import cuda

    import simt.gpu.targets

    simt.cuda = sys.modules["simt.cuda"] = cuda


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runner", choices=RUNNERS)
    parser.add_argument("size", choices=["small", "large"])
    parser.add_argument("names", nargs="*")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    warnings.simplefilter("ignore")
    if args.runner == "numba":
        serve_numbas_simulator()
    from benchmarks.workloads import workloads

    seconds = {
        workload.name: best_time(RUNNERS[args.runner], workload)
        for workload in workloads(args.size == "large", args.seed)
        if workload.name in (args.names or [workload.name]) and not (workload.beyond_numba and args.runner == "numba")
    }
    print(json.dumps(seconds))


if __name__ == "__main__":
    main()
