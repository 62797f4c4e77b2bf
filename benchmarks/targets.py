"""Latency, growth and memory, each beside its target: `python -m benchmarks.targets`. Memory needs a Unix."""

import importlib.util
import inspect
import itertools
import subprocess
import sys
import tempfile
import time
import timeit
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks import kernels
from simt import cuda
from simt.kernels import max_with_index, sort_with_index

TINY_SCRIPT = """
import numpy as np
from simt import cuda

@cuda.jit
def double(a):
    a[cuda.grid(1)] *= 2

double[1, 32](np.ones(32))
"""
PEAK_MEMORY = """
import resource, sys
import numpy as np
from simt import cuda
from benchmarks import kernels

@cuda.jit
def smooth(a, steps):
    t = cuda.grid(1)
    for step in range(steps):
        neighbour = a[t ^ (step & 63)]
        cuda.syncthreads()
        a[t] = (a[t] + neighbour) // 2
        cuda.syncthreads()

{launch}
print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10))
"""


def best(action: Callable[[], object], repeat: int = 5) -> float:
    return min(timeit.repeat(action, number=1, repeat=repeat))


def edit_to_result(folder: Path) -> float:
    """Saves a changed 30-line kernel, imports it and launches it."""
    source = inspect.getsource(kernels.bitonic.py_func) + "    if t == 0:\n        out[0] += {0}\n" * 5
    assert len(source.splitlines()) >= 30
    a, times = np.random.default_rng(0).random(256, np.float32), []
    for edit in range(10):
        path = folder / f"edit{edit}.py"
        path.write_text("import numpy as np\nfrom simt import cuda\n" + source.format(edit))
        start = time.perf_counter()
        spec = importlib.util.spec_from_file_location(path.stem, path)
        module = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
        module.bitonic[1, 128](np.zeros_like(a), a)
        times.append(time.perf_counter() - start)
    return min(times)


def growth(kernel: cuda.dispatcher.CUDADispatcher, outputs_per_block: int) -> float:
    """The worst ratio of times for ten times the threads, from 25,600 to 25.6 million."""
    times = []
    for blocks in (100, 1000, 10_000, 100_000):
        a, out = np.ones(blocks * 256, np.float32), np.zeros(blocks * outputs_per_block, np.float32)
        times.append(best(partial(kernel[blocks, 256], out, a), 3))
    return max(later / earlier for earlier, later in itertools.pairwise(times))


def peak_megabytes(launch: str) -> float:
    return float(subprocess.check_output([sys.executable, "-c", PEAK_MEMORY.format(launch=launch)]))


def measurements(folder: Path) -> Iterator[tuple[str, str, str]]:
    # First, because a child process starts from its parent's peak.
    add = "kernels.add[2**16, 256](np.ones(2**24, np.float32), np.ones(2**24, np.float32))"
    yield "Peak memory, add of 16 million threads", f"{peak_megabytes(add):.0f} MB", f"{5 * 128 + 300} MB"
    short, long = (peak_megabytes(f"smooth[16, 256](np.arange(4096), {steps})") for steps in (500, 5000))
    yield "Peak memory, 500 and 5,000 steps in place", f"{short:.0f} and {long:.0f} MB", "no growth"
    yield "Edit a 30-line kernel, to its checked result", f"{edit_to_result(folder) * 1e3:.1f} ms", "20 ms"
    a, out = np.ones(32, np.float32), np.zeros(32, np.float32)
    yield "Relaunch a one-warp kernel", f"{best(lambda: kernels.add[1, 32](out, a), 200) * 1e3:.2f} ms", "0.5 ms"
    script = folder / "tiny.py"
    script.write_text(TINY_SCRIPT)
    seconds = best(lambda: subprocess.check_call([sys.executable, "-m", "simt", "run", script]))
    yield "`simt run` of a tiny script, whole process", f"{seconds:.2f} s", "0.4 s"
    rows = np.random.default_rng(0).random((1024, 1024), np.float32)
    yield "`max_with_index`, 1,024 rows of 1,024", f"{best(lambda: max_with_index(rows), 3):.2f} s", "2 s"
    yield "`sort_with_index`, 1,024 rows of 1,024", f"{best(lambda: sort_with_index(rows), 3):.2f} s", "5 s"
    for kernel, outputs_per_block in ((kernels.add, 256), (kernels.tree_sum, 1)):
        yield f"Ten times the threads: {kernel.__name__}", f"{growth(kernel, outputs_per_block):.1f}x", "12x"


def main() -> None:
    print("| Measure | simt | Target |\n|---|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        for row in measurements(Path(folder)):
            print(f"| {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    main()
