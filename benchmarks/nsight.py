"""simt's counts of sectors and bank conflicts, beside the hardware counters that Nsight Compute reads.

python -m benchmarks.nsight            the table, from the recorded counters
python -m benchmarks.nsight --record   on a GPU with `ncu` on the PATH: reads the counters again
"""

import argparse
import csv
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import simt
from simt import cuda, files
from simt.gpu.targets import GpuTarget
from simt.python.bridge.driver import describe_gpu
from simt.python.bridge.fingerprint import describe
from simt.runtime.digests import digest

RECORDED = Path(__file__).with_suffix(".json")
FORMAT = 1
CELLS = 1100
# Each of simt's counts is the sum of a counter for loads and one for stores.
METRICS = {
    "global_requests": "l1tex__t_requests_pipe_lsu_mem_global_op_{}.sum",
    "sectors": "l1tex__t_sectors_pipe_lsu_mem_global_op_{}.sum",
    "bank_conflicts": "l1tex__data_bank_conflicts_pipe_lsu_mem_shared_op_{}.sum",
}


class Walk(NamedTuple):
    """Thread t touches cell `t % period // together * stride + offset`."""

    stride: int = 1
    offset: int = 0
    together: int = 1
    period: int = 32


@cuda.jit(device=True)
def cell(walk: Any) -> int:
    stride, offset, together, period = walk
    return cuda.threadIdx.x % period // together * stride + offset


@cuda.jit(device=True)
def filled_tile(a: Any) -> Any:
    tile = cuda.shared.array(CELLS, a.dtype)
    for i in range(cuda.threadIdx.x, CELLS, cuda.blockDim.x):
        tile[i] = i
    cuda.syncthreads()
    return (tile,)  # numba.cuda lets a device function return its own array only inside a tuple.


@cuda.jit
def global_load(out: Any, a: Any, walk: Any) -> None:
    out[cuda.threadIdx.x] = a[cell(walk)]


@cuda.jit
def global_store(out: Any, a: Any, walk: Any) -> None:
    a[cell(walk)] = cuda.threadIdx.x


@cuda.jit
def shared_load(out: Any, a: Any, walk: Any) -> None:
    out[cuda.threadIdx.x] = filled_tile(a)[0][cell(walk)]


@cuda.jit
def shared_store(out: Any, a: Any, walk: Any) -> None:
    tile = filled_tile(a)[0]
    tile[cell(walk)] = 0
    cuda.syncthreads()
    out[cuda.threadIdx.x] = tile[cuda.threadIdx.x]


@cuda.jit
def same_cell_twice(out: Any, a: Any, walk: Any) -> None:
    out[cuda.threadIdx.x] = a[cell(walk)] * a[cell(walk)]


@cuda.jit
def shared_neighbours(out: Any, a: Any, walk: Any) -> None:
    tile, thread = filled_tile(a)[0], cuda.threadIdx.x
    out[thread] = tile[2 * thread] + tile[2 * thread + 1]


class Pattern(NamedTuple):
    kernel: Any
    dtype: str
    walk: Walk = Walk()
    threads: int = 32

    def arrays(self) -> tuple[np.ndarray, np.ndarray]:
        return np.zeros(self.threads, self.dtype), np.ones(CELLS, self.dtype)

    def fingerprint(self) -> str:
        return digest(describe(self))

    def simulated(self) -> dict[str, int]:
        total = simt.costs(self.kernel[1, self.threads], *self.arrays(), tuple(self.walk)).total
        return {name: getattr(total, name) for name in METRICS}


