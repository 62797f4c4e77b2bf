"""Vectorised atomics give what the lanes would get by taking turns."""

import math

import numpy as np
import pytest

from simt.ir import updates
from simt.ir.instructions import Update
from simt.ir.program import Space

ONE_TURN = {
    "add": lambda old, value: old + value,
    "sub": lambda old, value: old - value,
    "and": lambda old, value: old & value,
    "or": lambda old, value: old | value,
    "xor": lambda old, value: old ^ value,
    "exch": lambda old, value: value,
    "inc": lambda old, limit: 0 if old >= limit else old + 1,
    "dec": lambda old, limit: limit if old == 0 or old > limit else old - 1,
    "cas": lambda old, expected, new: new if old == expected else old,
    "max": lambda old, value: value if old < value else old,
    "min": lambda old, value: value if old > value else old,
    "nanmax": lambda old, value: value if old < value or math.isnan(old) else old,
    "nanmin": lambda old, value: value if old > value or math.isnan(old) else old,
}


@pytest.mark.parametrize("alike", [False, True], ids=["any operands", "0, and then not 0"])
@pytest.mark.parametrize("cells", [1, 3, 200])
@pytest.mark.parametrize("name", ONE_TURN)
@np.errstate(all="ignore")
def test_lanes_take_turns_in_order(name, cells, alike):
    rng = np.random.default_rng(cells)

    def draw(count):
        if name.endswith(("max", "min")):
            return rng.choice([np.nan, -1, 0.5, 2, 3], count).astype(np.float32)
        return rng.integers(0, 5, count).astype(np.uint32)

    memory, targets = draw(cells), rng.integers(0, cells, 300)
    operands = [draw(300) for _ in range(1 + (name == "cas"))]
    if alike:
        operands = [np.zeros_like(operands[0]), *(each + 1 for each in operands[1:])]
    wanted, blind, found = memory.copy(), memory.copy(), []
    for cell, *values in zip(targets, *operands, strict=True):
        found.append(wanted[cell])
        wanted[cell] = ONE_TURN[name](wanted[cell], *values)
    update = updates.rule_for(Update(name), Space.GLOBAL, memory, targets, operands)
    np.testing.assert_array_equal(updates.apply(update, memory, targets, operands, targets.size), found)
    np.testing.assert_array_equal(memory, wanted)
    for half in np.split(np.arange(targets.size), 2):
        places = targets[0] if cells == 1 else targets[half]
        updates.apply_blindly(update, blind, places, [each[half] for each in operands], half.size)
    np.testing.assert_array_equal(blind, wanted)


@pytest.mark.parametrize("seed", range(40))
@pytest.mark.parametrize("name", ["cas", "exch", "add", "inc"])
def test_few_turns_with_operands_that_lanes_may_share(name, seed):
    rng = np.random.default_rng(seed)
    memory, targets = rng.integers(0, 3, 12, np.uint32), rng.integers(0, 12, 2 + seed % 8)
    shapes = [[(), targets.shape][rng.integers(2)] for _ in range(1 + (name == "cas"))]
    operands = [rng.integers(0, 3, shape, np.uint32)[()] for shape in shapes]
    wanted, found = memory.copy(), []
    for cell, *values in zip(*np.broadcast_arrays(targets, *operands), strict=True):
        found.append(wanted[cell])
        wanted[cell] = ONE_TURN[name](wanted[cell], *values)
    update = updates.rule_for(Update(name), Space.GLOBAL, memory, targets, operands)
    assert updates.apply(update, memory, targets, operands, targets.size).tolist() == found
    assert memory.tolist() == wanted.tolist()


@pytest.mark.parametrize("first", [0, 3, 7, 100])
@pytest.mark.parametrize("limit", [0, 7, 2**32 - 1, 2**64 - 1])
@pytest.mark.parametrize("name", ["inc", "dec"])
def test_a_counter_with_one_limit_goes_round(name, limit, first):
    memory, found = np.array([first], np.uint32 if limit < 2**32 else np.uint64), [first]
    for _ in range(20):
        found.append(ONE_TURN[name](found[-1], limit))
    cell, operands = np.int64(0), [memory.dtype.type(limit)]
    update = updates.rule_for(Update(name), Space.GLOBAL, memory, cell, operands)
    with np.errstate(all="ignore"):
        assert [*updates.apply(update, memory, cell, operands, 20).tolist(), *memory.tolist()] == found
