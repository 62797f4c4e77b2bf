"""Fixtures for the course's tests."""

import os
import re

import pytest

from simt import cli

LAST_EVERYDAY_CHAPTER = 5
FOR_EVERY_CHAPTER = {"test_solution_passes_with_no_advice", "test_definition_is_complete", "test_nothing_has_drifted"}


def pytest_itemcollected(item):
    """Leaves most tests of the later chapters to CI, so that the everyday suite does not grow with the course."""
    chapter = re.search(r"\bch(\d+)_", item.name)
    if chapter and int(chapter[1]) > LAST_EVERYDAY_CHAPTER and item.originalname not in FOR_EVERY_CHAPTER:
        item.add_marker(pytest.mark.slow)


@pytest.fixture
def seeds():
    """SIMT_COURSE_SEEDS=20 gives a more thorough run."""
    return range(int(os.environ.get("SIMT_COURSE_SEEDS", "1")))


@pytest.fixture
def simt_command(capsys):
    """Runs `simt WORDS` and gives its status and all that it printed."""

    def run(*words):
        status = cli.main([str(word) for word in words])
        printed = capsys.readouterr()
        return status, printed.out + printed.err

    return run


@pytest.fixture
def copy(tmp_path, monkeypatch, simt_command):
    """A learner's fresh copy of the course, as the current folder."""
    folder = tmp_path / "mön cours"
    assert simt_command("init", folder)[0] == 0
    monkeypatch.chdir(folder)
    return folder
