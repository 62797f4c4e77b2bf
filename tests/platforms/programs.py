"""Builds the whole C++ programs for another system than this one."""

import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
PROGRAMS = sorted((ROOT / "tests/cpp/programs").glob("*.cu"))


def cross_nvcc(target, python, *words):
    subprocess.check_call([sys.executable, "-m", "tests.platforms.cross", target, python, *words], cwd=ROOT)
