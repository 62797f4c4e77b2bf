"""Runs a learner's kernel outside the grader, where it must not hang the notebook or flood it with prints."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from simt.course import launches
from simt.course.catalog import Entry
from simt.course.launches import Namespace
from simt.course.trial import STEPS_FOR_OTHER_ORDERS
from simt.errors import SimtError
from simt.machine.events import Observer
from simt.machine.schedules import Lockstep, Schedule
from simt.reports.findings import Outcome
from simt.reports.rules import Rules
from simt.runtime.kernel import Kernel, Launch


@dataclass(unsafe_hash=True, kw_only=True)
class Bounded(Launch):
    """It keeps to a puzzle's step budget, prints nothing and obeys no rule, whichever tool runs it."""

    steps: int

    @classmethod
    def of(cls, launch: Launch, entry: Entry) -> "Bounded":
        return cls(launch.kernel, launch.geometry, steps=entry.puzzle.step_limit)

    def run(
        self,
        args: Sequence[Any],
        schedule: Schedule | None = None,
        observers: Sequence[Observer] = (),
        step_limit: int | None = None,
        quiet: bool = False,
        rules: Rules | None = None,
    ) -> Outcome:
        in_step = schedule is None or isinstance(schedule, Lockstep)
        return super().run(args, schedule, observers, self.steps * (1 if in_step else STEPS_FOR_OTHER_ORDERS), True)


@dataclass(frozen=True)
class _BoundedKernel:
    kernel: Kernel
    entry: Entry

    def __getitem__(self, configuration: Any) -> Bounded:
        return Bounded.of(self.kernel[configuration], self.entry)


class Yours:
    """`yours.name[grid, block]` is a bounded launch of the learner's kernel."""

    def __init__(self, entry: Entry, namespace: Namespace) -> None:
        self._entry, self._namespace = entry, namespace

    def __getattr__(self, name: str) -> _BoundedKernel:
        require_cell_was_run(self._entry, self._namespace)
        return _BoundedKernel(launches.kernel_named(self._namespace, name), self._entry)


def require_cell_was_run(entry: Entry, namespace: Namespace) -> None:
    if entry.kernel_name not in namespace and entry.is_cpp:
        raise SimtError(
            f"There is no kernel called `{entry.kernel_name}` yet. Run the %%cuda box of puzzle {entry.number} first, "
            "until it compiles, and keep the kernel's name."
        )
    if entry.kernel_name not in namespace:
        raise SimtError(
            f"There is no kernel called `{entry.kernel_name}` yet. Run the box of puzzle {entry.number} first, with "
            "Shift+Enter, and keep the kernel's name.\nAfter a restart, each box has to be run again."
        )
