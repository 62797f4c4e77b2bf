"""Each workload in CUDA C++ beside its numba twin, as a Markdown table: `python -m benchmarks.languages`.

The two take turns, and each one's time is its least processor time. It needs the `cpp` extra.
"""

import argparse
import gc
import os
import time
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks import irregular
from benchmarks.compare import shown
from benchmarks.runners import Runner, forget_launches, on_cuda
from benchmarks.workloads import Workload, workloads
from simt.cpp.kernels_file import KernelsFile
from simt.reports.findings import Outcome
from simt.runtime import hooks
from simt.runtime.kernel import Launch

TURNS = 5
SIZES = ["large", "small", "irregular"]


@cache
def kernels(name: str = "kernels.cu") -> KernelsFile:
    return KernelsFile(Path(__file__).with_name(name))


def on_cpp(workload: Workload) -> Any:
    kernel, args = kernels()[workload.kernel.__name__], workload.fresh_args()
    return lambda: kernel[workload.configuration](*args, *workload.sizes), lambda: args[workload.output]


def seconds(runner: Runner, workload: Workload, wanted: np.ndarray) -> float:
    launch, fetch = runner(workload)
    forget_launches()
    gc.collect()  # Or one of the two may pay for the other's garbage at every turn.
    start = time.process_time()
    for _ in range(workload.launches):
        launch()
    taken = time.process_time() - start
    np.testing.assert_array_equal(fetch(), wanted, err_msg=workload.name)
    return taken


def irregular_seconds(name: str, seed: int) -> tuple[float, float]:
    """For the second time, the workload's launches are handed to their twins."""
    twins, namespace = kernels("irregular.cu"), name.rstrip("_0123456789")

    def in_numba(launch: Launch, args: Sequence[Any]) -> Outcome:
        return launch.run(args)

    def in_cpp(launch: Launch, args: Sequence[Any]) -> Outcome:
        return replace(launch, kernel=twins[f"{namespace}::{launch.kernel.name}"]).run([*args, len(args[0])])

    def least(interceptor: hooks.Interceptor) -> float:
        with hooks.intercept(interceptor):
            return irregular.least_seconds(irregular.WORKLOADS[name](np.random.default_rng(seed)))

    return least(in_numba), least(in_cpp)


def print_row(name: str, numba: float, cpp: float) -> None:
    print(f"| {name} | {shown(numba * 1e3)} | {shown(cpp * 1e3)} | {cpp / numba:.2f} |", flush=True)


def edited_kernel() -> float:
    """Processor time, clang's included, from a text that it has not seen to the result."""
    text = f"__global__ void k(int *out) {{ out[threadIdx.x] = threadIdx.x; }} // {time.time_ns()}"
    start = sum(os.times()[:4])
    KernelsFile(text).k[1, 32](np.zeros(32, np.int32))
    return sum(os.times()[:4]) - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="workloads to run; all by default")
    parser.add_argument("--size", choices=SIZES, action="append")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    for size in args.size or SIZES:
        print(f"| {size.capitalize()} | numba, ms | C++, ms | Ratio |\n|---|--:|--:|--:|")
        for name in irregular.WORKLOADS if size == "irregular" else ():
            if name in (args.names or [name]):
                print_row(name, *irregular_seconds(name, args.seed))
        for workload in workloads(size == "large", args.seed) if size != "irregular" else ():
            if workload.name in (args.names or [workload.name]):
                workload.floor(wanted := workload.fresh_args()[workload.output])
                turns = [[seconds(runner, workload, wanted) for runner in (on_cuda, on_cpp)] for _ in range(TURNS)]
                print_row(workload.name, *np.min(turns, axis=0))
        print()
    print(f"An edited kernel gives its result in {min(edited_kernel() for _ in range(TURNS)):.2f} s.")


if __name__ == "__main__":
    main()
