"""How crosscheck judges what a GPU returns. The GPU's part is played by the simulator, with its results altered."""

import itertools
import json

import numpy as np
import pytest

import simt
from simt import cuda
from simt.errors import ArgumentError
from simt.gpu.arguments import Arguments
from simt.gpu.crosscheck import compare_launch
from simt.gpu.rounding import Tolerance, ulps_apart
from tests.gpu import examples
from tests.gpu.examples import floats


class PlayedHardware:
    card = "<Test> card"

    def __init__(self, alter):
        self.alter = alter
        self.launches = 0

    def run(self, launch, arguments):
        self.launches += 1
        copy = arguments.for_simulator()
        launch.run(copy.args)
        arrays = {name: array.window() for name, array in copy.arrays.items()}
        self.alter(next(iter(arrays.values())))
        return arrays

    def milliseconds(self, launch, arguments):
        return 0.25


def check(kernel, *args, alter=lambda out: None, hardware=None):
    return compare_launch(kernel[2, 32], Arguments(kernel, args), hardware or PlayedHardware(alter), 12)


def nudge(out):
    out[0] = np.nextafter(np.nextafter(out[0], np.inf), np.inf)


def test_identical_results_agree_and_the_arguments_are_left_alone():
    out, a = floats()
    report = check(examples.double, out, a)
    assert report.agrees and report.launches == 1
    assert [array.verdict for array in report.arrays.values()] == ["identical", "identical"]
    assert "<Test> card agree. It took 0.2500 ms" in str(report)
    assert not out.any()


@pytest.mark.parametrize(
    ("kernel", "why"), [(examples.square_plus, "fuses"), (examples.sine, "library"), (examples.atomic_sum, "atomics")]
)
def test_rounding_is_measured_and_explained(kernel, why):
    report = check(kernel, *floats(), alter=nudge)
    out = report.arrays["out"]
    assert report.agrees and (out.verdict, out.ulps, out.differing) == ("within rounding", 2, 1)
    assert why in out.why and ";" not in out.why


def test_the_last_bit_counts_where_nothing_could_round_otherwise():
    assert check(examples.double, *floats(), alter=nudge).arrays["out"].verdict == "different"


def test_an_integer_may_not_be_off_by_one():
    out, a = np.zeros(64, np.int64), floats()[1] * 1e7
    assert not check(examples.square_plus, out, a, alter=lambda out: out.put(3, out[3] + 1)).agrees


@pytest.mark.parametrize("wrong", [7.5, np.nan, np.inf])
def test_a_different_cell_is_traced_to_its_thread_and_line(wrong):
    report = check(examples.square_plus, *floats(), alter=lambda out: out.put([37, 50], wrong))
    example = report.arrays["out"].example
    assert not report and report.arrays["out"].differing == 2
    assert (example.cell, example.write.thread.block, example.write.thread.thread) == ((37,), 1, 5)
    assert "out[i] = a[i] * a[i] + a[i]" in str(report) and f"{wrong} on the GPU" in str(report)
    stored = json.loads(json.dumps(report.to_json()))
    assert (stored["agrees"], stored["arrays"][0]["example"]["line"]) == (False, example.write.span.line)


def test_a_cell_that_no_thread_wrote_is_said_to_be_so():
    report = check(examples.double, np.zeros(65, np.float32), floats()[1], alter=lambda out: out.put(64, 1))
    assert "No simulated thread wrote it" in str(report)


def test_tickets_depend_on_order_and_their_total_does_not():
    report = check(
        examples.tickets, np.zeros(64, np.int32), np.zeros(1, np.int32), alter=lambda out: out.put([0, 1], [1, 0])
    )
    assert report.agrees
    assert [array.verdict for array in report.arrays.values()] == ["depends on order", "identical"]


@pytest.mark.parametrize("kernel", examples.UNSAFE)
def test_what_could_hang_or_crash_a_gpu_is_never_launched(kernel):
    hardware = PlayedHardware(None)
    report = check(kernel, *floats(), hardware=hardware)
    assert hardware.launches == 0 and not report.agrees
    assert "was not launched" in str(report) and report.findings[0].summary in str(report)


def test_a_misaligned_access_is_never_launched():
    pytest.importorskip("ziglang")
    kernel = simt.cpp("__global__ void odd(float *out, float *a) { out[0] = *(int *)((char *)a + 1); }").odd
    report = check(kernel, *floats())
    assert report.launches == 0 and report.findings[0].kind == "misaligned"


def test_a_race_that_indexes_out_of_bounds_only_in_another_order_is_never_launched():
    @cuda.jit
    def kernel(out, place):
        if cuda.grid(1) == 0:
            place[0] = 1
        if cuda.grid(1) == 63:
            out[place[0]] = 1

    report = check(kernel, np.zeros(2), np.array([1000]))
    assert report.launches == 0 and {finding.kind for finding in report.findings} == {"race", "out-of-bounds"}


def test_a_race_is_launched_many_times_and_its_failures_counted():
    errors = itertools.cycle([0, 0, 100, 0, 200, 100])
    report = check(examples.lost_updates, *floats(), alter=lambda out: out.put(0, out[0] + next(errors)))
    assert (report.launches, report.deviating_launches, report.distinct_results) == (12, 6, 3)
    assert report.arrays["out"].verdict == "different" and "6 of 12 launches" in str(report)


def test_a_race_that_the_gpu_gets_away_with_is_still_no_agreement():
    report = check(examples.lost_updates, *floats())
    assert not report.agrees and "The fault stands" in str(report)


def test_html_shows_text_as_text():
    page = check(examples.split_barrier, *floats())._repr_html_()
    assert "&lt;Test&gt; card" in page and "<Test>" not in page


def test_copies_keep_aliases_and_undefined_cells():
    whole = cuda.to_device(np.ones(65, np.float32))
    assert check(examples.double, whole[1:], whole[:-1]).findings[0].kind == "race"
    assert check(examples.double, floats()[0], cuda.device_array(64, np.float32)).findings[0].kind == "uninitialized"


def test_arrays_inside_tuples_are_compared_too():
    @cuda.jit
    def kernel(pair, scale):
        pair[0][cuda.grid(1)] = pair[1][cuda.grid(1)] * scale

    assert list(check(kernel, floats(), 2).arrays) == ["pair[0]", "pair[1]"]


def test_misuse_is_explained():
    with pytest.raises(ArgumentError, match=r"kernel\[blocks, threads\]"):
        simt.crosscheck(examples.double, *floats())
    with pytest.raises(ArgumentError, match="but the launch gives 1"):
        check(examples.double, floats()[0])


def test_ulps_are_counted_across_zero_and_in_each_part():
    tiny = np.finfo(np.float32).smallest_subnormal
    assert ulps_apart(np.float32([tiny, np.nan]), np.float32([-2 * tiny, np.nan])) == 3
    assert ulps_apart(np.complex128([1 + 1j]), np.complex128([1 + (1 + 2**-50) * 1j])) == 4


def test_one_huge_value_does_not_excuse_errors_in_the_others():
    simulated = np.float32([1, 1, 0, 1e30])
    covered = Tolerance.among([simulated]).covers(simulated, np.float32([1.01, 1.000001, 1e-7, 1e30]))
    assert covered.tolist() == [False, True, True, True]
