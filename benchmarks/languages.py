"""Each workload in CUDA C++ beside its numba twin, as a Markdown table: `python -m benchmarks.languages`.

The two take turns, and each one's time is its least processor time. It needs the `cpp` extra.
"""

import argparse
import gc
import os
import time
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

import simt
from benchmarks.compare import shown
from benchmarks.runners import Runner, on_cuda
from benchmarks.workloads import Workload, workloads

TURNS = 5


@cache
def kernels() -> Any:
    from simt.cpp.kernels_file import KernelsFile

    return KernelsFile(Path(__file__).with_name("kernels.cu"))


def on_cpp(workload: Workload) -> Any:
    kernel, args = kernels()[workload.kernel.__name__], workload.fresh_args()
    return lambda: kernel[workload.configuration](*args, *workload.sizes), lambda: args[workload.output]


def seconds(runner: Runner, workload: Workload, wanted: np.ndarray) -> float:
    launch, fetch = runner(workload)
    gc.collect()  # Or one of the two may pay for the other's garbage at every turn.
    start = time.process_time()
    for _ in range(workload.launches):
        launch()
    taken = time.process_time() - start
    np.testing.assert_array_equal(fetch(), wanted, err_msg=workload.name)
    return taken


def edited_kernel() -> float:
    """Processor time, clang's included, from a text that it has not seen to the result."""
    text = f"__global__ void k(int *out) {{ out[threadIdx.x] = threadIdx.x; }} // {time.time_ns()}"
    start = sum(os.times()[:4])
    simt.cpp(text).k[1, 32](np.zeros(32, np.int32))
    return sum(os.times()[:4]) - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="workloads to run; all by default")
    parser.add_argument("--size", choices=["large", "small"], action="append")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    for size in args.size or ["large", "small"]:
        print(f"| {size.capitalize()} | numba, ms | C++, ms | Ratio |\n|---|--:|--:|--:|")
        for workload in workloads(size == "large", args.seed):
            if workload.name in (args.names or [workload.name]):
                workload.floor(wanted := workload.fresh_args()[workload.output])
                turns = [[seconds(runner, workload, wanted) for runner in (on_cuda, on_cpp)] for _ in range(TURNS)]
                numba, cpp = np.min(turns, axis=0) * 1e3
                print(f"| {workload.name} | {shown(numba)} | {shown(cpp)} | {cpp / numba:.2f} |", flush=True)
        print()
    print(f"An edited kernel gives its result in {min(edited_kernel() for _ in range(TURNS)):.2f} s.")


if __name__ == "__main__":
    main()
