"""Tests that test_pyodide.py runs under Pyodide, where there is no numba, thread or process, and np.intp is 32 bits."""

import importlib.util
import sys

import numpy as np
import pytest

from simt.course import answers, catalog, grader
from simt.kernels import max_with_index, sort_with_index


def test_this_is_the_sites_own_simt():
    assert (sys.platform, np.intp().itemsize, importlib.util.find_spec("numba")) == ("emscripten", 4, None)
    assert "site-packages" in str(catalog.MATERIAL)


@pytest.mark.parametrize("entry", catalog.entries(), ids=lambda entry: entry.name)
def test_the_solution_passes_and_the_stub_fails(entry):
    report = grader.grade(entry, answers.solution_of(entry).load(), 0, False)
    assert report.passed, str(report)
    assert not grader.grade(entry, answers.Answer.from_text(entry, entry.stub, "stub.py").load(), 0, False).passed


def test_the_ready_made_kernels():
    rows = np.random.default_rng(0).random((3, 5000), np.float32)
    assert np.array_equal(max_with_index(rows, axis=1)[1], rows.argmax(axis=1))
    assert np.array_equal(sort_with_index(rows, axis=1)[0], np.sort(rows, axis=1))
