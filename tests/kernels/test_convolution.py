"""conv1d against its definition."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from simt.errors import ArgumentError
from simt.kernels import conv1d
from tests.kernels.strategies import FLOATS, INTEGERS, assert_same_bits, seeded


def by_definition(a, taps):
    return np.array([np.sum(a[i : i + taps.size] * taps[: a.size - i]) for i in range(a.size)])


@seeded
@given(st.integers(0, 8) | st.integers(250, 600), st.integers(0, 9), st.sampled_from(FLOATS + INTEGERS))
def test_small_whole_numbers_give_exact_sums(length, tap_count, dtype):
    rng = np.random.default_rng(length)
    a, taps = (rng.integers(0, 4, size).astype(dtype) for size in (2 * length, tap_count))
    assert_same_bits(conv1d(a[::2], taps), by_definition(a[::2], taps).astype(dtype))


@pytest.mark.parametrize(("length", "tap_count"), [(600, 256), (600, 257), (700, 530), (5, 100_000)])
def test_more_taps_than_a_block_has_threads(length, tap_count):
    rng = np.random.default_rng(1)
    a, taps = rng.normal(size=length), rng.normal(size=tap_count)
    np.testing.assert_allclose(conv1d(a, taps), by_definition(a, taps), atol=1e-12)


def test_a_tap_past_the_end_is_left_out_and_not_multiplied_by_zero():
    np.testing.assert_array_equal(conv1d([1.0, np.nan, -3.0, 2.0], [1.0, np.inf]), [np.nan, np.nan, np.inf, 2.0])


def test_the_result_has_numpys_type():
    assert_same_bits(conv1d(np.array([1, 2], np.int16), np.array([0.5, 1], np.float32)), np.float32([2.5, 1]))


def test_float16_is_summed_in_float32():
    assert conv1d(np.float16([2048, 1, 1]), np.float16([1, 1, 1]))[0] == 2050


def test_a_matrix_is_refused():
    with pytest.raises(ArgumentError, match=r"one axis each; their shapes are \(2, 2\) and \(1,\)"):
        conv1d(np.eye(2), [1.0])
