"""What must hold for every puzzle. `-k ch3` selects a chapter."""

import ast
import importlib
import re
from collections import Counter

import pytest

from simt.course import build, catalog, stubs
from simt.course.answers import Answer, solution_of
from simt.course.grader import grade, grade_answer
from simt.course.report import Status
from tests.course.mutants import mutants
from tests.course.variants import NotAGuard, Right, Wrong

every_puzzle = pytest.mark.parametrize("entry", catalog.entries(), ids=lambda entry: f"{entry.folder}-{entry.name}")


def listed(entry, kind):
    answers = importlib.import_module(f"tests.course.wrong_answers.{entry.folder}").ANSWERS
    return [answer for answer in answers if isinstance(answer, kind) and answer.puzzle == entry.name]


def report_on(entry, source, seed=0):
    return grade_answer(Answer.from_text(entry, source, "answer.py"), seed)


def could_not_run(report):
    return report.failed_launch is None and "step budget" not in report.message


@every_puzzle
def test_solution_passes_with_no_advice(entry, seeds):
    namespace = solution_of(entry).load()
    for seed in seeds:
        report = grade(entry, namespace, seed)
        assert report.passed and not report.advice, str(report)


@every_puzzle
def test_stub_is_not_started_and_fails(entry, seeds):
    stub = (catalog.MATERIAL / "puzzles" / entry.path).read_text(encoding="utf-8")
    assert not Answer.from_text(entry, stub, "stub.py").started
    assert solution_of(entry).started
    for seed in seeds:
        report = report_on(entry, stub, seed)
        assert report.status is Status.FAILED and not could_not_run(report), str(report)


@every_puzzle
def test_typical_mistakes_are_rejected(entry, seeds):
    mistakes = listed(entry, Wrong)
    assert mistakes, "Every puzzle needs a Wrong."
    for mistake in mistakes:
        report = report_on(entry, mistake.source())
        assert not report.passed and mistake.says in report.message, f"{mistake.what}\n{report}"
        for seed in seeds[2:5]:
            assert not report_on(entry, mistake.source(), seed).passed, f"{mistake.what} passes with seed {seed}"


@every_puzzle
def test_honest_alternatives_pass(entry):
    alternatives = listed(entry, Right)
    assert alternatives, "Every puzzle needs a Right."
    for alternative in alternatives:
        report = report_on(entry, alternative.source())
        assert report.passed, f"{alternative.what}\n{report}"


@every_puzzle
def test_no_barrier_fence_or_guard_can_be_deleted(entry):
    survivors = {}
    for deleted, line, source in mutants(entry.solution):
        report = report_on(entry, source)
        if report.passed:
            survivors[deleted] = line
        else:
            assert not could_not_run(report), f"Without `{deleted}` on line {line}:\n{report}"
    excused = {ast.unparse(ast.parse(each.comparison)) for each in listed(entry, NotAGuard)}
    assert all(isinstance(ast.parse(text, mode="eval").body, ast.Compare) for text in excused), "Not a comparison."
    assert set(survivors) == excused, f"These can be deleted (with their lines): {survivors}"


@every_puzzle
def test_an_array_that_the_learner_declares_cannot_be_of_integers(entry):
    for declaration in re.finditer(r"^.*\.array\(.*np\.float32\)$", entry.solution, re.MULTILINE):
        if ".array(" not in entry.stub:
            source = entry.solution.replace(declaration[0], declaration[0].replace("float32", "int32"))
            assert not report_on(entry, source).passed, declaration[0]


@every_puzzle
def test_definition_is_complete(entry):
    puzzle = entry.puzzle
    assert len(puzzle.hints) >= 2
    assert ast.get_docstring(ast.parse(entry.solution)), "A solution says why it works."
    assert len(puzzle.cases_for(0)) >= 3
    assert [each.name for each in catalog.entries()].count(entry.name) == 1
    assert all(limit.kernel in (None, *stubs.function_names(entry.stub)) for limit in puzzle.limits)


@every_puzzle
def test_a_seed_replays_its_inputs_and_another_gives_others(entry):
    def inputs(seed):
        cases = entry.puzzle.cases_for(seed)
        values = [case.fresh_values()[name] for case in cases for name in case.given]
        return [value.tobytes() if hasattr(value, "tobytes") else value for value in values]

    assert inputs(1) == inputs(1) != inputs(2)


@pytest.mark.parametrize("folder", catalog.folders())
def test_nothing_has_drifted(folder):
    for path, text in build.chapter_files(folder).items():
        saved = (catalog.MATERIAL / path).read_text(encoding="utf-8")
        assert saved == text, f"{path} is stale. Run: python -m simt.course.build"
    entries = catalog.select(folder)
    for top in ("puzzles", "solutions"):
        assert {path.stem for path in (catalog.MATERIAL / top / folder).glob("*.py")} == {each.stem for each in entries}
    named = {answer.puzzle for answer in importlib.import_module(f"tests.course.wrong_answers.{folder}").ANSWERS}
    assert named == {entry.name for entry in entries}
    assert max(Counter(entry.kernel_name for entry in entries).values()) == 1, "One notebook holds all these kernels."


def test_mutants_delete_one_thing_each():
    source = """
if 0 <= i < a.shape[0] and a[i] > 0:
    cuda.syncthreads()
if i >= n:
    return
"""
    found = {deleted: " ".join(mutant.split()) for deleted, _, mutant in mutants(source)}
    assert found == {
        "0 <= i": "if (i < a.shape[0]) and a[i] > 0: cuda.syncthreads() if i >= n: return",
        "i < a.shape[0]": "if (0 <= i) and a[i] > 0: cuda.syncthreads() if i >= n: return",
        "i >= n": "if 0 <= i < a.shape[0] and a[i] > 0: cuda.syncthreads() if False: return",
        "cuda.syncthreads()": "if 0 <= i < a.shape[0] and a[i] > 0: pass if i >= n: return",
    }
