"""sort_with_index against NumPy, and against what cutorch's kernel gave on an H100 with every barrier on."""

from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from simt.kernels import sort_with_index
from tests.kernels.strategies import arrays_with_an_axis, assert_same_bits, seeded, special_values

RECORDED = np.load(Path(__file__).parent / "recorded" / "cutorch_sort.npz")


def assert_sorts(a, axis, descending):
    before = a.copy()
    values, indices = sort_with_index(a, axis, descending)
    expected = np.sort(a, axis)
    np.testing.assert_array_equal(values, np.flip(expected, axis) if descending else expected, strict=True)
    assert_same_bits(values, np.take_along_axis(a, indices, axis))
    np.testing.assert_array_equal(np.sort(indices, axis), np.indices(a.shape, np.int32)[axis], strict=True)
    assert_same_bits(a, before)


@pytest.mark.parametrize("length", sorted({int(key.split("/")[0]) for key in RECORDED}))
@pytest.mark.parametrize("order", ["ascending", "descending"])
def test_reproduces_the_recorded_results_with_their_order_of_ties(length, order):
    values, indices = sort_with_index(RECORDED[f"{length}/input"], descending=order == "descending")
    assert_same_bits(values, RECORDED[f"{length}/{order}"])
    assert_same_bits(indices + 1, RECORDED[f"{length}/{order}_index"])  # Torch counted from 1.


@seeded
@given(arrays_with_an_axis(st.integers(0, 9) | st.integers(0, 140)), st.booleans())
def test_agrees_with_numpy(case, descending):
    assert_sorts(*case, descending)


@pytest.mark.parametrize(
    ("shape", "axis", "dtype", "descending"),
    [((2049,), 0, np.float32, False), ((2, 4096, 2), 1, np.float16, True), ((9000,), -1, np.float64, True)],
)
def test_long_rows_are_merged_across_blocks(shape, axis, dtype, descending):
    rng = np.random.default_rng(0)
    palette = np.array([*special_values(dtype), *rng.normal(size=500)], dtype)
    assert_sorts(rng.choice(palette, shape), axis, descending)


@pytest.mark.parametrize("shape", [(0,), (1,), (0, 4), (4, 0), (3, 1), (1, 1, 1)])
def test_empty_and_single(shape):
    assert_sorts(np.ones(shape, np.float32), -1, False)


@pytest.mark.parametrize("values", [[True, False, True], np.array([2**64 - 1, 0, 2**64 - 2], np.uint64)])
def test_sorts_types_that_a_shuffle_cannot_carry(values):
    assert_sorts(np.asarray(values), 0, False)
