"""The test that a learner's copy of the course hands to pytest."""

from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

import pytest

from simt.course import catalog, sources
from simt.course.catalog import Entry
from simt.course.examiner import Examiner


def puzzle_test(test_file: str) -> Callable[..., None]:
    """A test for each puzzle, of the answers in the folder that holds `test_file`."""
    answers = cache(partial(sources.answers_under, Path(test_file).parent))
    examiner = Examiner()  # Its child is a daemon, which ends with pytest.

    @pytest.mark.parametrize("entry", catalog.entries(), ids=lambda entry: f"{entry.folder}-{entry.name}")
    def test_puzzle(entry: Entry) -> None:
        report = examiner.grade_best(entry, answers())
        if not report.passed:
            pytest.fail(str(report), pytrace=False)

    return test_puzzle
