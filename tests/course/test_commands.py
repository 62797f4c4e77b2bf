"""The learner's copy, through the commands that a learner or a teacher types."""

import json
import shutil
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import nbformat
import pytest
from nbformat.v4 import new_code_cell

from simt.cli.watch import Watcher
from simt.course import build, catalog, workspace

NOTEBOOK = Path("notebooks/ch1_threads.ipynb")


def file_of(name):
    return "puzzles" / catalog.find(name).path


def solve(name, old="", new=""):
    file_of(name).write_text(catalog.find(name).solution.replace(old, new))


def statuses(simt_command, *words):
    return {report["name"]: report["status"] for report in json.loads(simt_command(*words, "--json")[1])}


def solved_notebook():
    notebook = build.notebook("ch1_threads", solved=True)
    return notebook, {cell.metadata.simt.puzzle: cell for cell in notebook.cells if "simt" in cell.metadata}


def test_a_fresh_copy_has_every_puzzle_and_no_solution(copy, simt_command):
    listed = json.loads(simt_command("list", "--json")[1])
    assert [(each["name"], each["chapter"]) for each in listed] == [(e.name, e.chapter) for e in catalog.entries()]
    assert {(each["status"], each["file"] is None) for each in listed} == {("not started", False)}
    assert not (copy / "solutions").exists()
    assert simt_command("check")[0] == simt_command("check", "map")[0] == 1


def test_init_again_adds_what_is_missing_and_changes_nothing(copy, simt_command):
    file_of("map").write_text("my work")
    NOTEBOOK.write_text("my notebook")
    file_of("zip").unlink()
    renumbered = file_of("guard").rename(file_of("guard").with_name("p9_guard.py"))
    assert "added 1 file" in simt_command("init", ".")[1]
    assert (file_of("map").read_text(), NOTEBOOK.read_text()) == ("my work", "my notebook")
    assert file_of("zip").exists() and renumbered.exists() and not file_of("guard").exists()


def test_a_copy_from_a_shorter_course_keeps_its_answers_and_gains_the_new_chapters(copy, simt_command):
    for folder in catalog.folders()[8:]:
        shutil.rmtree(Path("puzzles", folder))
        Path("notebooks", f"{folder}.ipynb").unlink()
    solve("guard")
    simt_command("init", ".")
    assert all(Path("notebooks", f"{folder}.ipynb").exists() for folder in catalog.folders())
    assert all(file_of(entry.name).exists() for entry in catalog.entries())
    assert statuses(simt_command, "check", "guard", "look_back") == {"guard": "passed", "look_back": "not started"}


@pytest.mark.parametrize(("marker", "says"), [('{"format": 99}', "format 99"), ("[", "damaged")])
def test_a_copy_that_cannot_be_understood_is_refused(copy, simt_command, marker, says):
    (copy / workspace.MARKER).write_text(marker)
    for words in (["check"], ["list"], ["init", "."]):
        status, printed = simt_command(*words)
        assert status == 1 and says in printed


def test_mistakes_on_the_command_line_are_explained(copy, simt_command, monkeypatch, tmp_path):
    (tmp_path / "empty").mkdir()
    solve("map")
    for words, says in [
        (["check", "brodcast"], "Did you mean broadcast"),
        (["hint", "gaurd"], "Did you mean guard"),
        (["hint", "map", 9], "hints 1 to 2"),
        (["check", "lost.ipynb"], "no file or folder"),
        (["check", tmp_path / "empty"], "holds no answers"),
        (["check", "map", "--seed", -1], "from 0 up"),
        (["init", "README.md"], "Cannot write"),
    ]:
        status, printed = simt_command(*words)
        assert status == 1 and says in printed
    monkeypatch.chdir(tmp_path)
    assert "simt init" in simt_command("check", "map")[1]


@pytest.mark.parametrize("name", ["GRID_STRIDE", "Grid-Stride", "1.7", "p7_grid_stride.py"])
def test_a_name_may_be_typed_in_several_ways(name):
    assert catalog.find(name).name == "grid_stride"


def test_hints_come_one_at_a_time(simt_command):
    first, second = catalog.find("map").puzzle.hints
    assert first in simt_command("hint", "map")[1] and second not in simt_command("hint", "map")[1]
    assert second in simt_command("hint", "map", 2)[1]


def test_check_exits_0_only_on_a_pass_and_its_seed_replays(copy, simt_command, monkeypatch):
    solve("zip", "scale * x", "2 * x")
    solve("map")
    monkeypatch.chdir("puzzles")
    assert simt_command("check", "MAP")[0] == 0
    status, printed = simt_command("check", "zip")
    assert status == 1
    assert simt_command("check", "zip", "--seed", printed.split()[-1]) == (1, printed)


def test_options_may_stand_between_a_name_and_a_path(copy, simt_command):
    solve("guard")
    status, printed = simt_command("check", "guard", "--seed", 1, copy)
    assert status == 0 and "seed 1)" in printed


def test_comments_do_not_start_a_puzzle(copy, simt_command):
    file_of("map").write_text(file_of("map").read_text().replace("# Your code here.", "\n    # hmm"))
    assert statuses(simt_command, "check", "map") == {"map": "not started"}
    assert statuses(simt_command, "check", "map", "--anyway") == {"map": "failed"}


