"""Every file is written whole or not at all, and no output replaces a file of another kind."""

import os
import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pytest

import simt
from simt import cli, cuda, files
from simt.gpu.recording import Recording

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs links, pipes and a limit on a file's size")


@cuda.jit
def fill(out):
    out[cuda.grid(1)] = 1


def save_trace(path):
    simt.trace(fill[1, 2], np.zeros(2)).save(path)


def save_recording(path):
    Recording({"card": "none", "date": "today"}).save(path)


@pytest.mark.parametrize(
    ("save", "name", "theirs"),
    [
        (save_trace, "index.html", "<!doctype html>\n<title>My page</title>"),
        (save_trace, "data.json", '{"format": 1}'),
        (save_recording, "kernels.json", '{"kernels": []}'),
    ],
)
def test_an_output_replaces_only_an_empty_file_or_its_own_kind(tmp_path, save, name, theirs):
    path = tmp_path / name
    path.touch()
    save(path)
    save(path)
    assert path.stat().st_size
    path.write_text(theirs)
    with pytest.raises(simt.SimtError, match="will not replace"):
        save(path)
    assert path.read_text() == theirs and os.listdir(tmp_path) == [name]


def test_a_forgotten_junit_name_does_not_cost_the_notebook(tmp_path, capsys):
    work, report = tmp_path / "work.ipynb", tmp_path / "report.xml"
    work.write_text('{"cells": []}')
    assert cli.main(["check", "--junit", str(work)]) == 1
    assert "not a JUnit report" in capsys.readouterr().err and work.read_text() == '{"cells": []}'

    report.write_text("<?xml version='1.0' encoding='utf-8'?>\n<testsuites />")
    assert cli.main(["check", "--solutions", "map", "--junit", str(report)]) == 0
    suite = ElementTree.parse(report).find("testsuite")
    assert suite.attrib == {"name": "simt", "tests": "1", "failures": "0", "errors": "0"}


@posix_only
def test_a_full_disk_leaves_no_half_written_file(tmp_path):
    import resource

    def contents(folder):
        return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}

    full = subprocess.run(
        [sys.executable, "-m", "simt", "init", tmp_path / "a"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (8192, 8192)),
        capture_output=True,
        text=True,
    )
    assert full.returncode == 1 and "Cannot write" in full.stderr
    cli.main(["init", str(tmp_path / "a")])
    cli.main(["init", str(tmp_path / "b")])
    assert contents(tmp_path / "a") == contents(tmp_path / "b")


@posix_only
def test_a_link_a_mode_and_a_pipe_stay_what_they_are(tmp_path):
    real, link, pipe = tmp_path / "real", tmp_path / "link", tmp_path / "pipe"
    real.touch(0o600)
    link.symlink_to(real)
    files.write(link, "é")
    assert link.is_symlink() and real.read_bytes() == "é".encode() and real.stat().st_mode & 0o777 == 0o600

    os.mkfifo(pipe)
    with open(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        files.Output("a note", b"note").write(pipe, "note")
        assert reader.read() == b"note"
