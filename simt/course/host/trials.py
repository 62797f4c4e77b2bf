"""Says what is wrong with a host function on one case."""

from collections.abc import Callable, Sequence
from functools import cache

from simt.course import results
from simt.course.cases import Case, call_by_name
from simt.course.catalog import Entry
from simt.course.host.functions import HostFunction, function_in
from simt.course.host.runs import Run
from simt.course.launches import Namespace
from simt.course.trial import FINDINGS_SHOWN, Trial
from simt.errors import GpuError, SimtError, StepLimitError
from simt.reports.findings import KernelFault


class HostTrial(Trial):
    printer = "Your code"

    def __init__(
        self, entry: Entry, namespace: Namespace, case: Case, function: HostFunction, run: Callable[[], Run]
    ) -> None:
        super().__init__(entry, namespace, case)
        self.function, self.run = function, run

    def on_simulator(self) -> str | None:
        try:
            run = self.run()
        except SimtError as error:  # It does not compile.
            return str(error)
        self.blamed_launch = 0
        self.survey.printed(run.printed)
        for advice in run.advice:
            self.advice.setdefault((advice.kind, *advice.lines), str(advice))
        facts = self.case.facts()
        if breaches := [text for limit in self.puzzle.limits if (text := limit.breach(run.timeline, facts))]:
            self.breaches[0] = breaches
        if (
            problem := self._fault(run)
            or _unfinished(run)
            or results.complaint(self.puzzle, self.case, run.values, None, self.language)
        ):
            return self.function.with_file_name(run.timeline.renumbered(problem))
        judge = self.function.host.judge
        return judge and call_by_name(judge, {**run.values, "timeline": run.timeline})

    def _fault(self, run: Run) -> str | None:
        if findings := run.error.findings if isinstance(run.error, KernelFault) else run.findings:
            return "\n\n".join(map(str, findings[:FINDINGS_SHOWN]))
        if isinstance(run.error, StepLimitError):
            return self._explain(run.error)
        return str(run.error) if run.error else None

    def on_gpu(self) -> str | None:
        values = self.case.fresh_values()
        try:
            self.function.on_gpu([values])
        except GpuError as error:
            return str(error)
        return results.complaint(self.puzzle, self.case, values, None, self.language)


def _unfinished(run: Run) -> str | None:
    for work in run.timeline.work:
        if work.is_pinned and not run.timeline.was_awaited(work):
            words = "The function returns without waiting for this copy, and the caller may use the memory at once."
            return str(SimtError(words, work.call.place()))
    return None


def trials_of(entry: Entry, namespace: Namespace, cases: Sequence[Case]) -> list[HostTrial]:
    """They share one pass over the cases. Ask them in order, and no further than the first that fails."""
    function = function_in(entry, namespace)
    runs = cache(lambda: function.simulate([case.fresh_values() for case in cases]))

    def trial(number: int) -> HostTrial:
        return HostTrial(entry, namespace, cases[number], function, lambda: runs()[number])

    return list(map(trial, range(len(cases))))
