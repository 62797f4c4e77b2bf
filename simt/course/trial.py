"""Runs one answer on one case, and says what is wrong with it."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from simt.checks.writers import LastWriter, Write
from simt.course import launches, lessons, results
from simt.course.answers import explain
from simt.course.cases import Case, launch_facts
from simt.course.catalog import Entry
from simt.course.conduct import ConductCounter
from simt.course.launches import Call, Namespace
from simt.course.limits import Limit
from simt.cpp.language import CPP
from simt.errors import ArgumentError, GpuError, LaunchError, SimtError, StepLimitError
from simt.ir.geometry import as_written
from simt.ir.instructions import ActiveMask, Atomic, Update
from simt.machine.events import Observer, Setup
from simt.machine.schedules import Schedule
from simt.python.language import NUMBA
from simt.reports.findings import Finding

FINDINGS_SHOWN = 3
PRINTED_LINES_SHOWN = 64
# In another order few lanes run together, so the same work takes many more steps.
STEPS_FOR_OTHER_ORDERS = 20
BYPASSED_BARRIER = (
    "Some threads of the block go round this barrier. CUDA allows one under a condition only if the whole block\n"
    "agrees on it. It works here only because those threads happen to have nothing more to do."
)


class Rejected(SimtError):
    """A launch did something that fails the puzzle at once."""


class Survey(Observer):
    """Notes what a case's launches print, how large they get, and whether the order of threads could matter.

    A kernel with no race can learn that order only from an atomic or from `activemask`.
    """

    def __init__(self) -> None:
        self.sees_order = False
        self.blocks = self.threads = 0
        self.lines: list[str] = []

    def printed(self, text: str) -> None:
        text = text.encode(errors="surrogateescape").decode(errors="replace")  # A C++ program can print any bytes.
        self.lines += text.splitlines()[: PRINTED_LINES_SHOWN + 1 - len(self.lines)]

    def begin(self, setup: Setup) -> None:
        self.blocks = max(self.blocks, setup.geometry.blocks)
        self.threads = max(self.threads, setup.geometry.threads)
        self.sees_order |= any(
            isinstance(each, ActiveMask) or (isinstance(each, Atomic) and (each.observes or each.update is Update.EXCH))
            for each in setup.program.instructions()
        )


class Trial:
    """Costs are judged on the default schedule only, since they count what the lanes of a warp do together."""

    printer = "The kernel"

    def __init__(self, entry: Entry, namespace: Namespace, case: Case, schedule: Schedule | None = None) -> None:
        self.entry, self.puzzle, self.namespace, self.case = entry, entry.puzzle, namespace, case
        self.schedule, self.language = schedule, CPP if entry.is_cpp else NUMBA
        self.step_limit = self.puzzle.step_limit * (STEPS_FOR_OTHER_ORDERS if schedule else 1)
        self.survey = Survey()
        self.launch_count = 0
        self.blamed_launch: int | None = None  # The one worth watching. None if it cannot be run to its end.
        self.breaches: dict[int, list[str]] = {}
        self.advice: dict[tuple[Any, ...], str] = {}
        self.outputs: dict[str, bytes] = {}  # What the case gave the first time that it ran, in any order.

    def reordered(self, schedule: Schedule) -> "Trial":
        trial = Trial(self.entry, self.namespace, self.case, schedule)
        trial.outputs = self.outputs
        return trial

    def describe(self) -> str:
        arguments = [
            f"{name}: {value.dtype}{list(value.shape)}" if isinstance(value, np.ndarray) else f"{name} = {value}"
            for name, value in self.case.fresh_values().items()
        ]
        label = "the example" if self.case is self.puzzle.example else self.case.label
        call = lessons.launch_text(self.entry, self.case)
        return f"Smallest failing case{f' ({label})' if label else ''}: {call}\n  with {', '.join(arguments)}"

    def printed(self) -> str:
        lines = self.survey.lines
        if len(lines) > PRINTED_LINES_SHOWN:
            lines = [*lines[:PRINTED_LINES_SHOWN], "..."]
        return "\n  ".join([f"\n\n{self.printer} printed:", *lines]) if lines else ""

    def on_simulator(self) -> str | None:
        values = self.case.fresh_values()
        try:
            self._run(values, self._checked_launch)
        except Rejected as error:
            return str(error)
        except Exception as error:  # The compiler's refusals, and whatever a kernel itself raises.
            self.blamed_launch = None
            return self._explain(error)
        return results.complaint(self.puzzle, self.case, values, self._writer, self.language) or self._unrepeated(
            values
        )

    def _unrepeated(self, values: Mapping[str, Any]) -> str | None:
        for name in self.case.outputs if self.puzzle.repeatable else ():
            if self.outputs.setdefault(name, values[name].tobytes()) != values[name].tobytes():
                return f"`{name}` is close, but it is rounded differently. Add the terms in a fixed order."
        return None

    def on_gpu(self) -> str | None:
        values = self.case.fresh_values()
        try:
            self._run(values, launches.on_gpu)
        except GpuError as error:
            return str(error)
        return results.complaint(self.puzzle, self.case, values, None, self.language)

    def _run(self, values: Mapping[str, Any], machine: launches.Machine) -> None:
        launches.run_case(self.entry, self.namespace, self.case, values, machine)

    def _explain(self, error: Exception) -> str:
        if isinstance(error, StepLimitError):
            return f"{error}\nThat is past the step budget. Look for an endless loop, or one thread doing all the work."
        if isinstance(error, ArgumentError | LaunchError):
            return error.message  # The line that it quotes is the grader's.
        return explain(error)

    def _checked_launch(self, call: Call) -> None:
        number = self.blamed_launch = self.launch_count
        self.launch_count += 1
        limits = [limit for limit in self.puzzle.limits if limit.kernel in (None, call.name) and not self.schedule]
        counter = ConductCounter()
        own = {limit.counter: limit.counter() for limit in limits if limit.counter}
        observers = [self.survey] if self.schedule else [self.survey, counter, *own.values()]
        outcome = call.launch.run(call.args, self.schedule, observers, self.step_limit, quiet=True)

        forbidden = [str(advice) for advice in outcome.advice if advice.kind in self.puzzle.forbidden_advice]
        for advice in outcome.advice:
            if advice.kind not in self.puzzle.forbidden_advice:
                self.advice.setdefault((advice.kind, *advice.lines), str(advice))
        if outcome.findings:
            causes = [each for each in outcome.advice if each.kind == "skipped-barrier" and str(each) in forbidden]
            shown = outcome.findings[:FINDINGS_SHOWN]
            raise Rejected("\n\n".join(map(str, [*causes, *shown, *self._ruled_out(shown, limits)])))

        if barrier := counter.costs.bypassed_barrier:
            forbidden = [f"{BYPASSED_BARRIER}\n{barrier.quote()}"]

        geometry = call.launch.geometry
        facts = self.case.facts()
        if self.puzzle.driver:
            facts |= launch_facts(as_written(geometry.grid), as_written(geometry.block))
        verdicts = (limit.breach(own[limit.counter] if limit.counter else counter.costs, facts) for limit in limits)
        if breaches := [*filter(None, verdicts), *forbidden]:
            self.breaches[number] = breaches

    def _ruled_out(self, findings: list[Finding], limits: list[Limit]) -> list[str]:
        """A finding's fix knows nothing of the puzzle's limits."""
        say = self.language
        tools = {"atomics": say.atomic_add, "grid syncs": say.grid_barrier, "total.barriers": say.barrier}
        banned = [(tools[limit.figure], limit) for limit in limits if limit.at_most == 0 and limit.figure in tools]
        return [
            f"This puzzle does not allow {tool}, so mend it another way. {limit.why}"
            for tool, limit in banned
            if any(tool in finding.fix for finding in findings)
        ]

    def _writer(self, name: str, index: results.Index) -> str | None:
        """Only a failure needs to know, so the case is run again to find out."""
        values = self.case.fresh_values()
        writes: list[Write] = []
        address = values[name].ctypes.data + int(np.dot(index, values[name].strides))

        def watched(call: Call) -> None:
            # The cell is known by its address, since a driver may pass on views.
            arrays = [arg for arg in call.args if isinstance(arg, np.ndarray)]
            writers = [LastWriter(number, address - array.ctypes.data) for number, array in enumerate(arrays)]
            call.launch.run(call.args, self.schedule, writers, quiet=True)
            writes.extend(writer.write for writer in writers if writer.write)

        self._run(values, watched)
        if not writes:
            return None
        thread, span = writes[-1]
        return f"{thread} at line {span.line} of {span.source.function}"
