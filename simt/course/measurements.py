"""What a real GPU does with a puzzle's kernel as given and with its solution: measured now, or from a recording."""

from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any

import numpy as np

import simt
from simt.course import catalog, launches
from simt.course.answers import Answer
from simt.course.catalog import Entry
from simt.course.launches import Call, Namespace
from simt.course.workloads import WORKLOADS, filled
from simt.errors import NoGpuError, SimtError
from simt.gpu.arguments import Arguments
from simt.gpu.hardware import TIMED_LAUNCHES, Hardware
from simt.gpu.recording import RECORDED, Recording, Result
from simt.python.bridge.driver import describe_gpu
from simt.runtime.digests import digest


def file_in(folder: Path, cpp: bool) -> Path:
    return folder / ("cpp-lessons.json" if cpp else "lessons.json")


class Experiment(ABC):
    """Makes the same launches with the stub and with the solution, and takes one figure from each."""

    in_cpp = True  # If not, a learner of C++ is shown the kernels in Python.

    def __init__(self, entry: Entry) -> None:
        self.entry = entry.written_in(cpp=False) if entry.is_cpp and not self.in_cpp else entry
        self.versions = self.entry.stub, self.entry.solution

    def load(self, source: str) -> Namespace:
        return Answer.from_text(self.entry, source, f"<{self.entry.name} {digest(source)}>").load()

    @abstractmethod
    def calls(self, source: str) -> list[Call]: ...

    @abstractmethod
    def figure(self, call: Call, hardware: Hardware) -> float: ...

    @abstractmethod
    def table(self, figures: list[np.ndarray]) -> list[tuple[str, ...]]: ...

    @abstractmethod
    def method(self) -> str: ...

    def fingerprint(self) -> str:
        return digest([_outline(call) for version in self.versions for call in self.calls(version)])

    def measure(self, hardware: Hardware) -> Result:
        figures = [np.array([self.figure(call, hardware) for call in self.calls(each)]) for each in self.versions]
        return Result(self.fingerprint(), figures)


def _outline(call: Call) -> Any:
    geometry = call.launch.geometry
    arguments = [(np.shape(arg), np.asarray(arg).dtype.name) for arg in call.args]
    return call.launch.kernel.fingerprint(), geometry.grid, geometry.block, arguments


class Timing(Experiment):
    def calls(self, source: str) -> list[Call]:
        workload = WORKLOADS[self.entry.name]
        calls: list[Call] = []
        kernels = launches.Kernels(self.entry, self.load(source), calls.append)
        getattr(kernels, self.entry.kernel_name)[workload.grid, workload.block](*workload.args)
        return calls

    def figure(self, call: Call, hardware: Hardware) -> float:
        rng = np.random.default_rng(0)
        args = [filled(arg, rng) for arg in call.args]
        return hardware.milliseconds(call.launch, Arguments(call.launch.kernel, args))

    def method(self) -> str:
        threads = np.prod(WORKLOADS[self.entry.name].block)
        return (
            f"Each time is the median of {TIMED_LAUNCHES} launches of {self.entry.kernel_name}, on random values, "
            f"in blocks of {threads:,} threads."
        )

    def count(self, source: str) -> int:
        call = launches.calls_of(self.entry, self.load(source), self.entry.puzzle.cases_for(0)[-1])[-1]
        return getattr(simt.costs(call.launch, *call.args).total, WORKLOADS[self.entry.name].counted)

    def table(self, figures: list[np.ndarray]) -> list[tuple[str, ...]]:
        workload = WORKLOADS[self.entry.name]
        many, few = map(self.count, self.versions)
        (slow,), (fast,) = figures
        counted = f"simulator: {workload.counted.replace('_', ' ')}, in the largest case"
        return [
            ("", "as given", "solution", "ratio"),
            (counted, f"{many:,}", f"{few:,}", f"{many / few:.2f}" if few else ""),
            (f"GPU: milliseconds, for {workload.size}", f"{slow:.3f}", f"{fast:.3f}", f"{slow / fast:.2f}"),
        ]


class Missorting(Experiment):
    """The race in this sort can spoil values but never an index, so it is safe to launch.

    Each length is tried twice: read from the array, and compiled in, as in cutorch.
    """

    in_cpp = False

    ROWS = 1000
    LENGTHS = (2, 4, 8, 16, 32, 64, 128)

    def calls(self, source: str) -> list[Call]:
        name, rng, calls = self.entry.kernel_name, np.random.default_rng(0), []
        any_length = self.load(source)[name]
        for length in self.LENGTHS:
            one_length = self.load(source.replace("a.shape[1]", str(length)))[name]
            rows = rng.random((self.ROWS, length), np.float32)
            calls += [Call(name, kernel[self.ROWS, length // 2], (rows,)) for kernel in (any_length, one_length)]
        return calls

    def figure(self, call: Call, hardware: Hardware) -> float:
        (result,) = hardware.run(call.launch, Arguments(call.launch.kernel, call.args)).values()
        return int((result != np.sort(call.args[0])).any(axis=1).sum())

    def method(self) -> str:
        return "Each count is from one launch of the kernel in Python."

    def table(self, figures: list[np.ndarray]) -> list[tuple[str, ...]]:
        by_length = np.hstack([counts.reshape(-1, 2) for counts in figures])
        return [
            (f"Missorted, of {self.ROWS:,} random rows", "as given", "as given", "solution", "solution"),
            ("with the length", "variable", "constant", "variable", "constant"),
            *((f"  {length}", *map(str, counts)) for length, counts in zip(self.LENGTHS, by_length, strict=True)),
        ]


EXPERIMENTS: dict[str, type[Timing | Missorting]] = {**dict.fromkeys(WORKLOADS, Timing), "lockstep": Missorting}


def record(folder: Path, cpp: bool) -> None:
    hardware = Hardware()
    results = {
        name: kind(catalog.find(name).written_in(cpp)).measure(hardware)
        for name, kind in EXPERIMENTS.items()
        if kind.in_cpp or not cpp
    }
    Recording(describe_gpu(), results).save(file_in(folder, cpp))


def report(entry: Entry) -> str:
    if entry.name not in EXPERIMENTS:
        raise SimtError(f"{entry.name} has no measurement on a GPU. These have: {', '.join(EXPERIMENTS)}.")
    experiment = EXPERIMENTS[entry.name](entry)
    try:
        recording = Recording(describe_gpu(), {entry.name: experiment.measure(Hardware())})
        source = f"Measured just now, on the {recording}."
    except NoGpuError:
        recording = Recording.load(file_in(RECORDED, experiment.entry.is_cpp))
        source = f"No GPU can be used here. This is a RECORDING of the {recording}."
    result = recording.results.get(entry.name)
    if result is None or result.fingerprint != experiment.fingerprint() or isinstance(result.outputs, str):
        raise SimtError(
            f"The recording of {entry.name} is STALE: its kernel or its input has changed since. "
            "With a GPU, run: simt crosscheck --record"
        )
    table = experiment.table(result.outputs)
    width = max(len(row[0]) for row in table)
    lines = [(label.ljust(width) + "".join(cell.rjust(10) for cell in cells)).rstrip() for label, *cells in table]
    return "\n".join([*lines, "", experiment.method(), source])
