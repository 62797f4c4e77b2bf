"""Runs one launch on the simulator and on a GPU, and explains every difference between their results."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from simt.checks.writers import LastWriter
from simt.errors import whole_number
from simt.gpu.arguments import Arguments, Copy
from simt.gpu.causes import RoundingCauses
from simt.gpu.hardware import Hardware
from simt.gpu.report import ArrayReport, Crosscheck, Difference, Verdict
from simt.gpu.rounding import Tolerance, identical, is_inexact, ulps_apart
from simt.machine import schedules
from simt.python.bridge.driver import numba_cuda
from simt.python.bridge.rebinding import from_numba
from simt.reports.findings import Finding, Kind
from simt.runtime.digests import array_digest
from simt.runtime.experiments import require_launch
from simt.runtime.kernel import Launch

UNSAFE = {Kind.OUT_OF_BOUNDS, Kind.MISALIGNED, Kind.BARRIER, Kind.WARP_SYNC, Kind.DEADLOCK}
OTHER_SCHEDULES = (schedules.Random(0), schedules.WarpByWarp(reverse=True), schedules.Random(1), schedules.Random(2))

Arrays = dict[str, np.ndarray]


def crosscheck(launch: Any, *args: Any, launches: int = 200) -> Crosscheck:
    """Compares the two machines on copies of `args`, as in `crosscheck(kernel[grid, block], out, a)`.

    A kernel that could hang or crash a GPU is not launched there. One with a race or an uninitialized value is
    launched `launches` times, to show how often the hardware goes wrong. Raises NoGpuError where there is no GPU.
    """
    launches = whole_number("launches", launches, 1)
    launch = _freshly_compiled(launch)
    hardware = Hardware()
    with numba_cuda():  # An argument may be an array on the real GPU.
        arguments = Arguments(launch.kernel, args)
    return compare_launch(launch, arguments, hardware, launches)


def _freshly_compiled(launch: Any) -> Launch:
    """A kernel keeps the globals of its first launch. A new copy makes both machines see today's."""
    if hasattr(launch, "griddim"):  # It is numba.cuda's.
        return from_numba(launch.dispatcher)[launch.griddim, launch.blockdim, 0, launch.sharedmem]
    return Launch(require_launch(launch, "crosscheck").kernel.afresh(), launch.geometry)


def compare_launch(launch: Launch, arguments: Arguments, hardware: Hardware, launches: int) -> Crosscheck:
    judge = Judge(launch, arguments)
    report = Crosscheck(launch.kernel.name, hardware.card, judge.findings())
    if any(finding.kind in UNSAFE for finding in report.findings):
        return report

    report.launches = launches if report.findings else 1
    deviates: dict[tuple[str, ...], bool] = {}
    shown = None
    for _ in range(report.launches):
        measured = hardware.run(launch, arguments)
        result = tuple(map(array_digest, measured.values()))
        if result not in deviates:
            deviates[result] = any(judge.unexplained(name, array).any() for name, array in measured.items())
        if shown is None or (deviates[result] and not report.deviating_launches):
            shown = measured
        report.deviating_launches += deviates[result]
    report.distinct_results = len(deviates)
    report.arrays = {name: judge.verdict(name, array) for name, array in (shown or {}).items()}
    report.milliseconds = hardware.milliseconds(launch, arguments)
    return report


class Simulated(NamedTuple):
    arrays: Arrays
    findings: list[Finding]


class Judge:
    """Knows what the simulator gives, and simulates again only when a difference has to be explained."""

    def __init__(self, launch: Launch, arguments: Arguments) -> None:
        self.launch, self.arguments = launch, arguments
        self.rounding = RoundingCauses(launch.kernel.approximates)
        self.lockstep = self.simulate(observers=[self.rounding])
        self._runs: dict[schedules.Schedule, Simulated] = {}

    def _fresh_copy(self) -> Copy:
        """Of the arguments, and of the device variables that the kernel comes to by itself."""
        args, arrays = self.arguments.for_simulator()
        snapshot = self.launch.snapshot(args)
        for array in arrays.values():
            array.buffer = snapshot.stand_ins[array.buffer]
        return Copy(snapshot, arrays)

    def simulate(self, **options: Any) -> Simulated:
        copy = self._fresh_copy()
        outcome = self.launch.run(copy.args, quiet=True, **options)
        return Simulated({name: array.window() for name, array in copy.arrays.items()}, outcome.findings)

    def reordered(self) -> Iterator[Simulated]:
        """These schedules are slow, so each runs once at most, and only if those before it left the question open."""
        for schedule in OTHER_SCHEDULES:
            if schedule not in self._runs:
                self._runs[schedule] = self.simulate(schedule=schedule)
            yield self._runs[schedule]

    @cached_property
    def tolerance(self) -> Tolerance:
        return Tolerance.among(self.lockstep.arrays.values() if self.rounding.causes else ())

    def findings(self) -> list[Finding]:
        """A race that is harmless in lockstep can become a bad index or a hang in another order."""
        found = self.lockstep.findings
        if not found or any(finding.kind in UNSAFE for finding in found):
            return found
        worse = ([finding for finding in run.findings if finding.kind in UNSAFE] for run in self.reordered())
        return found + next(filter(None, worse), [])

    def unexplained(self, name: str, measured: np.ndarray) -> np.ndarray:
        """The cells that differ by more than rounding can account for."""
        simulated = self.lockstep.arrays[name]
        return ~(self.tolerance.covers if self.rounding.causes else identical)(simulated, measured)

    def verdict(self, name: str, measured: np.ndarray) -> ArrayReport:
        simulated = self.lockstep.arrays[name]
        differing = int(np.count_nonzero(~identical(simulated, measured)))
        if not differing:
            return ArrayReport(name, Verdict.IDENTICAL, simulated.size)
        report = ArrayReport(name, Verdict.DIFFERENT, simulated.size, differing)
        unexplained = self.unexplained(name, measured)
        if not unexplained.any():
            report.verdict, report.why = Verdict.ROUNDING, "; ".join(self.rounding.causes)
            report.ulps = ulps_apart(simulated, measured) if is_inexact(simulated) else None
        elif not self.lockstep.findings and self.depends_on_order(name):
            report.verdict = Verdict.ORDER
            report.why = (
                "the kernel leaves the order of its threads open, and the simulator's schedules differ here too"
            )
        else:
            report.example = self.example(name, measured, np.unravel_index(unexplained.argmax(), unexplained.shape))
            if self.rounding.causes and not self.lockstep.findings:
                report.why = "more than rounding, unless a comparison or an unstable formula magnified it"
        return report

    def depends_on_order(self, name: str) -> bool:
        return any(self.unexplained(name, run.arrays[name]).any() for run in self.reordered())

    def example(self, name: str, measured: np.ndarray, cell: tuple[Any, ...]) -> Difference:
        index, copy = tuple(map(int, cell)), self._fresh_copy()
        writer = LastWriter(list(copy.arrays).index(name), int(np.dot(index, copy.arrays[name].strides)))
        self.launch.run(copy.args, observers=[writer], quiet=True)
        return Difference(index, str(self.lockstep.arrays[name][index]), str(measured[index]), writer.write)
