"""Questions about a launch that take more than running it: what it costs, and whether its race can be seen."""

from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from simt.checks.costs import CostCounter, Costs
from simt.checks.findings import Finding, KernelFault, Kind
from simt.checks.naming import subscripted
from simt.errors import ArgumentError
from simt.machine.lanes import differ
from simt.machine.memory import Buffer
from simt.machine.schedules import Lockstep, Random, Schedule, WarpByWarp
from simt.runtime.device_array import device_view
from simt.runtime.kernel import Kernel, Launch

if TYPE_CHECKING:
    from simt.tracing import Trace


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


@dataclass
class Witness:
    """Two schedules that give different outputs, if any were found. It is true only then."""

    launch: Launch
    inputs: tuple[Any, ...]
    findings: list[Finding]
    tried: int
    schedules: tuple[Schedule, ...] = ()
    outputs: tuple[tuple[Any, ...], ...] = ()  # The arguments after each schedule, on the host.
    difference: str = ""

    def __bool__(self) -> bool:
        return bool(self.schedules)

    def __str__(self) -> str:
        if self:
            return f"The result depends on the schedule: {self.difference}."
        if any(finding.kind is Kind.RACE for finding in self.findings):
            return (
                f"No witness: {self.tried} schedules all gave the same result on these inputs. "
                "The race stands, since other inputs or another order may still go wrong."
            )
        return f"No race was found, and {self.tried} schedules all gave the same result."

    __repr__ = __str__

    def trace(self, which: int, **options: Any) -> "Trace":
        """The run under the first (0) or the second (1) of the two schedules."""
        from simt import trace

        if not self:
            raise ArgumentError(str(self))
        return trace(self.launch, *copied(self.inputs), schedule=self.schedules[which], **options)


def witness(launch: Launch, *args: Any, tries: int = 40) -> Witness:
    """Looks for two schedules that give different outputs. The arguments are left as they are."""
    result = Witness(require_launch(launch, "witness"), copied(args), [], 0)
    schedules: list[Schedule] = [Lockstep(), WarpByWarp(), WarpByWarp(reverse=True), *map(Random, range(tries))]
    first: tuple[Any, ...] = ()
    for schedule in schedules[: max(2, tries)]:
        arguments = copied(args)
        outcome = launch.run(arguments, schedule, quiet=True)
        outputs = tuple(map(_on_host, arguments))
        result.tried += 1
        if result.tried == 1:
            first, result.findings = outputs, outcome.findings
        elif found := next(_differences(launch.kernel.parameters, first, outputs), None):
            cell, one, other = found
            result.schedules, result.outputs = (schedules[0], schedule), (first, outputs)
            result.difference = f"{cell} is {one} with {schedules[0]}, but {other} with {schedule}"
            break
    return result


def _on_host(value: Any) -> Any:
    view = device_view(value)
    return tuple(map(_on_host, value)) if isinstance(value, tuple) else value if view is None else view.window().copy()


def _differences(names: Sequence[str], one: Sequence[Any], other: Sequence[Any]) -> Iterator[tuple[str, Any, Any]]:
    for name, a, b in zip(names, one, other, strict=False):
        if isinstance(a, tuple):
            yield from _differences([f"{name}[{number}]" for number in range(len(a))], a, b)
        elif isinstance(a, np.ndarray):
            for index in np.argwhere(differ(a, b))[:1].tolist():
                yield subscripted(name, index), a[tuple(index)], b[tuple(index)]
