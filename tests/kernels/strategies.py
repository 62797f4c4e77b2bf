"""Awkward arrays for the property tests: full of ties and special values, in any layout."""

import numpy as np
from hypothesis import settings
from hypothesis import strategies as st

FLOATS = (np.float16, np.float32, np.float64)
INTEGERS = (np.int8, np.uint8, np.int32, np.uint32, np.int64)

seeded = settings(max_examples=60, deadline=None, derandomize=True, database=None)


def special_values(dtype):
    if np.dtype(dtype).kind != "f":
        return [np.iinfo(dtype).min, np.iinfo(dtype).max, np.iinfo(dtype).max - 1, 0, 1, 2]
    limits = np.finfo(dtype)
    return [np.nan, np.inf, -np.inf, limits.min, limits.max, limits.smallest_subnormal, 0.0, -0.0, 1.0, -2.5]


@st.composite
def arrays_with_an_axis(draw, lengths):
    dtype = draw(st.sampled_from(FLOATS + INTEGERS))
    palette = np.array(draw(st.lists(st.sampled_from(special_values(dtype)), min_size=1, max_size=6)), dtype)
    shape = draw(st.lists(st.integers(1, 3), max_size=2))
    axis = draw(st.integers(0, len(shape)))
    shape.insert(axis, draw(lengths))
    a = np.random.default_rng(draw(st.integers(0, 99))).choice(palette, shape)
    lay_out = draw(st.sampled_from([np.asarray, np.asfortranarray, np.flip, lambda a: a.repeat(2, -1)[..., ::2]]))
    return lay_out(a), draw(st.sampled_from([axis, axis - a.ndim]))


def assert_same_bits(got, want):
    got, want = np.asarray(got), np.asarray(want)
    assert (got.dtype, got.shape) == (want.dtype, want.shape)
    assert got.tobytes() == want.tobytes()
