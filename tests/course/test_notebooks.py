"""Every notebook runs from top to bottom in a real Jupyter kernel, before it is solved and after."""

import re

import nbformat
import pytest
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell

from simt.course import build, catalog

FOLDERS = [pytest.param(each, marks=() if each == "ch1_threads" else pytest.mark.slow) for each in catalog.folders()]


def execute(notebook, folder):
    """Raises if any cell ends in a traceback."""
    NotebookClient(notebook, timeout=120, resources={"metadata": {"path": str(folder)}}).execute()


def printed(cell):
    return "".join(output.get("text", "") for output in cell.get("outputs", ()))


def answer_cells(notebook):
    return {cell.metadata.simt.puzzle: cell for cell in notebook.cells if "simt" in cell.metadata}


@pytest.mark.parametrize("folder", FOLDERS)
@pytest.mark.parametrize("verdict", ["not started", "passed"], ids=["stubs", "solutions"])
def test_notebook_runs(folder, verdict, tmp_path):
    notebook = build.notebook(folder, solved=verdict == "passed")
    nbformat.validate(notebook)
    execute(notebook, tmp_path)
    cells = answer_cells(notebook)
    for entry in catalog.select(folder):
        assert f"{entry.number} {entry.name}: {verdict}" in printed(cells[entry.name])
    for cell in notebook.cells:  # The course's calls print an error, where other code would raise it.
        assert not re.search(r"Error\b|no kernel called|not defined|cannot be called", printed(cell)), cell.source


@pytest.mark.parametrize("folder", FOLDERS)
def test_a_saved_notebook_gets_the_same_verdicts_without_jupyter(folder, tmp_path, simt_command):
    nbformat.write(build.notebook(folder, solved=True), tmp_path / "handed-in.ipynb")
    status, printed = simt_command("check", tmp_path)
    assert status == 0 and f"\n{len(catalog.select(folder))} passed" in printed


def test_a_failure_opens_the_viewer_and_can_be_replayed(tmp_path):
    notebook = build.notebook("ch1_threads", solved=True)
    cell = answer_cells(notebook)["guard"]
    cell.source = cell.source.replace("a[i + 1] - a[i]", "a[i] - a[i + 1]").replace('"guard"', '"Guard", seed=7')
    misspelt = new_code_cell('course.check("gaurd")')
    notebook.cells = [notebook.cells[1], cell, misspelt]
    execute(notebook, tmp_path)
    assert "out[0] should be 3.0 but is -3.0: written by block 0, thread 0" in printed(cell)
    assert 'course.check("guard", seed=7)' in printed(cell)
    assert any("text/html" in output.get("data", {}) for output in cell.outputs)
    assert "Did you mean guard?" in printed(misspelt)


def test_a_fault_is_placed_in_a_cell_and_not_in_a_temporary_file(tmp_path):
    notebook = build.notebook("ch1_threads", solved=True)
    cell = answer_cells(notebook)["guard"]
    cell.source = cell.source.replace("i < out.size", "True")
    notebook.cells = [cell]
    execute(notebook, tmp_path)
    assert "Cell In[1]:" in printed(cell) and "ipykernel" not in printed(cell)


def test_a_kernel_that_calls_into_a_module_imported_in_its_own_cell_keeps_its_text(tmp_path):
    """Jupyter compiles each statement apart, so this kernel's code is not that of its cell compiled whole."""
    source = "from simt import course, cuda\n@cuda.jit\ndef relu(out, a):\n\n    out[cuda.grid(1) + 99] = 0  # Mine.\n"
    notebook = build.notebook("ch1_threads")
    notebook.cells = [cell := new_code_cell(source + 'course.check("grid_stride")')]
    execute(notebook, tmp_path)
    assert "Cell In[1]:5" in printed(cell) and "# Mine." in printed(cell)
