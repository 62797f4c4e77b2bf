"""Runs a launch that may end in an exception, for callers that still want to show what it did."""

from collections.abc import Sequence
from typing import Any

from simt.machine.events import Observer, Setup
from simt.machine.schedules import Schedule
from simt.reports.findings import Outcome
from simt.reports.rules import Rules
from simt.runtime.kernel import Launch


class _Start(Observer):
    has_begun = False

    def begin(self, setup: Setup) -> None:
        self.has_begun = True


def attempt(
    launch: Launch,
    args: Sequence[Any],
    schedule: Schedule | None,
    observers: Sequence[Observer],
    quiet: bool = False,
    rules: Rules | None = None,
) -> tuple[Outcome, Exception | None]:
    """A launch that is refused before it begins has nothing to show, and still raises."""
    start = _Start()
    try:
        return launch.run(args, schedule, [*observers, start], quiet=quiet, rules=rules), None
    except Exception as exception:
        if not start.has_begun:
            raise
        return Outcome([], []), exception


def headline(exception: Exception) -> str:
    return ": ".join([type(exception).__name__, *str(exception).splitlines()[:1]])
