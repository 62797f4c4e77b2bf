import numpy as np
import pytest

from simt.ir.sorting import sorted_with_order


@pytest.mark.parametrize("size", [0, 5, 3000])
@pytest.mark.parametrize(("low", "high"), [(0, 9), (-9, 9), (2**51 - 4, 2**51 + 4), (2**62, 2**62 + 9)])
def test_equal_keys_keep_their_order(size, low, high):
    keys = np.random.default_rng(size).integers(low, high, size)
    in_order, order = sorted_with_order(keys)
    assert order.tolist() == sorted(range(size), key=keys.__getitem__)
    assert in_order.tolist() == sorted(keys.tolist())
