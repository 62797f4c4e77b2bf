"""Tests that test_pyodide.py runs under Pyodide, where there is no numba, thread or process, and np.intp is 32 bits."""

import importlib.util
import re
import sys

import numpy as np
import pytest
from IPython.core.interactiveshell import InteractiveShell

from simt.course import answers, catalog, cells, grader, stubs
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


@pytest.mark.parametrize("chapter", catalog.folders())
def test_a_solved_chapter_runs_with_its_experiments(chapter, capsys):
    shell = InteractiveShell.instance()
    shell.reset()
    for cell in cells.read_cells(catalog.MATERIAL / "notebooks" / f"{chapter}.ipynb"):
        shell.run_cell(cell.made_for.solution if cell.made_for else cell.source, store_history=True).raise_error()
    # An experiment prints an error instead of raising it. These are the ones that 32 bits or a missing module cause.
    assert not re.findall(r".*(?:TypeError|OverflowError|ModuleNotFoundError|MemoryError).*", capsys.readouterr().out)


def test_an_endless_host_function_is_stopped():
    entry = catalog.find("copies")
    endless = stubs.rewrite(entry.solution, "run_rounds", "while True: pass")
    assert "never ends" in grader.grade_answer(answers.Answer.from_text(entry, endless, "answer.py"), 0).message