def test_a_file_may_be_saved_in_any_editor_s_way(copy, simt_command):
    def save(name, change):
        file_of(name).write_bytes(change(catalog.find(name).solution + "# café\n"))

    save("map", lambda text: text.encode("utf-8-sig"))
    save("zip", lambda text: text.replace("\n", "\r\n").encode())
    save("guard", lambda text: text.replace("    ", "\t").encode())
    save("two_d", lambda text: ("# coding: latin-1\n" + text).encode("latin-1"))
    save("broadcast", lambda text: text.replace("\n", "\r").encode())
    save("blocks", lambda text: text.replace("@", "# \f \u2028\n@").encode())
    solve("grid_stride")
    file_of("grid_stride").rename(file_of("grid_stride").with_name("Grid-Stride.PY"))
    assert set(statuses(simt_command, "check", "ch1").values()) == {"passed"}


def test_a_broken_file_fails_only_its_own_puzzle(copy, simt_command):
    solve("map", "def ", "deaf ")
    solve("zip", "from simt", "raise SystemExit(0)\nfrom simt")
    solve("guard", "from simt", "import os; os._exit(0)\nfrom simt")
    solve("two_d", "from simt", "while True: pass\nfrom simt")
    file_of("broadcast").write_bytes(b"\xff\xfe\x00")
    solve("blocks", "@cuda.jit", "")
    solve("grid_stride", "from simt", "print('noise')\nfrom simt")
    reports = json.loads(simt_command("check", "threads", "--json", "--time-limit", 3, "--junit", "r.xml")[1])
    says = ["SyntaxError", "SystemExit", "ended the Python", "still running", "UTF-8", "@cuda.jit", "Right in all"]
    assert all(words in report["message"] for words, report in zip(says, reports, strict=True)), reports
    cases = ElementTree.parse("r.xml").findall("testsuite/testcase")
    assert [case.get("name") for case in cases if case.find("failure") is None] == ["grid_stride"]
    assert len(cases) == 7


def test_progress_comes_from_notebooks_and_files_alike(copy, simt_command):
    notebook = nbformat.read(NOTEBOOK, 4)
    cell = next(cell for cell in notebook.cells if "def square" in cell.source)
    cell.source = solved_notebook()[1]["map"].source
    nbformat.write(notebook, NOTEBOOK)
    solve("zip")
    solve("guard", "i < out.size", "True")
    progress = statuses(simt_command, "list")
    assert list(progress.values())[:4] == ["passed", "passed", "failed", "not started"]
    assert "Next: guard" in simt_command("list")[1]


def test_a_remembered_pass_ends_when_the_answer_or_simt_changes(copy, simt_command, monkeypatch):
    def listed():
        first = json.loads(simt_command("list", "--json")[1])[0]
        return first["status"], "graded" if first["seed"] is not None else "remembered"

    solve("map")
    assert [listed(), listed()] == [("passed", "graded"), ("passed", "remembered")]
    monkeypatch.setattr("simt.course.verdicts._last_change_to_simt", lambda: 0)
    assert listed() == ("passed", "graded")
    solve("map", " * ", " + ")
    assert listed() == ("failed", "graded")


def test_a_handed_in_notebook_is_graded_cell_by_cell(tmp_path, simt_command):
    notebook, cells = solved_notebook()
    cells["map"].source = cells["map"].source.replace("def ", "deaf ")
    cells["zip"].source += "\nexit()"
    notebook.cells.remove(cells["guard"])
    cells["two_d"].source = "%%time\n!ls\n" + cells["two_d"].source
    cells["broadcast"].source = cells["broadcast"].source.replace("abs(", "size_of(")
    helper = new_code_cell("@cuda.jit(device=True)\ndef size_of(x):\n    return np.float32(abs(x))")
    notebook.cells[2:2] = [helper, new_code_cell("1 / 0")]
    kernel, check = cells["blocks"].source.split("course.")
    cells["blocks"].source, cells["blocks"].metadata = kernel, {}
    notebook.cells.append(new_code_cell("course." + check))
    nbformat.write(notebook, tmp_path / "Ada's work.ipynb")
    expected = ["failed", "passed", "not started", "passed", "passed", "passed", "passed"]
    assert list(statuses(simt_command, "check", tmp_path / "Ada's work.ipynb").values()) == expected
    assert list(statuses(simt_command, "check", tmp_path).values()) == expected


def test_a_damaged_notebook_does_not_hide_the_files(copy, simt_command):
    NOTEBOOK.write_text("<<<<<<< HEAD")
    solve("map")
    assert statuses(simt_command, "check", "map", "zip") == {"map": "passed", "zip": "failed"}


def test_an_answer_may_import_a_file_beside_it(copy, simt_command):
    file_of("map").with_name("mine.py").write_text("ONE = 1")
    file_of("map").write_text(catalog.find("map").solution.replace("* a[i]", "* a[i] * ONE") + "from mine import ONE")
    assert simt_command("check", file_of("map"))[0] == 0


def test_plain_pytest_grades_the_learner_s_files(copy):
    solve("map")
    solve("zip", "+=", "=")
    run = subprocess.run([sys.executable, "-m", "pytest", "-q", "--tb=no"], capture_output=True, text=True)
    assert run.returncode == 1 and f"{len(catalog.entries()) - 1} failed, 1 passed" in run.stdout


def test_check_solutions_needs_no_copy(tmp_path, monkeypatch, simt_command):
    monkeypatch.chdir(tmp_path)
    status, printed = simt_command("check", "--solutions", "ch1")
    assert status == 0 and "7 passed" in printed


def test_watch_picks_out_what_was_edited(copy):
    watcher = Watcher(copy)
    watcher.changed_answers()
    assert watcher.changed_answers() == []
    solve("zip")
    NOTEBOOK.write_text(NOTEBOOK.read_text().replace("def mirror(out, image)", "def mirror(out, picture)"))
    assert {answer.entry.name for answer in watcher.changed_answers()} == {"zip", "two_d"}
