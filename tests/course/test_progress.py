"""The start page, `course.progress()`, and the way from one notebook to another."""

import json
import os
import re
from pathlib import Path

import nbformat
import pytest
from jupyterlab.labapp import LabApp

from simt import course
from simt.course import build, catalog, standing, workspace
from simt.course.answers import Answer
from simt.course.workspace import START_PAGE


def check_in_a_notebook(name, source):
    namespace = Answer.from_text(catalog.find(name), source, "a cell").load()
    exec(f"course.check({name!r})", namespace | {"__name__": "__main__", "course": course})


def save_answer(name, run_number=None):
    entry = catalog.find(name)
    path = Path("notebooks", f"{entry.folder}.ipynb")
    notebook = nbformat.read(path, 4)
    cell = next(cell for cell in notebook.cells if cell.id == f"{name}-1")
    cell.source, cell.execution_count = f'{entry.solution}\nfrom simt import course\ncourse.check("{name}")', run_number
    nbformat.write(notebook, path)
    return path


@pytest.fixture
def lab(monkeypatch, simt_command):
    """Runs `simt lab` up to where it would start the server, and gives the address that it would open."""

    def first_address():
        launched = []
        monkeypatch.setattr(LabApp, "launch_instance", launched.extend)
        monkeypatch.setenv("JUPYTER_CONFIG_PATH", "")
        assert simt_command("lab", "--no-browser", "--port", 0)[0] == 0 and "--port=0" in launched
        return dict(option.partition("=")[::2] for option in launched)["--LabApp.default_url"]

    return first_address


def test_a_check_counts_at_once_and_a_later_wrong_attempt_takes_no_pass_away(copy, capsys):
    right = catalog.find("map").solution
    check_in_a_notebook("map", right)
    check_in_a_notebook("map", right.replace(" * ", " + "))
    check_in_a_notebook("zip", catalog.find("zip").solution.replace("+=", "="))
    capsys.readouterr()
    course.progress()
    assert f"1 passed, 1 failed, {len(catalog.entries()) - 2} not started" in capsys.readouterr().out
    table = standing.Standing.of(copy, copy)._repr_markdown_()
    assert table.startswith("**Next: [1.2 ") and "✓&nbsp;[map](notebooks/ch1_threads.ipynb#cell-id=start-0)" in table


@pytest.mark.parametrize("name", [entry.name for entry in catalog.entries() if entry.puzzle.earlier_stub])
def test_a_stub_from_an_earlier_release_is_still_not_started(name, copy, simt_command, capsys):
    entry = catalog.find(name)
    now, earlier = entry.all_stubs
    assert earlier != now
    check_in_a_notebook(name, earlier)
    assert f"{name}: not started" in capsys.readouterr().out
    Path("puzzles", entry.path).write_text(earlier)
    assert f"{name}: not started" in simt_command("check", name)[1]


def test_progress_follows_the_saved_files_but_not_someone_else_s(copy, simt_command):
    file = Path("puzzles", catalog.find("map").path)
    (copy / standing.FILE).write_text("[")
    simt_command("check", "--solutions", "zip")
    file.write_text(catalog.find("map").solution)
    simt_command("check", "map")
    assert standing.recorded(copy) == {"map": "passed"}
    file.unlink()
    listed = simt_command("list")[1]
    assert "0 passed" in listed and str(standing.Standing.of(copy, copy)) in listed


def test_lab_makes_a_copy_and_opens_its_start_page(tmp_path, monkeypatch, lab):
    monkeypatch.chdir(tmp_path)
    assert lab() == "/lab/tree/notebooks/start.ipynb"
    assert (tmp_path / workspace.DEFAULT_FOLDER / START_PAGE).read_text("utf-8") == build.start_page()


def test_lab_reopens_the_last_puzzle_and_updates_only_the_table_of_the_start_page(copy, lab):
    page = nbformat.read(START_PAGE, 4)
    page.cells.append(nbformat.v4.new_code_cell("my_notes = 1"))
    nbformat.write(page, START_PAGE)
    os.utime(save_answer("pooling"), (1, 1))
    save_answer("guard", run_number=4)
    save_answer("zip", run_number=9)
    assert lab() == "/puzzle/ch1_threads/zip"
    refreshed = nbformat.read(START_PAGE, 4)
    assert f"3 of {len(catalog.entries())}" in refreshed.cells[1].outputs[0].data["text/markdown"]
    refreshed.cells[1].outputs = page.cells[1].outputs
    assert refreshed == page

    START_PAGE.write_text("<<<<<<< HEAD")
    lab()
    assert START_PAGE.read_text() == "<<<<<<< HEAD"


def test_every_link_leads_to_a_cell_and_the_chapters_lead_to_each_other():
    texts = {path.name: path.read_text("utf-8") for path in (catalog.MATERIAL / "notebooks").glob("*.ipynb")}
    cells = {name: json.loads(text)["cells"] for name, text in texts.items()}
    links = [link for text in texts.values() for link in re.findall(r"\]\((\w+\.ipynb)(?:#cell-id=([\w-]+))?\)", text)]
    assert len(links) > len(catalog.entries())
    for name, cell_id in links:
        assert cell_id in {"", *(cell["id"] for cell in cells[name])}
    chapters = [f"{folder}.ipynb" for folder in catalog.folders()]
    for chapter, following in zip(chapters, [*chapters[1:], START_PAGE.name], strict=True):
        assert f"({following})" in "".join(cells[chapter][-1]["source"])
        assert any("".join(cell["source"]).startswith("course.show(") for cell in cells[chapter])
        assert max("".join(cell["source"]).count("<summary>Hint") for cell in cells[chapter]) == 1
