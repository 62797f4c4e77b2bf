"""What the quick ways round a launch or a copy must not let through."""

import numpy as np
import pytest

from simt import cuda
from simt.errors import ArgumentError, LaunchError


@cuda.jit
def bump(a, step):
    a[cuda.grid(1)] += step


@pytest.mark.parametrize("grid", [(1.0, 1), (1, np.int64(1)), 1.0])
def test_a_configuration_that_equals_a_good_one_is_still_refused(grid):
    assert bump[(1, 1), 2] == bump[1, 2]
    with pytest.raises(LaunchError, match="must be an integer"):
        bump[grid, 2]


def test_a_copy_between_like_layouts_keeps_every_byte():
    padded = np.dtype([("tag", "u1"), ("value", "f8")], align=True)
    raw = np.arange(200, 232, dtype=np.uint8)
    for dtype in (padded, np.dtype(bool), np.dtype(np.float32)):
        assert cuda.to_device(raw.view(dtype)).view(np.uint8).copy_to_host().tolist() == raw.tolist()


def test_a_copy_between_like_layouts_with_gaps_is_refused():
    with pytest.raises(ArgumentError, match="non-contiguous"):
        cuda.device_array(8)[::2].copy_to_device(np.zeros(8)[::2])


def test_a_view_cannot_hold_objects():
    with pytest.raises(ArgumentError, match="Python objects"):
        cuda.device_array(2).view(object)


def test_the_flags_of_one_array_are_not_those_of_the_next():
    cuda.device_array(2).flags["C_CONTIGUOUS"] = False
    assert cuda.device_array(2).is_c_contiguous()
