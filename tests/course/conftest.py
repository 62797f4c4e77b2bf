"""Fixtures for the course's tests."""

import os

import pytest

from simt import cli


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
