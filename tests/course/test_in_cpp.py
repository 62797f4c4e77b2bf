"""The course in CUDA C++. Every day, one puzzle in each way of use; with `-m slow`, all of them."""

import importlib
import json
import re
import subprocess
import sys

import nbformat
import pytest

from simt.course import build, catalog, lessons
from simt.course.answers import Answer
from simt.course.cpp import code, spelling, wording
from simt.course.grader import grade_answer
from simt.course.report import Status
from simt.gpu.targets import Target
from tests.course.cpp_mutants import mutants
from tests.course.test_notebooks import answer_cells, execute, printed
from tests.course.test_puzzles import could_not_run
from tests.course.variants import NotAGuard, Right

pytest.importorskip("ziglang")

ENTRIES = catalog.entries(cpp=True)
LISTED = [
    answer
    for folder in catalog.folders(cpp=True)
    for answer in importlib.import_module(f"tests.course.wrong_answers.cpp.{folder}").ANSWERS
]
ANSWERS = [each for each in LISTED if not isinstance(each, NotAGuard)]
GUARD = catalog.find("guard").written_in(cpp=True)
PYTHONS_SPELLING = re.compile(r"cuda\.|\bnp\.|numba|\brange\(|\.shape\b|\.size\b| // |\w\[[^\]\[`]*,[^\]`]*\]`")

every_puzzle = pytest.mark.parametrize(
    "entry",
    [
        pytest.param(each, id=f"{each.folder}-{each.name}", marks=() if each == GUARD else pytest.mark.slow)
        for each in ENTRIES
    ],
)
every_chapter = pytest.mark.parametrize("folder", catalog.folders(cpp=True))


def report_on(entry, source, seed=0):
    return grade_answer(Answer.from_text(entry, source, "answer.cu"), seed)


def prose(puzzle):
    asides = [cell.source for cell in puzzle.experiments if isinstance(cell, build.Text)]
    return [puzzle.lesson, puzzle.task, *puzzle.hints, *asides, *(limit.why for limit in puzzle.limits)]


@every_puzzle
def test_solution_passes_and_stub_fails(entry, seeds):
    stub = (catalog.MATERIAL / "puzzles" / entry.path).read_text(encoding="utf-8")
    assert entry.is_untouched(stub) and not entry.is_untouched(entry.solution)
    for seed in seeds:
        report = report_on(entry, entry.solution, seed)
        assert report.passed and not report.advice, str(report)
        report = report_on(entry, stub, seed)
        assert report.status is Status.FAILED and not could_not_run(report), str(report)


@every_puzzle
def test_no_barrier_fence_or_guard_can_be_deleted(entry):
    survivors = {}
    for deleted, line, source in mutants(entry.solution):
        report = report_on(entry, source)
        assert report.passed or not could_not_run(report), f"Without `{deleted}` on line {line}:\n{report}"
        if report.passed:
            survivors[deleted] = line
    excused = {each.comparison for each in LISTED if isinstance(each, NotAGuard) and each.puzzle == entry.name}
    assert set(survivors) == excused, f"These can be deleted (with their lines): {survivors}"


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (
            "if (0 <= i && i < n && a[i] > 0) f();",
            ["if (true && i < n && a[i] > 0) f();", "if (0 <= i && true && a[i] > 0) f();"],
        ),
        ("if (i >= n) { return; }", ["if (false) { return; }"]),
        ("if (j >= min(m, n) || k) x = 1;", ["if (false || k) x = 1;"]),
        ("if (on) x += (i + 1) * 2 < n ? 1 : 0;", ["if (on) x += true ? 1 : 0;"]),
        ("if (on) return i < n && ok;", ["if (on) return true && ok;"]),
        ("block.sync(); __syncwarp(mask);", ["; __syncwarp(mask);", "block.sync(); ;"]),
        ("for (; i < n && on; ++i) x = cast<int>(i) >> 1;  // if (i < n)", []),
    ],
)
def test_mutants_delete_one_thing_each(source, expected):
    assert [mutant for _, _, mutant in mutants(source)] == expected


