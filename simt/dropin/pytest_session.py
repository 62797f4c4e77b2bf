"""A pytest session under `--simt`: faults fail the test that they happen in, and a summary gives each once."""

import inspect
import traceback
from collections.abc import Generator, Sequence
from contextlib import ExitStack
from pathlib import Path
from types import CodeType
from typing import Any

import pytest

from simt.dropin.launches import Launcher, explain, is_plumbing, needs_no_traceback
from simt.dropin.options import Settings
from simt.dropin.tally import Fate, Tally, counted, identity
from simt.python.serving.importer import serving
from simt.reports.findings import KernelFault, Outcome
from simt.reports.rules import Rule, Rules
from simt.runtime.kernel import Launch

Report = pytest.TestReport | pytest.CollectReport


class CheckedSession:
    def __init__(self, settings: Settings, pages_folder: Path | None) -> None:
        self.launcher, self.total = Launcher(settings), Tally()
        self.new_faults: list[tuple[KernelFault, traceback.StackSummary]] = []
        self.shown: set[str] = set()  # The findings that a failure has given in full.
        self.test_code: CodeType | None = None
        self.pages = None
        if pages_folder:
            from simt.dropin.pages import Pages

            uncounted = Rules([*map(Rule.parse, settings.ignore)])
            self.pages = Pages(pages_folder, self.launcher.schedule, uncounted)

    def attach(self, config: pytest.Config) -> None:
        session = ExitStack()
        config.add_cleanup(session.close)
        session.enter_context(serving())
        session.enter_context(self.launcher.in_charge(self.launch, self.review))
        config.pluginmanager.register(self, "simt-session")

    def launch(self, launch: Launch, args: Sequence[Any]) -> Outcome:
        if self.pages:
            self.pages.before(launch, args)
        return self._noted(self.launcher(launch, args), launch.kernel.name)

    def review(self, outcome: Outcome) -> Outcome:
        return self._noted(self.launcher.review(outcome), "")

    def _noted(self, outcome: Outcome, kernel: str) -> Outcome:
        if outcome.findings and not self._fault_is_expected():
            self.new_faults.append((KernelFault(kernel, outcome.findings, outcome.advice), traceback.extract_stack()))
            if self.pages:
                self.pages.has_faulty_launch = True
        return outcome

    def _fault_is_expected(self) -> bool:
        """Code that names KernelFault means to catch it. Under `except Exception` it would only be lost."""
        if self.test_code and "KernelFault" in self.test_code.co_names:
            return True
        for frame, _ in traceback.walk_stack(inspect.currentframe()):
            names = frame.f_code.co_names
            values = [*map(frame.f_globals.get, names), *frame.f_locals.values()]
            named = "KernelFault" in names or any(value is KernelFault for value in values)
            if named and not is_plumbing(frame.f_code.co_filename):
                return True
        return False

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_setup(self, item: pytest.Item) -> None:
        self.test_code = getattr(getattr(item, "function", None), "__code__", None)

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, call: pytest.CallInfo[None]) -> Generator[None, Report, Report]:
        report = yield
        return self._complete(report, call)

    @pytest.hookimpl(wrapper=True)
    def pytest_make_collect_report(self) -> Generator[None, Report, Report]:
        report = yield
        return self._complete(report, getattr(report, "call", None))

    def _complete(self, report: Report, call: pytest.CallInfo[None] | None) -> Report:
        """What was gathered meanwhile goes with the report, which is all that pytest-xdist sends back."""
        error = call.excinfo.value if call and call.excinfo else None
        faults = [] if hasattr(report, "wasxfail") else [fault for fault, _ in self.new_faults]
        if report.failed and error and needs_no_traceback(error):
            report.longrepr = self._explain(error)
        elif faults:
            lost = "The fault did not reach pytest: it was caught, or raised in a thread."
            lost = f"{self._explain(*self.new_faults[0])}\n\n{lost}"
            if report.failed:
                report.sections.append(("simt", lost))
            else:
                report.outcome, report.longrepr = "failed", lost
        for fault in faults:
            for finding in fault.findings:
                self.launcher.tally.note(Fate.FAILED, fault.kernel, finding)
        if self.pages and report.failed:
            cause = f": {type(error).__name__}" if error else ""
            if sentence := self.pages.save(report.nodeid, f"The test failed{cause}."):
                report.sections.append(("simt page", sentence))
        if self.pages and getattr(report, "when", "") in ("teardown", "collect"):
            self.pages.forget()
        vars(report)["simt_tally"] = vars(self.launcher.take_tally())
        self.new_faults.clear()
        return report

    def _explain(self, error: BaseException, stack: traceback.StackSummary | None = None) -> str:
        """One bug may fail a hundred tests, so only the first has all its words."""
        if not isinstance(error, KernelFault):
            return explain(error, stack)
        headings = [identity(error.kernel, finding) for finding in error.findings]
        text, is_known = explain(error, stack), self.shown.issuperset(headings)
        self.shown.update(headings)
        return text.replace(str(error), f"{'; '.join(headings)}. See the summary.") if is_known else text

    def pytest_runtest_logreport(self, report: Report) -> None:
        self.total.absorb(Tally(**getattr(report, "simt_tally", {})), report.nodeid)

    pytest_collectreport = pytest_runtest_logreport

    def pytest_report_header(self) -> str:
        order = f", {self.launcher.schedule}" if self.launcher.schedule else ""
        return f"simt: numba.cuda kernels run on the simulator, with every check on{order}"

    def pytest_terminal_summary(self, terminalreporter: Any, config: pytest.Config) -> None:
        total, show = self.total, terminalreporter
        if config.option.collectonly:
            return
        total.absorb(self.launcher.take_tally(), "the session")
        sections = {
            "simt advice": [entry["text"] for entry in total.of(Fate.ADVISED)],
            "simt warnings": total.with_tests(Fate.WARNED),
            "simt faults": total.with_tests(Fate.FAILED),
        }
        for title, paragraphs in sections.items():
            if paragraphs:
                show.section(title, **{"red" if title == "simt faults" else "yellow": True})
                show.line("\n\n".join(paragraphs))
        show.section("simt")
        if total.launches:
            show.line(f"checked {counted(total.launches, 'launch', 'es')}")
        else:
            show.line("warning: no kernel was launched, so nothing was checked. Were the GPU tests skipped?", red=True)
        if total.of(Fate.FAILED):
            show.line(
                "to let a known fault through, give --simt-ignore KIND:KERNEL or write `simt: ignore[KIND]` by it"
            )
        for line in total.on_rules(self.launcher.settings.ignore):
            show.line(line)
