"""The drop-in changes a whole process, so its tests start their own."""

import subprocess
import sys
from textwrap import dedent

import pytest

KERNELS = """\
import numpy as np
from numba import cuda

@cuda.jit
def fill(out):
    out[cuda.grid(1)] = 1

@cuda.jit
def take_last(out):
    out[0] = out[cuda.grid(1) - 1]
"""


@pytest.fixture
def python(tmp_path):
    """Writes files, given as keywords, into a folder that has kernels.py, and runs Python there."""
    (tmp_path / "kernels.py").write_text(KERNELS)

    def run(*words, **files):
        for name, text in files.items():
            (tmp_path / f"{name}.py").write_text(dedent(text).lstrip("\n"), encoding="utf-8")
        return subprocess.run([sys.executable, *words], cwd=tmp_path, capture_output=True, text=True, timeout=120)

    return run
