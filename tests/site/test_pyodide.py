"""The solutions and the conformance programs, under the site's own Pyodide in Node."""

import importlib
import shutil
import subprocess
from pathlib import Path

import pytest

from simt.site import distribution

pytestmark = pytest.mark.slow

TESTS = Path(__file__).parents[1]
PYTEST = ("pytest", "_pytest", "pluggy", "iniconfig", "packaging")  # All are pure Python.


@pytest.mark.parametrize("tests", ["tests/site/inside.py", "tests/conformance"])
def test_under_pyodide(site, tmp_path, tests):
    for name in PYTEST:
        shutil.copytree(importlib.import_module(name).__path__[0], tmp_path / name)
    shutil.copy(importlib.import_module("py").__file__, tmp_path)
    shutil.copytree(TESTS, tmp_path / "tests", ignore=shutil.ignore_patterns("__pycache__"))
    (tmp_path / "tests/site/conftest.py").unlink()
    options = ["-q", "--import-mode=importlib", "--capture=sys", "-p", "no:faulthandler", "--tb=short", tests]
    script = tmp_path / "main.py"
    script.write_text(f"import sys; sys.path.append('/mounted'); import pytest; assert pytest.main({options}) == 0")
    subprocess.check_call(distribution.node_command(site / "static/pyodide", tmp_path, script), timeout=1200)
