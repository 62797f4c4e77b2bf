"""The test that a learner's copy of the course hands to pytest."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import pytest

from simt.course import catalog, sources, workspace
from simt.course.catalog import Entry
from simt.course.examiner import Examiner
from simt.course.report import Report


def puzzle_test(test_file: str) -> Callable[..., None]:
    """A test for each puzzle, of the answers in the folder that holds `test_file`."""

    @cache
    def reports(session: pytest.Session) -> dict[Entry, Report]:
        """Of all the puzzles that pytest has selected, so that a notebook is run only once."""
        tests = [item for item in session.items if isinstance(item, pytest.Function) and item.function is test_puzzle]
        entries: list[Any] = [test.callspec.params["entry"] for test in tests]
        answers = [answer for answer in sources.answers_under(Path(test_file).parent) if answer.entry in entries]
        with Examiner() as examiner:
            return {report.entry: report for report in examiner.grade(entries, answers)}

    course = catalog.entries(workspace.is_in_cpp(Path(test_file).parent))

    @pytest.mark.parametrize("entry", course, ids=lambda entry: f"{entry.folder}-{entry.name}")
    def test_puzzle(entry: Entry, request: pytest.FixtureRequest) -> None:
        report = reports(request.session)[entry]
        if not report.passed:
            pytest.fail(str(report), pytrace=False)

    return test_puzzle
