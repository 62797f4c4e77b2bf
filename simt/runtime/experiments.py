"""Launching a kernel to learn about it: counting its costs."""

from dataclasses import replace
from typing import Any

from simt.checks.costs import CostCounter, Costs
from simt.checks.roofline.counter import RooflineCounter
from simt.checks.traffic import SECTOR_BYTES
from simt.errors import ArgumentError
from simt.ir.program import Space
from simt.reports.findings import KernelFault
from simt.residency import Occupancy, occupancy
from simt.runtime import hooks
from simt.runtime.kernel import Kernel, Launch


def require_launch(launch: Any, caller: str) -> Launch:
    if not isinstance(launch, Launch):
        what = "a kernel without its grid and block" if isinstance(launch, Kernel) else type(launch).__name__
        raise ArgumentError(f"Call it as simt.{caller}(kernel[blocks, threads], *arguments), not with {what}.")
    return launch


def costs(launch: Launch, *args: Any, registers: int | None = None) -> Costs:
    """Launches the kernel as usual, counts what each line would cost a GPU, and finds what bounds it on an H100.

    `registers` are those of a thread, as the real compiler reports them. Without them they limit nothing.
    """
    geometry = require_launch(launch, "costs").geometry
    registers = occupancy(1, registers=registers).registers  # A bad number is refused before anything is changed.
    counter, work = CostCounter(), RooflineCounter()
    outcome = launch.run(args, observers=[counter, work], rules=hooks.rules)
    if outcome.findings:
        raise KernelFault(launch.kernel.name, outcome.findings, outcome.advice)
    shared_bytes = work.setup.program.declared_bytes(Space.SHARED) + geometry.shared_bytes
    roofline = work.roofline(counter.costs.total.sectors * SECTOR_BYTES)
    return replace(counter.costs, roofline=roofline, occupancy=Occupancy(geometry.threads, shared_bytes, registers))
