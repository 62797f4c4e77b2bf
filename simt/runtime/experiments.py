"""Launching a kernel to learn about it: counting its costs."""

from typing import Any

from simt.checks.costs import CostCounter, Costs
from simt.errors import ArgumentError
from simt.reports.findings import KernelFault
from simt.runtime import hooks
from simt.runtime.kernel import Kernel, Launch


def require_launch(launch: Any, caller: str) -> Launch:
    if not isinstance(launch, Launch):
        what = "a kernel without its grid and block" if isinstance(launch, Kernel) else type(launch).__name__
        raise ArgumentError(f"Call it as simt.{caller}(kernel[blocks, threads], *arguments), not with {what}.")
    return launch


def costs(launch: Launch, *args: Any) -> Costs:
    """Launches the kernel as usual, and counts what each line would cost a GPU."""
    counter = CostCounter()
    outcome = require_launch(launch, "costs").run(args, observers=[counter], rules=hooks.rules)
    if outcome.findings:
        raise KernelFault(launch.kernel.name, outcome.findings, outcome.advice)
    return counter.costs
