import numpy as np
import pytest

from simt.ir.sorting import SortedKeys, sorted_with_order


@pytest.mark.parametrize("size", [0, 5, 3000])
@pytest.mark.parametrize(("low", "high"), [(0, 9), (-9, 9), (2**51 - 4, 2**51 + 4), (2**62, 2**62 + 9)])
def test_equal_keys_keep_their_order(size, low, high):
    keys = np.random.default_rng(size).integers(low, high, size)
    in_order, order = sorted_with_order(keys)
    assert order.tolist() == sorted(range(size), key=keys.__getitem__)
    assert in_order.tolist() == sorted(keys.tolist())


@pytest.mark.parametrize("size", [0, 1, 127, 128, 3000])
@pytest.mark.parametrize(("agents", "times"), [(1, 1), (1, 5000), (40, 9), (900, 9), (2**30, 2**31)])
def test_keys_are_found_where_numpy_finds_them(size, agents, times):
    chance = np.random.default_rng(size)
    keys = np.sort(chance.integers(1, agents + 1, size) << 32 | chance.integers(times, size=size))
    others = chance.integers(-1, agents + 3, 2000) << 32 | chance.integers(times + 1, size=2000)
    wanted = np.concatenate([others, keys, keys + 1, keys - 1])
    assert SortedKeys(keys).places(wanted).tolist() == keys.searchsorted(wanted).tolist()
