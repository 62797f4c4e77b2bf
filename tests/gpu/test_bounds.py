"""The roofline's least time, and occupancy, against what an H100 did."""

import pytest

import simt
from benchmarks.roofline import measured, occupancies, roofline
from benchmarks.roofline_kernels import CASES

# A bound of 0 would never be beaten either. On these, the card comes within a quarter of it.
CLOSE = ("triad in float64", "copy by float4", "read by float4", "float32", "float64", "__expf")


def every(names):
    return pytest.mark.parametrize(
        "name",
        [pytest.param(name, marks=pytest.mark.slow if isinstance(CASES[name].kernel, str) else ()) for name in names],
    )


@every(CASES)
def test_the_card_never_beats_the_bound(name):
    ratio = measured(name) / roofline(CASES[name]).seconds
    assert ratio >= 1 and (ratio < 1.25 or name not in CLOSE)


@pytest.mark.slow
@pytest.mark.parametrize("name", [name for name, case in CASES.items() if case.blocks > 1])
def test_one_block_stands_for_all(name):
    assert roofline(CASES[name], simulated=2) == roofline(CASES[name])


def test_occupancy_is_the_cards():
    answers = dict(occupancies())
    assert len(answers) > 10_000
    assert {asked: simt.occupancy(*asked).blocks for asked in answers} == answers
