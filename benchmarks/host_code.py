"""What chapter 13's lessons gain on a real GPU: `python benchmarks/host_code.py`. Each time is the median of five."""

import statistics
import time
from collections.abc import Callable
from typing import Any

import numpy as np

from simt.course import catalog
from simt.course.answers import Answer
from simt.course.host.python import PythonFunction
from simt.python.bridge.driver import card_name, on_gpu
from simt.python.bridge.rebinding import to_numba

ROWS, COLUMNS = 32, 1 << 21
REPEATS = 5


def load(name: str, solved: bool = True) -> tuple[catalog.Entry, dict[str, Any]]:
    entry = catalog.find(name)
    return entry, Answer.from_text(entry, entry.solution if solved else entry.stub, f"{name} {solved}").load()


def measure(cuda: Any) -> None:
    def timed(what: str, work: Callable[..., object], *args: Any) -> None:
        times = []
        for _ in range(1 + REPEATS):  # The first compiles.
            started = time.perf_counter()
            work(*args)
            cuda.synchronize()
            times.append(time.perf_counter() - started)
        print(f"{what:<50}{1000 * statistics.median(times[1:]):8.2f} ms")

    def function(name: str, solved: bool = True) -> Callable[..., None]:
        return PythonFunction(*load(name, solved)).for_numba(cuda)

    ordinary = np.repeat(np.arange(1, ROWS + 1, dtype=np.float32), COLUMNS).reshape(ROWS, COLUMNS)
    a, out = cuda.pinned_array_like(ordinary), cuda.pinned_array_like(ordinary)
    a[:] = ordinary
    work, other = cuda.to_device(a), cuda.to_device(a)
    print(f"{card_name()}, {ROWS} rows of {COLUMNS:,} float32 cells: {a.nbytes >> 20} MiB")

    timed("copy in, from ordinary memory", work.copy_to_device, ordinary)
    timed("copy in, from pinned memory", work.copy_to_device, a)
    timed(
        "one launch of add_next",
        to_numba(load("copies")[1]["add_next"])[a.size // 128, 128],
        other.ravel(),
        work.ravel(),
    )
    timed("overlap, as given", function("overlap", solved=False), out, a, work)
    timed("overlap, solved", function("overlap"), out, a, work)
    timed("overlap, solved, on ordinary memory", function("overlap"), ordinary.copy(), ordinary, work)
    timed("staging, solved", function("staging"), ordinary[0].copy(), ordinary, other[0], other[1])
    for solved in (False, True):
        timed(f"stream_race, {'solved' if solved else 'as given'}", function("stream_race", solved), out, a, work[:2])
        print(f"  wrong rows in the last run: {(out != -a).any(axis=1).sum()} of {ROWS}")


if __name__ == "__main__":
    with on_gpu() as gpu:
        measure(gpu)