@pytest.mark.parametrize(
    "answer",
    [
        pytest.param(
            each,
            id=f"{catalog.find(each.puzzle).folder}-{each.puzzle}-{each.what}",
            marks=() if each.puzzle == "guard" else pytest.mark.slow,
        )
        for each in ANSWERS
    ],
)
def test_other_answers_get_their_verdicts(answer, seeds):
    entry = catalog.find(answer.puzzle).written_in(cpp=True)
    source = code.solution_in(entry.marked)
    for old, new in answer.edits.items():
        assert source.count(old) == 1, old
        source = source.replace(old, new)
    reports = [report_on(entry, source, seed) for seed in seeds]
    for report in reports:
        assert report.passed == isinstance(answer, Right), str(report)
    assert getattr(answer, "says", "") in reports[0].message, str(reports[0])


@every_chapter
def test_lessons_have_no_python_and_nothing_has_drifted(folder):
    for path, text in build.chapter_files(folder, cpp=True).items():
        saved = (catalog.MATERIAL / path).read_text(encoding="utf-8")
        assert saved == text, f"{path} is stale. Run: python -m simt.course.build"
    respelt = [entry for entry in catalog.select(folder, cpp=True) if not entry.is_only_in_cpp]
    texts = [catalog.chapter(folder, cpp=True).intro] if respelt else []
    texts += [text for entry in respelt for text in prose(entry.puzzle)]
    assert not [text for text in texts if PYTHONS_SPELLING.search(text)], f"Reword these in {folder}/in_cpp.py."


@pytest.mark.parametrize("folder", [each for each in catalog.folders(cpp=True) if each in catalog.folders()])
def test_each_reworded_passage_is_still_there(folder):
    cells = build.notebook(folder).cells
    solutions = [entry.solution for entry in catalog.select(folder)]
    text = "\n".join([*(cell.source for cell in cells), *solutions])
    in_cpp = catalog._in_cpp(folder)
    passages = [words for each in (in_cpp.CHAPTER, *in_cpp.PUZZLES.values()) for words in each.says]
    assert not [words for words in passages if not wording.passage(words).search(text)], f"See {folder}/in_cpp.py."


@pytest.mark.parametrize(
    ("python", "cpp"),
    [
        ("`if i < a.size and j > 0:`", "`if (i < n && j > 0)`"),
        ("`for k in range(t, 8, cuda.blockDim.x):`", "`for (int k = t; k < 8; k += blockDim.x)`"),
        ("`tile[y, x] = a[y + 1, x] if ok else 0`", "`tile[y][x] = ok ? a[(y + 1) * columns + x] : 0`"),
        ("`cuda.atomic.cas(locks, a[i], 0, 1)`", "`atomicCAS(&locks[a[i]], 0, 1)`"),
        ("`left & run != 0` and `i // 2`", "`(left & run) != 0` and `i / 2`"),
        ("`simt.costs(k[b, t], a.size)`, `a[y, x]`", "`simt.costs(k[b, t], a.size)`, `a[y * columns + x]`"),
        ("`anyway=True`, `done = True`, `k[1, 32](a)`", "`anyway=True`, `done = true`, `k[1, 32](a)`"),
    ],
)
def test_code_is_respelt(python, cpp):
    assert spelling.respelt(python, {}, {"a.size": "n", "a.shape[1]": "columns"}) == cpp


def test_grading_on_a_gpu_puts_the_arrays_there(monkeypatch):
    passed = []

    class MockCard(Target):
        def launch(self, kernel, grid, block, *args, shared_bytes=0):
            passed.extend(args)
            super().launch(kernel, grid, block, *args, shared_bytes=shared_bytes)

    monkeypatch.setattr("simt.gpu.targets.GpuTarget", MockCard)
    monkeypatch.setattr("simt.course.grader._card", lambda: "a mock card")
    assert grade_answer(Answer.from_text(GUARD, GUARD.solution, "answer.cu"), gpu=True).passed
    assert passed and all(isinstance(arg, int) or hasattr(arg, "copy_to_host") for arg in passed)


def test_a_launch_is_shown_with_its_extents():
    entry = catalog.find("two_d").written_in(cpp=True)
    launch = lessons.launch_text(entry, entry.puzzle.example)
    assert launch == "mirror<<<1, dim3(4, 3)>>>(out, image, /*rows=*/2, /*columns=*/3)"


