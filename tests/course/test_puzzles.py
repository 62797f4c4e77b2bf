"""What must hold for every puzzle. `-k ch3` selects a chapter."""

import ast
import importlib
import re
from collections import Counter

import pytest

from simt.course import build, catalog, stubs
from simt.course.answers import Answer, solution_of
from simt.course.grader import grade
from simt.course.report import Status
from tests.course.mutants import mutants
from tests.course.variants import NotAGuard, Right, Wrong

every_puzzle = pytest.mark.parametrize("entry", catalog.entries(), ids=lambda entry: f"{entry.folder}-{entry.name}")


def listed(entry, kind):
    answers = importlib.import_module(f"tests.course.wrong_answers.{entry.folder}").ANSWERS
    return [answer for answer in answers if isinstance(answer, kind) and answer.puzzle == entry.name]


def reports_on(entry, source, seeds):
    namespace = Answer.from_text(entry, source, "answer.py").load()
    return [grade(entry, namespace, seed) for seed in seeds]


def seeds_passed(reports):
    return [report.seed for report in reports if report.passed]


def could_not_run(report):
    return report.failed_launch is None and "step budget" not in report.message


@every_puzzle
def test_solution_passes_with_no_advice(entry, seeds):
    for report in reports_on(entry, entry.solution, seeds):
        assert report.passed and not report.advice, str(report)


@every_puzzle
def test_stub_is_not_started_and_fails(entry, seeds):
    stub = (catalog.MATERIAL / "puzzles" / entry.path).read_text(encoding="utf-8")
    assert not Answer.from_text(entry, stub, "stub.py").started
    assert solution_of(entry).started
    for report in reports_on(entry, stub, seeds):
        assert report.status is Status.FAILED and not could_not_run(report), str(report)


@every_puzzle
def test_typical_mistakes_are_rejected(entry, seeds):
    mistakes = listed(entry, Wrong)
    assert mistakes, "Every puzzle needs a Wrong."
    for mistake in mistakes:
        reports = reports_on(entry, mistake.source(), seeds)
        assert mistake.says in reports[0].message, f"{mistake.what}\n{reports[0]}"
        assert not seeds_passed(reports), mistake.what


@every_puzzle
def test_honest_alternatives_pass(entry, seeds):
    alternatives = listed(entry, Right)
    assert alternatives, "Every puzzle needs a Right."
    for alternative in alternatives:
        for report in reports_on(entry, alternative.source(), seeds):
            assert report.passed, f"{alternative.what}\n{report}"


@every_puzzle
def test_no_barrier_fence_or_guard_can_be_deleted(entry, seeds):
    survivors = {}
    for deleted, line, source in mutants(entry.solution):
        reports = reports_on(entry, source, seeds)
        if seeds_passed(reports):
            survivors[deleted] = line
        else:
            assert not could_not_run(reports[0]), f"Without `{deleted}` on line {line}:\n{reports[0]}"
    excused = {ast.unparse(ast.parse(each.comparison)) for each in listed(entry, NotAGuard)}
    assert all(isinstance(ast.parse(text, mode="eval").body, ast.Compare) for text in excused), "Not a comparison."
    assert set(survivors) == excused, f"These can be deleted (with their lines): {survivors}"


FLOAT_ARRAYS = [
    pytest.param(entry, declaration, id=f"{entry.folder}-{entry.name}")
    for entry in catalog.entries()
    for declaration in re.findall(r"\w+ = cuda\.\w+\.array\([^=\n]*?np\.float32\)", entry.solution)
]


@pytest.mark.parametrize("dtype", ["int32", "float16"])
@pytest.mark.parametrize(("entry", "declaration"), FLOAT_ARRAYS)
def test_an_array_of_a_narrower_type_fails(entry, declaration, dtype, seeds):
    source = entry.solution.replace(declaration, declaration.replace("float32", dtype))
    assert not seeds_passed(reports_on(entry, source, seeds)), declaration


def repeated_definitions():
    """Each device function or constant that a solution hands over from an earlier one, with the two puzzles."""
    first = {}
    for entry in catalog.entries():
        for name, node in stubs.definitions(entry.solution).items():
            is_device_function = any("device=True" in ast.unparse(each) for each in getattr(node, "decorator_list", ()))
            if (is_device_function or name == "NOBODY") and first.setdefault(name, entry) is not entry:
                yield pytest.param(name, first[name], entry, id=f"{entry.folder}-{entry.name}-{name}")


@pytest.mark.parametrize(("name", "first", "later"), list(repeated_definitions()))
def test_given_code_is_the_earlier_solution_s(name, first, later):
    original, given = (stubs.definitions(source)[name] for source in (first.solution, later.stub))
    assert ast.unparse(given) == ast.unparse(original)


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
