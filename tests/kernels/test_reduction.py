"""max_with_index and min_with_index against NumPy, and against what MindSpore's kernels gave on an H100."""

from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from simt.errors import ArgumentError
from simt.kernels import max_with_index, min_with_index, reduction
from tests.kernels.strategies import FLOATS, arrays_with_an_axis, assert_same_bits, seeded

RECORDED = np.load(Path(__file__).parent / "recorded" / "mindspore_reduction.npz")
BOTH = [(max_with_index, np.argmax), (min_with_index, np.argmin)]
ONE_LENGTH_PER_KERNEL = [3, 40, 130, 600]


def assert_like_numpy(a, axis):
    for ours, theirs in BOTH:
        values, indices = ours(a, axis)
        where = theirs(a, axis, keepdims=True)
        assert_same_bits(indices, where.squeeze(axis).astype(np.int32))
        assert_same_bits(values, np.take_along_axis(a, where, axis).squeeze(axis))


@pytest.mark.parametrize("case", sorted({key.split("/")[0] for key in RECORDED}))
def test_reproduces_the_recorded_results(case):
    for name, function in (("max", max_with_index), ("min", min_with_index)):
        values, indices = function(RECORDED[f"{case}/input"], axis=1)
        assert_same_bits(values, RECORDED[f"{case}/{name}"])
        assert_same_bits(indices, RECORDED[f"{case}/arg{name}"])


@seeded
@given(arrays_with_an_axis(st.integers(1, 6) | st.integers(30, 100) | st.integers(380, 390) | st.integers(1, 1100)))
def test_agrees_with_numpy(case):
    assert_like_numpy(*case)


@pytest.mark.parametrize("length", ONE_LENGTH_PER_KERNEL)
@pytest.mark.parametrize("dtype", FLOATS)
def test_rows_that_a_starting_value_could_beat(dtype, length):
    limits = np.finfo(dtype)
    a = np.array([-np.inf, np.inf, np.nan, limits.min, limits.max, 1, -0.0], dtype)[:, None].repeat(length, 1)
    a[5, -1], a[6, 1:] = np.nan, 0.0
    assert_like_numpy(a, 1)


@pytest.mark.parametrize(("length", "rows"), [(3, 2100), (40, 70), (130, 19), (600, 5)])
def test_a_team_takes_several_rows_when_the_grid_is_small(monkeypatch, length, rows):
    monkeypatch.setattr(reduction, "MAX_BLOCKS", 2)
    assert_like_numpy(np.random.default_rng(0).random((rows, length)), 1)


def test_kernels_change_at_4_96_and_384():
    team_sizes = [reduction.choose_kernel(length)[1] for length in (4, 5, 96, 97, 384, 385)]
    assert team_sizes == [1, 32, 32, 128, 128, 512]


def test_takes_lists_other_byte_orders_and_no_axis():
    assert max_with_index([1, 7, 7, 2]) == (7, 1)
    assert min_with_index(np.array([3, 1, 2], ">f4")) == (1, 1)
    assert max_with_index([[1.0, 2.0], [9.0, 3.0]], axis=None) == (9, 2)


def test_no_rows_give_no_results():
    values, indices = max_with_index(np.zeros((0, 5, 2), np.float32), axis=1)
    assert (values.shape, values.dtype, indices.shape) == ((0, 2), np.float32, (0, 2))


@pytest.mark.parametrize(
    ("a", "options", "message"),
    [
        (np.zeros((2, 0)), {"axis": 1}, "Axis 1 is empty"),
        (np.zeros((2, 3)), {"axis": 2}, "has no axis 2"),
        (np.zeros((2, 3)), {"axis": 1.0}, "axis must be an integer"),
        (3.0, {}, "has no axis"),
        (np.zeros(3, complex), {}, "not complex128"),
        (np.zeros(3, np.uint64), {}, "cannot carry uint64"),
        (["a"], {}, "integers or floats"),
        ([[1], [2, 3]], {}, "not an array"),
        (np.broadcast_to(0.0, 2**31), {}, "at most 1,073,741,824"),
        ([1.0], {"target": "tpu"}, "not 'tpu'"),
    ],
)
def test_bad_input_is_explained(a, options, message):
    with pytest.raises(ArgumentError, match=message):
        max_with_index(a, **options)
