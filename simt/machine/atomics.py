"""Atomic read-modify-writes. Lanes that hit one cell together take their turns in the order of their numbers."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from simt.ir.operation import LaneValues


class Update(NamedTuple):
    """`step(old, *operands)` is a cell's next value. `scan(first, *operands)` is all of them, for many turns."""

    step: Callable[..., Any]
    scan: Callable[..., np.ndarray] | None = None


def _by_ufunc(ufunc: np.ufunc) -> Update:
    return Update(ufunc, lambda first, values: ufunc.accumulate(np.concatenate([first, values]), dtype=first.dtype)[1:])


def _keeping_nan(ufunc: np.ufunc) -> Update:
    """numba's float max and min ignore a NaN operand, but never replace a NaN that the cell holds."""
    scan = _by_ufunc(ufunc).scan
    assert scan
    return Update(
        lambda old, value: np.where(old != old, old, ufunc(old, value)),
        lambda first, values: first.repeat(values.size) if first[0] != first[0] else scan(first, values),
    )


def _swaps(first: np.ndarray, expected: np.ndarray, new: np.ndarray) -> np.ndarray:
    """Skips from one success to the next, since most turns at a contended cell fail."""
    after, start, current = np.empty_like(new), 0, first[0]
    while start < new.size:
        wins = (expected[start:] == current) & (new[start:] != current)
        winner = int(wins.argmax())
        after[start:] = current
        if not wins[winner]:
            break
        start += winner
        current = after[start] = new[start]
        start += 1
    return after


UPDATES = {
    "add": _by_ufunc(np.add),
    "sub": _by_ufunc(np.subtract),
    "and_": _by_ufunc(np.bitwise_and),
    "or_": _by_ufunc(np.bitwise_or),
    "xor": _by_ufunc(np.bitwise_xor),
    "max": _keeping_nan(np.fmax),
    "min": _keeping_nan(np.fmin),
    "nanmax": _by_ufunc(np.fmax),
    "nanmin": _by_ufunc(np.fmin),
    "exch": Update(lambda old, value: value, lambda first, values: values),
    "inc": Update(lambda old, limit: (old + 1) * (old < limit)),
    "dec": Update(lambda old, limit: np.where((old == 0) | (old > limit), limit, old - 1)[()]),
    "cas": Update(lambda old, expected, new: np.where(old == expected, new, old), _swaps),
}


def apply_blindly(name: str, memory: np.ndarray, cells: np.ndarray, operands: list[np.ndarray]) -> bool:
    """Applies the updates without finding the old values, if there is a quick way to."""
    step = UPDATES[name].step
    if isinstance(step, np.ufunc):
        step.at(memory, cells, operands[0])
    return isinstance(step, np.ufunc)


def apply(name: str, memory: np.ndarray, cells: LaneValues, operands: list[np.ndarray]) -> np.ndarray:
    """Applies the updates, and returns what each lane found in its cell."""
    update = UPDATES[name]
    if not cells.ndim:
        return _one_cell(update, memory, int(cells), operands)
    order = cells.argsort(kind="stable")
    cells, operands = cells[order], [operand[order] for operand in operands]
    starts = np.flatnonzero(np.concatenate([[True], cells[1:] != cells[:-1]]))
    stops = np.append(starts[1:], cells.size)
    found = np.empty(cells.size, memory.dtype)
    # While many cells have turns left, all take one at once. The few busiest then finish one by one.
    while starts.size and starts.size >= (stops - starts).max():
        old = found[starts] = memory[cells[starts]]
        memory[cells[starts]] = update.step(old, *(operand[starts] for operand in operands))
        unfinished = starts + 1 < stops
        starts, stops = starts[unfinished] + 1, stops[unfinished]
    for start, stop in zip(starts.tolist(), stops.tolist(), strict=True):
        found[start:stop] = _one_cell(update, memory, cells[start], [operand[start:stop] for operand in operands])
    result = np.empty_like(found)
    result[order] = found
    return result


def _one_cell(update: Update, memory: np.ndarray, cell: int, operands: list[np.ndarray]) -> np.ndarray:
    history = np.empty(operands[0].size + 1, memory.dtype)
    history[0] = memory[cell]
    if update.scan:
        history[1:] = update.scan(history[:1], *operands)
    else:
        for turn, values in enumerate(zip(*operands, strict=True)):
            history[turn + 1] = update.step(history[turn], *values)
    memory[cell] = history[-1]
    return history[:-1]
