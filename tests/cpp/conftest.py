import importlib.util
import textwrap
from typing import NamedTuple

import pytest

from simt.reports.findings import KernelFault

if importlib.util.find_spec("ziglang") is None:
    collect_ignore_glob = ["test_*.py"]


class Ran(NamedTuple):
    status: int | None
    out: str
    err: str
    findings: list


@pytest.fixture
def run_program(capsys):
    """Runs a .cu file in this process, as `simt run` does."""
    from simt.cpp import program

    def run(path, *args, options=()):
        status, findings = None, []
        try:
            status = program.run(path, args, options)
        except KernelFault as fault:
            findings = fault.findings
        return Ran(status, *capsys.readouterr(), findings)

    return run


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Saves a file in an empty current folder."""
    monkeypatch.chdir(tmp_path)

    def save(name, text):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(textwrap.dedent(text).lstrip("\n").encode())
        return path.relative_to(tmp_path)

    return save
