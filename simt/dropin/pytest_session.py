"""A pytest session under `--simt`: faults fail the test that they happen in, and advice goes into the summary."""

import inspect
import traceback
from collections.abc import Generator, Sequence
from contextlib import ExitStack
from types import CodeType
from typing import Any

import pytest

from simt.dropin.launches import Launcher, explain, is_plumbing, needs_no_traceback
from simt.python.serving.importer import serving
from simt.reports.findings import KernelFault, Outcome
from simt.runtime import hooks
from simt.runtime.kernel import Launch

Report = pytest.TestReport | pytest.CollectReport


class CheckedSession:
    def __init__(self) -> None:
        # Both are gathered while a test runs and moved to its report, which is all that pytest-xdist sends back.
        self.new_faults: list[str] = []
        self.new_advice: dict[str, str] = {}
        self.all_advice: dict[str, str] = {}
        self.launcher = Launcher(self.new_advice.__setitem__)
        self.test_code: CodeType | None = None

    def attach(self, config: pytest.Config) -> None:
        session = ExitStack()
        config.add_cleanup(session.close)
        session.enter_context(serving())
        session.enter_context(hooks.intercept(self.launch))
        session.enter_context(hooks.reviewing(self.review))
        config.pluginmanager.register(self, "simt-session")

    def launch(self, launch: Launch, args: Sequence[Any]) -> Any:
        return self._noted(self.launcher(launch, args), launch.kernel.name)

    def review(self, outcome: Outcome) -> Outcome:
        return self._noted(self.launcher.review(outcome), "")

    def _noted(self, outcome: Outcome, kernel: str) -> Outcome:
        if outcome.findings and not self._fault_is_expected():
            fault = KernelFault(kernel, outcome.findings, outcome.advice)
            self.new_faults.append(explain(fault, traceback.extract_stack()))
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
        error = call.excinfo.value if call and call.excinfo else None
        if report.failed and error and needs_no_traceback(error):
            report.longrepr = explain(error)
        elif self.new_faults and not hasattr(report, "wasxfail"):
            lost = f"{self.new_faults[0]}\n\nThe fault did not reach pytest: it was caught, or raised in a thread."
            if report.failed:
                report.sections.append(("simt", lost))
            else:
                report.outcome, report.longrepr = "failed", lost
        vars(report)["simt_advice"] = dict(self.new_advice)
        self.new_faults.clear()
        self.new_advice.clear()
        return report

    def pytest_runtest_logreport(self, report: Report) -> None:
        self.all_advice |= getattr(report, "simt_advice", {})

    pytest_collectreport = pytest_runtest_logreport

    def pytest_report_header(self) -> str:
        return "simt: numba.cuda kernels run on the simulator, with every check on"

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        if self.all_advice:
            terminalreporter.section("simt advice", yellow=True)
            terminalreporter.line("\n\n".join(self.all_advice.values()))
