"""The least time that `simt.costs` allows a launch, beside the time that an H100 took; and the card's occupancies.

python -m benchmarks.roofline            the table, from the recorded times
python -m benchmarks.roofline --record   on a GPU with `nvcc` on the PATH: measures again
"""

import argparse
import json
import subprocess
import tempfile
from collections.abc import Iterator
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

import simt
from benchmarks.roofline_kernels import CASES, CPP, GROUPS, Case, Cells
from simt import cuda, files
from simt.checks.roofline.bounds import Roofline
from simt.gpu.targets import GpuTarget
from simt.python.bridge.driver import describe_gpu
from simt.python.bridge.fingerprint import describe
from simt.runtime.configuration import geometry_of
from simt.runtime.digests import digest

RECORDED = Path(__file__).with_suffix(".json")
FILLING = 0x3C  # Bytes of this make a small positive number in every type.
LARGEST_ARRAY = 2**30
LAUNCHES, TRIES = 10, 5


@cache
def cpp_kernels() -> Any:
    return simt.cpp(CPP)  # type: ignore[operator]


def kernel_of(case: Case) -> Any:
    return cpp_kernels()[case.kernel] if isinstance(case.kernel, str) else case.kernel


def fingerprint(case: Case) -> str:
    return digest([describe(case), CPP.read_text() if isinstance(case.kernel, str) else ""])


def arguments(case: Case, blocks: int, memories: list[Any]) -> list[Any]:
    """Each array is the start of one of the memories."""

    def array(cells: Cells, memory: Any) -> Any:
        dtype = np.dtype(cells.dtype)
        return memory[: int(cells.each * blocks * case.threads) * dtype.itemsize].view(dtype)

    return [array(arg, memories[place]) if isinstance(arg, Cells) else arg for place, arg in enumerate(case.args)]


def roofline(case: Case, simulated: int = 1) -> Roofline:
    """Some of the blocks stand for all."""
    args = arguments(case, simulated, [np.full(2**23, FILLING, np.uint8) for _ in range(3)])
    found = simt.costs(kernel_of(case)[simulated, case.threads], *args).roofline
    assert found
    return found.scaled(case.blocks // simulated)


@cuda.jit
def pause() -> None:
    for _ in range(8):
        cuda.nanosleep(500_000)


def seconds_on(gpu: Any, case: Case, memories: list[Any]) -> float:
    """The best that the card can do: on a warm cache, with the launches queued up behind other work."""
    launch, args = (
        kernel_of(case).on_gpu(geometry_of(case.blocks, case.threads)),
        arguments(case, case.blocks, memories),
    )
    times = []
    for _ in range(TRIES):
        start, end = gpu.event(), gpu.event()
        pause.on_gpu(geometry_of(1, 1))()
        launch(*args)
        start.record()
        for _ in range(LAUNCHES):
            launch(*args)
        end.record()
        end.synchronize()
        times.append(start.elapsed_time(end) / 1000 / LAUNCHES)
    return min(times)


def record() -> None:
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder, "occupancy")
        subprocess.run(["nvcc", "-arch=native", Path(__file__).with_name("occupancy.cu"), "-o", program], check=True)
        occupancy = json.loads(subprocess.check_output([program]))
    with GpuTarget().session() as gpu:
        filled = np.full(LARGEST_ARRAY, FILLING, np.uint8)
        memories = [gpu.to_device(filled) for _ in range(3)]
        times = {
            name: {"fingerprint": fingerprint(case), "seconds": float(f"{seconds_on(gpu, case, memories):.4g}")}
            for name, case in CASES.items()
        }
    files.write(
        RECORDED, json.dumps({"origin": describe_gpu(), "times": times, "occupancy": occupancy}, indent=1) + "\n"
    )


def measured(name: str) -> float:
    entry = json.loads(RECORDED.read_text())["times"].get(name, {})
    if entry.get("fingerprint") != fingerprint(CASES[name]):
        raise SystemExit(f"The time of {name!r} is stale. On a GPU, run: python -m benchmarks.roofline --record")
    return entry["seconds"]


def occupancies() -> Iterator[tuple[tuple[int, int, int], int]]:
    """A block's threads and shared bytes and a thread's registers, with the blocks that the card said would fit."""
    stored = json.loads(RECORDED.read_text())["occupancy"]
    launches = list(product(map(int, stored["threads"].split()), map(int, stored["dynamic"].split())))
    for kernel in stored["kernels"]:
        for (threads, dynamic), blocks in zip(launches, kernel["blocks"].split(), strict=True):
            yield (threads, kernel["static"] + dynamic, kernel["registers"]), int(blocks)


def print_table() -> None:
    print("| Kernel | Set by | Bound, us | H100, us | Ratio |\n|---|---|--:|--:|--:|")
    for group, cases in GROUPS.items():
        print(f"| **{group}** |")
        for name, case in cases.items():
            floors, taken = roofline(case).floors, measured(name)
            part = max(floors, key=floors.__getitem__)
            print(f"| {name} | {part} | {floors[part] * 1e6:,.1f} | {taken * 1e6:,.1f} | {taken / floors[part]:.2f} |")
    agreements = [simt.occupancy(*asked).blocks == blocks for asked, blocks in occupancies()]
    print(f"\nOccupancy agrees with the card in {sum(agreements):,} of {len(agreements):,} cases.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--record", dest="action", action="store_const", const=record, default=print_table)
    parser.parse_args().action()


if __name__ == "__main__":
    main()