PATTERNS = {
    "global load, consecutive": Pattern(global_load, "float32"),
    "global load, off by one": Pattern(global_load, "float32", Walk(offset=1)),
    "global load, reversed": Pattern(global_load, "float32", Walk(-1, 31)),
    "global load, stride 2": Pattern(global_load, "float32", Walk(2)),
    "global load, stride 32": Pattern(global_load, "float32", Walk(32)),
    "global load, broadcast": Pattern(global_load, "float32", Walk(0)),
    "global load, 20 lanes": Pattern(global_load, "float32", threads=20),
    "global load, 1 byte": Pattern(global_load, "uint8"),
    "global load, 8 bytes": Pattern(global_load, "float64"),
    "global load, 8 bytes, stride 3": Pattern(global_load, "float64", Walk(3)),
    "global store, stride 4": Pattern(global_store, "float32", Walk(4)),
    "shared load, consecutive": Pattern(shared_load, "float32"),
    "shared load, stride 2": Pattern(shared_load, "float32", Walk(2)),
    "shared load, stride 32": Pattern(shared_load, "float32", Walk(32)),
    "shared load, stride 33": Pattern(shared_load, "float32", Walk(33)),
    "shared load, broadcast": Pattern(shared_load, "float32", Walk(0)),
    "shared load, 4 broadcasts in a bank": Pattern(shared_load, "float32", Walk(32, together=8)),
    "shared load, 1 byte": Pattern(shared_load, "uint8"),
    "shared load, 2 bytes, stride 32": Pattern(shared_load, "int16", Walk(32)),
    "shared load, 8 bytes": Pattern(shared_load, "float64"),
    "shared load, 8 bytes, stride 2": Pattern(shared_load, "float64", Walk(2)),
    "shared load, 8 bytes, stride 16": Pattern(shared_load, "float64", Walk(16)),
    "shared load, 8 bytes, broadcast": Pattern(shared_load, "float64", Walk(0)),
    "shared load, 8 bytes, half-warps alike, stride 2": Pattern(shared_load, "float64", Walk(2, period=16)),
    "shared load, 8 bytes, in pairs": Pattern(shared_load, "float64", Walk(together=2)),
    "shared load, 8 bytes, in pairs, stride 2": Pattern(shared_load, "float64", Walk(2, together=2)),
    "shared load, 8 bytes, in pairs, stride 16": Pattern(shared_load, "float64", Walk(16, together=2)),
    "shared store, stride 8": Pattern(shared_store, "float32", Walk(8)),
    "shared store, 8 bytes, stride 4": Pattern(shared_store, "float64", Walk(4)),
    "one global cell read twice": Pattern(same_cell_twice, "float32"),
}
# simt counts the accesses in the source. Here the compiler makes fewer.
OPTIMISED = {"two neighbouring shared cells": Pattern(shared_neighbours, "float32")}
EVERYTHING = PATTERNS | OPTIMISED


def launch_everything() -> None:
    gpu = GpuTarget()
    for pattern in EVERYTHING.values():
        gpu.launch(pattern.kernel, 1, pattern.threads, *map(gpu.upload, pattern.arrays()), tuple(pattern.walk))


def record() -> None:
    origin = describe_gpu()
    counters = {metric.format(access): name for name, metric in METRICS.items() for access in ("ld", "st")}
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder, "counters.csv")
        profiler = ["ncu", "--clock-control", "none", "--csv", "--log-file", str(log), "--metrics", ",".join(counters)]
        subprocess.run([*profiler, sys.executable, "-m", "benchmarks.nsight", "--launch"], check=True)
        rows = list(csv.DictReader(line for line in log.read_text().splitlines() if line.startswith('"')))
    counts = [dict.fromkeys(METRICS, 0) for _ in EVERYTHING]
    for row in rows:
        counts[int(row["ID"])][counters[row["Metric Name"]]] += int(row["Metric Value"].replace(",", ""))
    patterns = {
        name: {"fingerprint": pattern.fingerprint(), "counts": count}
        for (name, pattern), count in zip(EVERYTHING.items(), counts, strict=True)
    }
    files.write(RECORDED, json.dumps({"format": FORMAT, "origin": origin, "patterns": patterns}, indent=1) + "\n")


def measured(name: str) -> dict[str, int]:
    stored = json.loads(RECORDED.read_text())
    entry = stored["patterns"].get(name, {})
    if stored["format"] != FORMAT or entry.get("fingerprint") != EVERYTHING[name].fingerprint():
        raise SystemExit(f"The counters for {name!r} are stale. On a GPU, run: python -m benchmarks.nsight --record")
    return entry["counts"]


def print_table() -> None:
    print("| Pattern | Sectors: simt | GPU | Bank conflicts: simt | GPU |\n|---|--:|--:|--:|--:|")
    for name, pattern in EVERYTHING.items():
        sides = pattern.simulated(), measured(name)
        print("|", name, *(f"| {side[count]}" for count in ("sectors", "bank_conflicts") for side in sides), "|")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--record", dest="action", action="store_const", const=record, default=print_table)
    parser.add_argument(
        "--launch", dest="action", action="store_const", const=launch_everything, help=argparse.SUPPRESS
    )
    parser.parse_args().action()


if __name__ == "__main__":
    main()
