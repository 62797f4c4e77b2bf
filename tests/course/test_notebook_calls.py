"""What a notebook's calls say and show, when the learner slips or the answer is wrong."""

import importlib
import re
import subprocess
import sys

import numpy as np
import pytest

import simt
from simt import course
from simt.course import catalog, lessons, notebook, stubs
from simt.course.answers import Answer
from simt.course.host.views import Chart
from simt.course.puzzle import Code
from simt.tracing import Topic, Viewer
from tests.course.variants import Wrong


@pytest.fixture
def run(monkeypatch, capsys):
    """Runs a cell after an answer's, and gives what it printed and what it displayed."""

    def cell(source, answer=""):
        shown = []
        monkeypatch.setattr(notebook, "_display", shown.append)
        given = {"__name__": "__main__", "np": np, "simt": simt, "course": course, "display": shown.append}
        exec(source, Answer.from_text(catalog.find("map"), answer, "a cell").load() | given)
        return capsys.readouterr().out, shown

    return cell


def edited(name, old, new):
    assert old in catalog.find(name).solution
    return catalog.find(name).solution.replace(old, new)


def with_body(name, body, function=None):
    entry = catalog.find(name)
    return stubs.rewrite(entry.solution, function or entry.kernel_name, body)


@pytest.mark.parametrize(
    ("call", "says"),
    [
        ('course.show("guard")', "Run the box of puzzle 1.3"),
        ('course.check("guard")', "Run the box of puzzle 1.3"),
        ("course.check(1.2)", 'in quotes: course.check("zip")'),
        ("course.show(zip)", 'in quotes: course.show("zip")'),
        ("course.costs(square)", 'in quotes: course.costs("map")'),
        ("course.check()", 'as in course.check("map")'),
        ('course.check("ch2")', 'course.check("reversal")'),
        ('course.check("map", 7)', 'course.check("map", seed=1)'),
        ('course.check("map", seed="7")', 'course.check("map", seed=1)'),
        ('course.show("map", big=True)', 'course.show("map", largest=True)'),
        ('course.show("map", launch=1)', "only launch 0"),
    ],
)
def test_a_slip_gets_the_call_as_it_should_be(run, call, says):
    printed, shown = run(call, catalog.find("map").solution)
    assert says in printed and not shown


@pytest.mark.parametrize("call", ["check", "show"])
def test_a_stub_with_a_gap_to_fill_is_not_offered_for_grading(run, call):
    printed, shown = run(f'course.{call}("warp_sum")', catalog.find("warp_sum").stub)
    assert "not started" in printed and "anyway" not in printed and not shown


@pytest.mark.parametrize(
    ("call", "times"),
    [('course.check("blocks")', 64), ('course.show("blocks", largest=True)', 64), ('course.costs("blocks")', 0)],
)
def test_prints_appear_once_and_capped(run, call, times):
    answer = with_body("blocks", "for _ in range(50):\n    print('hello')")
    assert run(call, answer)[0].count("hello\n") == times


@pytest.mark.parametrize("body", ["n = 0\nwhile n >= 0:\n    n += 1", "undefined_name", "cuda.syncwarp(0)"])
@pytest.mark.parametrize("name", ["reused_tile", "lockstep", "start_value"])
def test_no_wrong_attempt_stops_or_hangs_an_experiment(run, name, body):
    answer = with_body(name, body)
    experiment = next(cell for cell in catalog.find(name).puzzle.experiments if isinstance(cell, Code))
    printed, _ = run(lessons.tidy(experiment.source), answer)
    assert ("never ends" in printed) == ("while" in body) and printed


def test_costs_name_atomics_only_for_a_kernel_that_has_some(run):
    for name, has_atomics in (("coalescing", False), ("histogram", True)):
        printed, (table,) = run(f'course.costs("{name}")', catalog.find(name).solution)
        assert ("atomic" in printed) == has_atomics and "whole launch" in table._repr_html_()


def test_a_failure_opens_at_the_wrong_cell_even_in_a_block_far_from_the_first(run):
    body = "i = cuda.grid(1)\nif i < a.size:\n    out[a.size - 1 - i] = a[i] + np.float32(i == 1100)"
    (viewer,) = run('course.check("blocks", seed=0)', "import numpy as np\n" + with_body("blocks", body))[1]
    (trace,), mismatch = viewer.runs, viewer.mismatch
    assert np.flatnonzero(mismatch.wrong).tolist() == [mismatch.got.size - 1101]
    assert 1100 // trace.geometry.threads in trace.blocks
    assert viewer.failure.startswith("out and the spec differ in 1 of") and not viewer.taught


def test_the_wrong_array_goes_by_the_learner_s_own_name_for_it(run):
    answer = edited("map", " * ", " + ").replace("out", "result")
    assert run('course.check("map")', answer)[1][0].mismatch.array == "result"


@pytest.mark.parametrize("kernel", ["step_across_tiles", "finish_in_tiles"])
def test_of_several_kernels_the_viewer_opens_the_one_to_blame(run, kernel):
    printed, (viewer,) = run('course.check("beyond_a_block", seed=0)', with_body("beyond_a_block", "x = 1", kernel))
    assert f"The fault is in {kernel}" in printed
    assert len({trace.kernel.function for trace in viewer.runs}) == 2
    assert viewer.runs[viewer.launch].kernel.function == kernel and viewer.mismatch.wrong.any()


@pytest.mark.parametrize(("name", "taught"), [("map", set()), ("reversal", {Topic.SPACES}), ("transpose", set(Topic))])
def test_the_viewer_keeps_to_what_has_been_taught(run, name, taught):
    (viewer,) = run(f'course.show("{name}")', catalog.find(name).solution)[1]
    assert (viewer.taught, viewer.failure) == (taught, "")


def test_a_notebook_s_calls_need_no_other_process():
    script = "from simt import course; course.progress(); import sys; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "simt.course.views" in loaded and not {"multiprocessing", "simt.course.child", "numba"} & set(loaded)


@pytest.mark.slow
@pytest.mark.parametrize("folder", catalog.folders())
def test_every_typical_mistake_gets_a_viewer_that_says_why(run, folder):
    for mistake in importlib.import_module(f"tests.course.wrong_answers.{folder}").ANSWERS:
        if isinstance(mistake, Wrong):
            printed, shown = run(f'course.check("{mistake.puzzle}", seed=0, anyway=True)', mistake.source())
            assert re.search(r"seed=0\)\n(  The fault is in .*\n)?$", printed), (mistake.what, printed)
            if catalog.find(mistake.puzzle).puzzle.host:  # Host code has a timeline in the viewer's place.
                assert all(isinstance(each, Chart) for each in shown), mistake.what
                continue
            assert shown or "step budget" in printed or "a cell:" in printed, (mistake.what, printed)
            for viewer in shown:
                assert isinstance(viewer, Viewer) and viewer.failure and viewer.content().fragment(), mistake.what
