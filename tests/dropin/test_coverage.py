"""Kernels under coverage.py, against what it measures when Python runs the same functions."""

import json

import pytest

PROGRAM = """
import sys
import numpy as np
from simt import cuda

jit = cuda.jit if sys.argv[1] == "simt" else lambda function: function

@jit
def clipped(x):
    '''A docstring.'''
    if x > 100:
        return 100
    if x > 2:
        x = 2
    return x

@jit
def work(out, i):
    if i > 5:
        return
    total = 0
    for j in range(i):
        if j == 1:
            continue
        if j == 3:
            break
        total += clipped(
            j + i
        )
    else:
        pass
    while total > 50:
        total -= 1
    while True:
        total += 1
        if total > 3:
            break
    if i < 0:
        out[0] = -1
    elif i < 9:
        out[i] = total

@cuda.jit
def kernel(out):  # pragma: no cover
    work(out, cuda.grid(1))

[lambda: [work(np.zeros(8), i) for i in range(8)], lambda: kernel[2, 4](np.zeros(8))][sys.argv[1] == "simt"]()
"""


def test_the_same_lines_and_branches_count_as_in_python(python, tmp_path):
    pytest.importorskip("coverage")
    measured = []
    for runner in ("python", "simt"):
        done = python(
            "-m", "coverage", "run", "--branch", "--include=measured.py", "measured.py", runner, measured=PROGRAM
        )
        assert done.returncode == 0, done.stderr
        python("-m", "coverage", "json")
        (file,) = json.loads((tmp_path / "coverage.json").read_text())["files"].values()
        measured.append((file["missing_lines"], file["missing_branches"]))
    assert measured[0] == measured[1] and measured[0][0] == [11, 32, 38]