def test_a_copy_in_cpp(tmp_path, monkeypatch, simt_command):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "elsewhere"))  # The compiler may write there while grading.
    monkeypatch.chdir(tmp_path)
    assert simt_command("init", "--cpp", "mön cours")[0] == 0
    monkeypatch.chdir("mön cours")
    assert "added 0 files" in simt_command("init")[1] and not list(tmp_path.glob("*/puzzles/*/*.py"))
    assert "`if (i < n)`" in simt_command("hint", "guard", 3)[1]
    assert "`if i < out.size:`" in simt_command("hint", "guard", 3, "--python")[1]

    answer = tmp_path / "mön cours" / "puzzles" / GUARD.path
    answer.write_bytes(f"\ufeff// Où ?\n{GUARD.solution}".replace("\n", "\r\n").encode())
    reports = json.loads(simt_command("list", "--json")[1])
    assert len(reports) == len(ENTRIES)
    assert [each["name"] for each in reports if each["status"] != "not started"] == ["guard"]
    assert [each["file"] for each in reports if each["passed"]] == ["puzzles/ch1_threads/p3_guard.cu"]


def test_a_copy_in_python_gains_cpp_and_keeps_its_passes(copy, simt_command):
    python = catalog.find("guard")
    (copy / "puzzles" / python.path).write_text(python.solution)
    assert "no answers in C++" in simt_command("check", "guard", "--cpp")[1]
    assert "`simt lab --cpp`" in simt_command("init", "--cpp")[1]
    assert "not started" in simt_command("check", "guard", "--cpp")[1]
    assert simt_command("check", "guard")[0] == 0
    assert "`if i < out.size:`" in simt_command("hint", "guard", 3)[1]


def test_without_the_compiler_cpp_says_what_it_needs(tmp_path):
    program = "import sys; sys.modules['ziglang'] = None; from simt.cli import main; sys.exit(main(sys.argv[1:]))"
    done = subprocess.run(
        [sys.executable, "-c", program, "init", "--cpp", tmp_path / "copy"], capture_output=True, text=True
    )
    assert done.returncode and done.stderr.count("\n") == 1 and "[cpp]" in done.stderr
    assert not (tmp_path / "copy").exists()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("folder", "verdict"),
    [*((each, "not started") for each in catalog.folders(cpp=True)), ("ch3_cost", "passed"), ("ch13_host", "passed")],
)
def test_notebook_runs_and_grades_alike_when_handed_in(folder, verdict, tmp_path, simt_command):
    notebook = build.notebook(folder, solved=verdict == "passed", cpp=True)
    nbformat.validate(notebook)
    execute(notebook, tmp_path)
    shown, entries = "".join(map(printed, notebook.cells)), catalog.select(folder, cpp=True)
    assert not [each for cell in notebook.cells for each in cell.get("outputs", ()) if each.output_type == "error"]
    assert all(f"{entry.number} {entry.name}: {verdict}" in shown for entry in entries)
    assert not re.search(r"Error\b|no kernel called|not defined|takes \d+ arguments|is declared", shown)
    nbformat.write(notebook, tmp_path / "handed-in.ipynb")
    assert f"{len(entries)} {verdict}" in simt_command("check", tmp_path)[1]


@pytest.mark.slow
def test_a_cell_that_fails_opens_the_viewer_and_one_that_does_not_compile_cannot_pass(tmp_path, simt_command):
    notebook = build.notebook("ch1_threads", solved=True, cpp=True)
    right = answer_cells(notebook)["guard"]
    wrong = nbformat.v4.new_code_cell(right.source.replace("a[i + 1] - a[i]", "a[i] - a[i + 1]"))
    broken = nbformat.v4.new_code_cell(right.source.replace(";", ""), metadata=right.metadata)  # The run goes on.
    failed, passed, refused = (nbformat.v4.new_code_cell('course.check("guard")') for _ in range(3))
    setup = notebook.cells[1]
    notebook.cells = [setup, wrong, failed, right, passed, broken, refused]
    execute(notebook, tmp_path)
    assert "out[0] should be 3.0 but is -3.0: written by block 0, thread 0" in printed(failed)
    assert any("text/html" in output.get("data", {}) for output in failed.outputs)
    assert "guard: passed" in printed(passed) and "until it compiles" in printed(refused)

    notebook.cells = [setup, broken, refused]
    nbformat.write(notebook, tmp_path / "handed-in.ipynb")
    status, report = simt_command("check", "guard", tmp_path)
    assert status == 1 and "error: expected ';'" in report
