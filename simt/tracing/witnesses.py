"""`simt.witness`: looks for two schedules under which a race changes the result."""

from dataclasses import dataclass
from typing import Any

from simt.errors import ArgumentError, whole_number
from simt.machine.schedules import Lockstep, Random, Schedule, WarpByWarp
from simt.reports.findings import Finding, Kind
from simt.runtime.arrays import view_of
from simt.runtime.experiments import require_launch
from simt.runtime.kernel import Launch
from simt.runtime.snapshots import Snapshot, copied
from simt.tracing.attempts import attempt, headline
from simt.tracing.endings import Ending
from simt.tracing.traces import Trace

_TRIES = 40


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
    cell: tuple[str, list[int]] | None = None  # The array and the index that `difference` names.

    def __bool__(self) -> bool:
        return bool(self.schedules)

    def __str__(self) -> str:
        if self:
            return f"The result depends on the order of the threads: {self.difference}."
        if any(finding.kind is Kind.RACE for finding in self.findings):
            return (
                f"{self.tried} orders of the threads all gave the same result on these inputs. "
                "The race stands, since other inputs or another order may still go wrong."
            )
        return f"No race was found, and {self.tried} orders of the threads all gave the same result."

    __repr__ = __str__

    def trace(self, which: int, **options: Any) -> Trace:
        """The run under the first (0) or the second (1) of the two schedules."""
        from simt.tracing.run import trace_on  # A trace of a race looks for its witness in turn.

        if not self:
            raise ArgumentError(str(self))
        return trace_on(self.launch, copied(self.inputs), self.schedules[whole_number("which", which, 0, 1)], **options)


def witness(launch: Launch, *args: Any, tries: int = _TRIES) -> Witness:
    """Looks for two schedules that give different outputs. The arguments are left as they are."""
    return witness_on(launch, require_launch(launch, "witness").snapshot(args), whole_number("tries", tries, 1))


def witness_on(launch: Launch, inputs: Snapshot, tries: int = _TRIES) -> Witness:
    result = Witness(launch, inputs, [], 0)
    schedules: list[Schedule] = [Lockstep(), WarpByWarp(), WarpByWarp(reverse=True), *map(Random, range(tries))]
    first = None
    for schedule in schedules[: max(2, tries)]:
        arguments, ending = copied(inputs), Ending()
        outcome, exception = attempt(launch, arguments, schedule, [ending], quiet=True)
        outputs = tuple(map(_on_host, arguments))
        result.tried += 1
        if first is None:
            if exception:
                raise exception
            first, result.findings = (ending, outputs), outcome.findings
            continue
        if exception:
            result.difference = (
                f"the kernel ends well with {schedules[0]}, but with {schedule} in {headline(exception)}"
            )
        elif cell := next(first[0].differences(ending), None):
            one, other = first[0].text(*cell), ending.text(*cell)
            name, result.cell = launch.kernel.language.subscripted(*cell), cell
            result.difference = f"{name} is {one} with {schedules[0]}, but {other} with {schedule}"
        if result.difference:
            result.schedules, result.outputs = (schedules[0], schedule), (first[1], outputs)
            break
    return result


def _on_host(value: Any) -> Any:
    if isinstance(value, tuple):
        return tuple(map(_on_host, value))
    view = view_of(value)
    return value if view is None else view.window().copy()
