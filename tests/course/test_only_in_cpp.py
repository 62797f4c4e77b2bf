"""Puzzles with no solution in Python: complete in C++, and absent from the Python course."""

import importlib
import json
import shutil
import subprocess
import sys

import pytest

from simt.course import build, catalog
from simt.course.cpp import code
from tests.course.variants import Right, Wrong

ENTRIES = [entry for entry in catalog.entries(cpp=True) if entry.is_only_in_cpp]
HALF2 = catalog.find("half2")
HOW_TO_GET_IT = "half2 is in C++ only. `simt init --cpp` adds it"

every_puzzle = pytest.mark.parametrize("entry", ENTRIES, ids=lambda entry: f"{entry.folder}-{entry.name}")


@every_puzzle
def test_definition_is_complete(entry):
    explanation, _ = code.explanation_and_rest(entry.solution)
    assert explanation and explanation not in build.stub_file(entry)
    assert len(entry.puzzle.hints) >= 2 and len(entry.puzzle.cases_for(0)) >= 3
    assert [each.name for each in catalog.entries(cpp=None)].count(entry.name) == 1
    assert [each.kernel_name for each in catalog.select(entry.folder, cpp=True)].count(entry.kernel_name) == 1
    answers = importlib.import_module(f"tests.course.wrong_answers.cpp.{entry.folder}").ANSWERS
    assert {Right, Wrong} <= {type(answer) for answer in answers if answer.puzzle == entry.name}


@pytest.mark.parametrize(
    "words", [("check", "half2"), ("check", "--solutions", "half2"), ("hint", "half2"), ("watch", "half2")]
)
def test_a_copy_in_python_says_how_to_get_one(copy, simt_command, words):
    status, printed = simt_command(*words)
    assert status and HOW_TO_GET_IT in printed and printed.count("\n") == 1


def test_a_notebook_in_python_says_how_to_get_one(capsys):
    exec('from simt import course\ncourse.check("half2")', {})
    assert HOW_TO_GET_IT in capsys.readouterr().out


def test_a_copy_in_python_neither_holds_nor_counts_them(copy, simt_command):
    names = {entry.name for entry in ENTRIES}
    for command in ("list", "check"):
        assert not names & {each["name"] for each in json.loads(simt_command(command, "--json")[1])}
    pages = "".join(path.read_text(encoding="utf-8") for path in copy.glob("notebooks/*.ipynb"))
    assert HALF2.folder not in pages and not any(f'"{name}"' in pages for name in names)
    assert not list(copy.rglob("*.cu"))


def test_a_copy_in_python_that_gains_cpp_gains_them(copy, simt_command):
    pytest.importorskip("ziglang")
    simt_command("init", "--cpp")
    assert "Hint 1" in simt_command("hint", "half2")[1]
    (copy / "puzzles" / HALF2.path).write_text(HALF2.solution)
    assert simt_command("check", "half2")[0] == 0
    assert [each["name"] for each in json.loads(simt_command("list", "--cpp", "--json")[1]) if each["passed"]] == [
        "half2"
    ]
    assert HOW_TO_GET_IT in simt_command("check", "half2", "--python")[1]


@pytest.mark.slow
def test_building_the_course_needs_no_compiler():
    program = """
import sys
sys.modules["ziglang"] = None
from simt.course import build, catalog
for cpp in (False, True):
    for folder in catalog.folders(cpp):
        build.chapter_files(folder, cpp)
assert "simt.cpp.toolchain" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", program], check=True)


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("nvcc"), reason="needs nvcc")
@every_puzzle
def test_nvcc_takes_the_solution_and_the_stub(entry):
    from simt.cpp.card import compile_cubin

    for path in (entry.solution_path, catalog.MATERIAL / "puzzles" / entry.path):
        assert entry.kernel_name.encode() in compile_cubin(path, (), "sm_90")
