"""Sets of lanes behave like plain boolean masks, whatever shape their values are kept in."""

import numpy as np
import pytest

from simt.ir.patterns import as_slice
from simt.machine.lanes import Lanes, Rectangle, union

SIZES = [(1, 40), (3, 1), (5, 5), (4, 33), (40, 64)]


def some_value(rng, whole):
    height, width = whole.height, whole.width
    shapes = [(), (width,)] if height == 1 else [(), (width,), (height, 1), (height, width)]
    return rng.integers(0, 100, shapes[rng.integers(len(shapes))])[()]


def some_lanes(rng, whole):
    lanes = whole
    for _ in range(rng.integers(1, 4)):
        condition = lanes.pick(some_value(rng, whole)) < 70
        if condition.ndim and condition.any():
            lanes = lanes.subset(condition)
    return lanes


@pytest.mark.parametrize("size", SIZES)
def test_picking_and_placing_match_a_dense_table(size):
    rng, whole = np.random.default_rng(0), Lanes.whole(*size)
    for _ in range(300):
        lanes, old, new = some_lanes(rng, whole), some_value(rng, whole), some_value(rng, whole)
        before, wanted = old.copy(), whole.flat(old).copy()
        wanted[lanes.ids] = whole.flat(new)[lanes.ids]
        np.testing.assert_array_equal(lanes.flat(lanes.pick(new)), wanted[lanes.ids])
        np.testing.assert_array_equal(whole.flat(lanes.place(lanes.pick(new), old)), wanted)
        np.testing.assert_array_equal(whole.flat(lanes.place(lanes.pick(new), None))[lanes.ids], wanted[lanes.ids])
        np.testing.assert_array_equal(old, before)


@pytest.mark.parametrize("size", SIZES)
def test_parts_join_to_exactly_their_lanes(size):
    rng, whole = np.random.default_rng(1), Lanes.whole(*size)
    for _ in range(100):
        lanes = some_lanes(rng, whole)
        colours = lanes.pick(some_value(rng, whole)) % 3
        parts = [lanes.subset(colours == colour) for colour in np.unique(colours)[:2]] if colours.ndim else [lanes]
        joined = union(parts, whole)
        np.testing.assert_array_equal(joined.ids, np.sort(np.concatenate([part.ids for part in parts])))
        np.testing.assert_array_equal(joined.per_block(), sum(part.per_block() for part in parts))


def test_a_guard_that_ends_on_a_block_boundary_leaves_a_rectangle():
    whole = Lanes.whole(64, 64)
    guarded = whole.subset(whole.ids.reshape(whole.shape) < 64 * 10)
    assert isinstance(guarded, Rectangle) and guarded.shape == (10, 64)


@pytest.mark.parametrize(
    ("numbers", "wanted"),
    [([3], slice(3, 4, 1)), ([1, 3, 5], slice(1, 7, 2)), ([0, 1, 1, 3], None), ([2, 1, 0], None), ([4, 4], None)],
)
def test_only_evenly_rising_numbers_become_a_slice(numbers, wanted):
    assert as_slice(np.array(numbers)) == wanted
