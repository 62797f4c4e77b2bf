"""Launching a kernel to learn about it: counting its costs, or on copies that leave the arguments alone."""

from collections.abc import Sequence
from copy import copy
from typing import Any

import numpy as np

from simt.checks.costs import CostCounter, Costs
from simt.checks.findings import KernelFault
from simt.errors import ArgumentError
from simt.machine.memory import Buffer
from simt.runtime.device_array import device_view
from simt.runtime.kernel import Kernel, Launch


def require_launch(launch: Any, caller: str) -> Launch:
    if not isinstance(launch, Launch):
        what = "a kernel without its grid and block" if isinstance(launch, Kernel) else type(launch).__name__
        raise ArgumentError(f"Call it as simt.{caller}(kernel[blocks, threads], *arguments), not with {what}.")
    return launch


def costs(launch: Launch, *args: Any) -> Costs:
    """Launches the kernel as usual, and counts what each line would cost a GPU."""
    counter = CostCounter()
    outcome = require_launch(launch, "costs").run(args, observers=[counter])
    if outcome.findings:
        raise KernelFault(launch.kernel.py_func.__name__, outcome.findings, outcome.advice)
    return counter.costs


def copied(args: Sequence[Any]) -> tuple[Any, ...]:
    """Arguments with the same contents, aliases and undefined cells, for a launch that must leave no mark."""
    buffers: dict[Buffer, Buffer] = {}

    def clone(value: Any) -> Any:
        if isinstance(value, tuple):
            items = map(clone, value)
            return type(value)(*items) if hasattr(value, "_fields") else tuple(items)
        if (view := device_view(value)) is not None:
            twin = copy(view)
            twin.buffer = buffers[view.buffer] = buffers.get(view.buffer) or view.buffer.copy()
            return twin
        # A strided array is refused by the launch, and a copy would hide that.
        return value.copy("K") if isinstance(value, np.ndarray | np.void) and value.flags.forc else value

    return tuple(map(clone, args))
