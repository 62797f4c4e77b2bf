"""The course against its recordings: the solutions' results, and the figures that lessons show."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from simt.course import agreement, catalog, measurements
from simt.course.answers import Answer
from simt.course.workloads import WORKLOADS, blank
from simt.errors import NoGpuError, SimtError
from simt.gpu.recording import RECORDED, Recording, Result, compare, measure
from simt.gpu.targets import Target
from simt.machine.schedules import Random


class Shuffled(Target):
    def launch(self, kernel, grid, block, *args, shared_bytes=0):
        kernel[grid, block, 0, shared_bytes].run(args, Random(1))


@pytest.fixture
def no_gpu(monkeypatch):
    def refuse():
        raise NoGpuError("There is none.")

    monkeypatch.setattr(measurements, "describe_gpu", refuse)


def case_of(name, old="", new=""):
    entry = catalog.find(name)
    assert old in entry.solution
    return agreement.case_of(entry, Answer.from_text(entry, entry.solution.replace(old, new), f"{name} edited").load())


def recorded(case):
    return Recording.load(RECORDED / "solutions.json").results[case.name]


def test_every_solution_is_a_case():
    assert [case.name.split()[1] for case in agreement.cases()] == [entry.name for entry in catalog.entries()]


def test_tickets_agree_in_another_order():
    case = case_of("tickets")
    assert compare(measure(case, Shuffled()), recorded(case), case.unordered) == "same but for order"


def test_an_edited_solution_is_stale_and_its_other_values_are_not_put_down_to_order():
    case = case_of("tickets", "= a[i]", "= a[i] + 1")
    result, original = measure(case, Target()), recorded(case)
    assert compare(result, original, case.unordered) == "stale"
    assert compare(Result(original.fingerprint, result.outputs), original, case.unordered) == "different"


def test_every_puzzle_on_cost_is_timed():
    assert {entry.name for entry in catalog.select("ch3")} <= set(measurements.EXPERIMENTS)


@pytest.mark.parametrize("name", measurements.EXPERIMENTS)
@pytest.mark.parametrize("cpp", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_a_lesson_shows_the_recorded_figures_and_their_origin(name, cpp, no_gpu):
    recording = Recording.load(measurements.file_in(RECORDED, cpp and name in WORKLOADS))
    report, largest = measurements.report(catalog.find(name).written_in(cpp)), recording.results[name].outputs[0].max()
    assert f"RECORDING of the {recording}" in report
    assert (f"{largest:.3f}" if largest.dtype.kind == "f" else str(largest)) in report


@pytest.mark.parametrize("name", WORKLOADS)
@pytest.mark.parametrize("cpp", [False, True])
def test_the_recording_bears_out_each_lesson_on_cost(name, cpp):
    given, mended = Recording.load(measurements.file_in(RECORDED, cpp)).results[name].outputs
    assert given / mended >= 1.5


def test_a_kernel_is_timed_on_arrays_whose_cells_all_take_memory(monkeypatch):
    monkeypatch.setitem(WORKLOADS, "transpose", WORKLOADS["transpose"]._replace(args=(blank(3, 5), blank(5, 3))))
    timed = []
    card = SimpleNamespace(milliseconds=lambda launch, arguments: timed.append(arguments.arrays["a"]) or 1.0)
    measurements.Timing(catalog.find("transpose")).measure(card)
    assert [(each.strides, len(np.unique(each.copy_to_host()))) for each in timed] == [((12, 4), 15)] * 2


@pytest.mark.parametrize("name", ["coalescing", "lockstep"])
def test_figures_of_an_older_kernel_are_not_shown(name, no_gpu):
    edited = replace(catalog.find(name))
    vars(edited)["solution"] = edited.solution.replace("cuda.grid(1)", "cuda.grid(1) + 0").replace("*= 2", "<<= 1")
    with pytest.raises(SimtError, match="STALE"):
        measurements.report(edited)


def test_a_puzzle_with_no_measurement_names_those_that_have_one():
    with pytest.raises(SimtError, match="These have: divergence"):
        measurements.report(catalog.find("map"))


def test_the_recording_bears_out_the_lesson_on_the_sort():
    given, mended = Recording.load(measurements.file_in(RECORDED, cpp=False)).results["lockstep"].outputs
    variable, constant = given.reshape(-1, 2).T
    assert constant[1:-1].all() and not constant[-1]
    assert not variable.any() and not mended.any()
