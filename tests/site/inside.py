"""Tests that test_pyodide.py runs under Pyodide, where there is no numba, thread or process, and np.intp is 32 bits."""

import importlib.util
import re
import sys

import numpy as np
import pytest
from IPython.core.interactiveshell import InteractiveShell

from simt import cuda
from simt.course import answers, catalog, cells, grader, stubs
from simt.ir.sorting import SortedKeys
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


@pytest.mark.parametrize("fencing", [1, 5])
def test_thousands_of_hand_offs(fencing):
    @cuda.jit
    def k(out, data, done, fencing):
        data[cuda.grid(1)] = 1
        if cuda.blockIdx.x < fencing:
            cuda.threadfence()
        cuda.syncthreads()
        if cuda.threadIdx.x == 0 and cuda.atomic.add(done, 0, 1) == cuda.gridDim.x - 1:
            cuda.threadfence()
            for cell in range(4096):
                out[0] += data[cell]

    findings = k[5, 1024].run((*(np.zeros(size, np.int32) for size in (1, 5120, 1)), fencing)).findings
    assert bool(findings) == (fencing == 1)


def test_a_key_past_32_bits_is_found_after_all_the_others():
    assert SortedKeys(np.arange(5, dtype=np.int64) + 2**32).places(np.full(2000, 2**33 + 1, np.int64))[0] == 5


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
