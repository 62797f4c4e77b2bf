"""What each atomic update means. Lanes that hit one cell together take their turns in the order of their numbers."""

import operator
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from simt.ir.arithmetic.integers import maximum, minimum
from simt.ir.arithmetic.lanewise import choose
from simt.ir.arithmetic.rounding import bfloat16_sums, in_bfloat16
from simt.ir.instructions import Update
from simt.ir.patterns import any_of, narrow
from simt.ir.program import Space
from simt.ir.sorting import sorted_with_order
from simt.ir.values import LaneValues

_SMALLEST_NORMAL = np.finfo(np.float32).smallest_normal
_MOST_STAMPED = 1 << 21  # Cells. For more, a table of their size costs more than a sort.
_TINY = np.float32(2.0**-100)  # Adding a larger float32 to any other gives 0 or a normal number.


class Rule(NamedTuple):
    """`step(old, *operands)` is a cell's next value. `scan(first, *operands)` is all of them, for many turns."""

    step: Callable[..., Any]
    scan: Callable[..., np.ndarray] | None = None
    ufunc: np.ufunc | None = None  # The same as `step`, which is quicker for scalars.
    beats: Callable[..., Any] | None = None  # `beats(old, value)`. A value that does not now never will.


def _by_ufunc(step: Callable[..., Any], ufunc: np.ufunc) -> Rule:
    def scan(first: np.ndarray, values: np.ndarray) -> np.ndarray:
        return ufunc.accumulate(np.concatenate([first, values]), dtype=first.dtype)[1:]

    return Rule(step, scan, ufunc)


def _extreme(ufunc: np.ufunc, beats: np.ufunc, replaces_nan: bool) -> Rule:
    """Of floats. A cell changes only for a value that beats it, so a NaN does not enter and a zero keeps its sign."""

    def scan(first: np.ndarray, values: np.ndarray) -> np.ndarray:
        if first[0] != first[0] and not replaces_nan:
            return first.repeat(values.size)
        turns = np.concatenate([first, values])
        after = ufunc.accumulate(turns)
        zeros = after == 0
        after[zeros] = turns[zeros.argmax()]
        return after[1:]

    def wins(old: LaneValues, value: LaneValues) -> LaneValues:
        return beats(value, old) | (old != old) if replaces_nan else beats(value, old)

    return Rule(lambda old, value: np.where(wins(old, value), value, old), scan, beats=wins)


def _in_a_ring(step: Callable[..., Any], direction: int) -> Rule:
    """After one turn the cell is within the limit, and it goes round from there if the limit stays the same."""

    def scan(first: np.ndarray, limits: np.ndarray) -> np.ndarray:
        if not 0 <= limits[0] < 1 << 62 or first[0] < 0 or any_of(limits != limits[0]):
            return _one_by_one(step, first[0], [limits])
        return (int(step(first[0], limits[0])) + direction * np.arange(limits.size, dtype=np.int64)) % (
            int(limits[0]) + 1
        )

    return Rule(step, scan)


def _one_by_one(step: Callable[..., Any], value: Any, operands: list[np.ndarray]) -> np.ndarray:
    after = np.empty(operands[0].size, value.dtype)
    for turn, values in enumerate(zip(*operands, strict=True)):
        after[turn] = step(value, *values)
        value = after[turn]
    return after


def _flushed(x: LaneValues) -> LaneValues:
    return x * (abs(x) >= _SMALLEST_NORMAL)


def _swaps(first: np.ndarray, expected: np.ndarray, new: np.ndarray) -> np.ndarray:
    """Skips from one success to the next, since most turns at a contended cell fail."""
    after, start, current = np.empty_like(new), 0, first[0]
    while start < new.size:
        after[start:], wins = current, expected[start:] == current
        if not any_of(wins):
            break
        winner = int(wins.argmax())
        if new[start + winner] == current:  # It changes nothing, and so may many more.
            wins &= new[start:] != current
            if not wins[winner := int(wins.argmax())]:
                break
        start += winner
        current = after[start] = new[start]
        start += 1
    return after


_RULES = {
    Update.ADD: _by_ufunc(operator.add, np.add),
    Update.SUB: _by_ufunc(operator.sub, np.subtract),
    Update.AND: _by_ufunc(operator.and_, np.bitwise_and),
    Update.OR: _by_ufunc(operator.or_, np.bitwise_or),
    Update.XOR: _by_ufunc(operator.xor, np.bitwise_xor),
    **dict.fromkeys((Update.MAX, Update.NANMAX), _by_ufunc(maximum, np.maximum)),
    **dict.fromkeys((Update.MIN, Update.NANMIN), _by_ufunc(minimum, np.minimum)),
    Update.ADD_BFLOAT16: Rule(lambda old, value: in_bfloat16("add", old, value), bfloat16_sums),
    Update.EXCH: Rule(lambda old, value: value, lambda first, values: values),
    Update.INC: _in_a_ring(lambda old, limit: (old + 1) * (old < limit), 1),
    Update.DEC: _in_a_ring(lambda old, limit: choose((old == 0) | (old > limit), limit, old - 1), -1),
    Update.CAS: Rule(lambda old, expected, new: choose(old == expected, new, old), _swaps),
}
_FLOAT_RULES = _RULES | {
    Update.MAX: _extreme(np.fmax, np.greater, replaces_nan=False),
    Update.MIN: _extreme(np.fmin, np.less, replaces_nan=False),
    Update.NANMAX: _extreme(np.fmax, np.greater, replaces_nan=True),
    Update.NANMIN: _extreme(np.fmin, np.less, replaces_nan=True),
}
_FLUSHING_ADD = Rule(lambda old, value: _flushed(_flushed(old) + _flushed(value)))


def rule_for(
    update: Update, space: Space, memory: np.ndarray, cells: LaneValues, operands: Sequence[LaneValues]
) -> Rule:
    """A float32 add takes subnormals for zero in global memory, though not in shared memory, and `sub` does not."""
    if (
        update is Update.ADD
        and space is Space.GLOBAL
        and memory.dtype == np.float32
        and _nears_zero(memory, cells, *operands)
    ):
        return _FLUSHING_ADD
    return (_FLOAT_RULES if memory.dtype.kind == "f" else _RULES)[update]


def _nears_zero(memory: np.ndarray, cells: LaneValues, values: np.ndarray) -> bool:
    """Whether a subnormal could take part. Flushing is slow, and hardly ever needed."""
    if not any_of(abs(values) < _TINY):
        return False
    return any(((abs(each) < _TINY) & (each != 0)).any() for each in (values, memory[cells]))


def apply_blindly(
    rule: Rule, memory: np.ndarray, cells: LaneValues, operands: Sequence[LaneValues], turns: int
) -> None:
    """Like `apply`, for a kernel that does not use the old values."""
    if rule.ufunc and not cells.ndim and memory.dtype.kind in "iu":
        memory[cells] = rule.ufunc.reduce(_spread(operands[0], turns), dtype=memory.dtype, initial=memory[cells])
    elif rule.ufunc:
        rule.ufunc.at(memory, _spread(cells, turns), _spread(operands[0], turns))
    elif rule is _RULES[Update.EXCH]:
        memory[_spread(cells, turns)] = operands[0]
    elif not rule.beats:
        apply(rule, memory, cells, operands, turns)
    elif (winners := _spread(rule.beats(memory[cells], operands[0]), turns).nonzero()[0]).size:
        apply(rule, memory, narrow(cells, winners), [narrow(operands[0], winners)], winners.size)


def apply(rule: Rule, memory: np.ndarray, cells: LaneValues, operands: Sequence[LaneValues], turns: int) -> LaneValues:
    """Applies the updates, and returns what each lane found in its cell. All values are flat or scalars."""
    if rule.ufunc in (np.add, np.bitwise_or) and memory.dtype.kind in "iu" and not any_of(operands[0]):
        return memory[cells]  # Adding 0 is how a kernel reads a cell atomically.
    is_sum = rule.ufunc is np.add and memory.dtype.kind in "iu"
    if is_sum and not (cells.ndim or operands[0].ndim):  # Drawing tickets.
        found = np.arange(turns + 1).astype(memory.dtype) * operands[0] + memory[cells]
        memory[cells] = found[-1]
        return found[:-1]
    if not cells.ndim:
        return _one_cell(rule, memory, int(cells), [_spread(operand, turns) for operand in operands])
    if memory.size <= _MOST_STAMPED:
        unsorted = _first_swaps if rule.scan is _swaps else _one_turn_each
        if (old := unsorted(rule, memory, cells, *operands)) is not None:
            return old
    cells, order = sorted_with_order(cells)
    operands, is_first = [_spread(narrow(each, order), turns) for each in operands], np.empty(turns + 1, np.bool_)
    is_first[0] = is_first[-1] = True
    np.not_equal(cells[1:], cells[:-1], out=is_first[1:-1])
    edges = is_first.nonzero()[0]
    result = np.empty(turns, memory.dtype)
    result[order] = (_sums if is_sum else _in_rounds)(rule, memory, cells, edges[:-1], edges[1:], operands)
    return result


def _spread(values: LaneValues, turns: int) -> np.ndarray:
    return values if values.ndim else values.repeat(turns)


def _one_turn_each(rule: Rule, memory: np.ndarray, cells: np.ndarray, operand: LaneValues) -> np.ndarray | None:
    """Unless two lanes hit one cell."""
    owner, turns = np.empty(memory.size, np.intp), np.arange(cells.size)
    owner[cells] = turns
    if any_of(owner[cells] != turns):
        return None
    memory[cells] = rule.step(found := memory[cells], operand)
    return found


def _first_swaps(
    rule: Rule, memory: np.ndarray, cells: np.ndarray, expected: LaneValues, new: LaneValues
) -> np.ndarray | None:
    """Unless a cell changes twice. At a lock or a hash table's slot, all that come after the winner fail."""
    old = memory[cells]
    winners = ((old == expected) & (old != new)).nonzero()[0][::-1]  # Of those that write one cell, the last stays.
    if not winners.size:
        return old
    winning_turn, taken = np.empty(memory.size, np.intp), cells[winners]
    winning_turn[cells] = cells.size
    winning_turn[taken], memory[taken] = winners, narrow(new, winners)
    is_late = winning_turn[cells] < np.arange(cells.size)
    found = choose(is_late, memory[cells], old)
    if expected.ndim and any_of(is_late & (found == expected) & (found != new)):
        memory[taken] = old[winners]
        return None
    return found


def _sums(
    rule: Rule, memory: np.ndarray, cells: np.ndarray, starts: np.ndarray, stops: np.ndarray, operands: list[np.ndarray]
) -> np.ndarray:
    """Each of the sorted cells has the turns from its start to its stop."""
    (values,), cells = operands, cells[starts]
    before = values.cumsum(dtype=memory.dtype) - values
    found = before + (memory[cells] - before[starts]).repeat(stops - starts)
    memory[cells] = found[stops - 1] + values[stops - 1]
    return found


def _in_rounds(
    rule: Rule, memory: np.ndarray, cells: np.ndarray, starts: np.ndarray, stops: np.ndarray, operands: list[np.ndarray]
) -> np.ndarray:
    found = np.empty(cells.size, memory.dtype)
    # While many cells have turns left, all take one at once. The few busiest then finish one by one.
    for left in range(int((stops - starts).max()), 0, -1):
        if starts.size < left:
            break
        taken = cells[starts]
        old = found[starts] = memory[taken]
        memory[taken] = rule.step(old, *[operand[starts] for operand in operands])
        starts = starts + 1
        unfinished = (starts < stops).nonzero()[0]
        starts, stops = starts[unfinished], stops[unfinished]
    for start, stop in zip(starts.tolist(), stops.tolist(), strict=True):
        found[start:stop] = _one_cell(rule, memory, cells[start], [operand[start:stop] for operand in operands])
    return found


def _one_cell(rule: Rule, memory: np.ndarray, cell: int, operands: list[np.ndarray]) -> np.ndarray:
    history = np.empty(operands[0].size + 1, memory.dtype)
    history[0] = memory[cell]
    history[1:] = rule.scan(history[:1], *operands) if rule.scan else _one_by_one(rule.step, history[0], operands)
    memory[cell] = history[-1]
    return history[:-1]


def taint_found(places: np.ndarray, before: np.ndarray, given: np.ndarray, *, replaces: bool) -> np.ndarray:
    """The taint that each lane finds: that of the latest earlier turn to change the cell's, or else the cell's own."""
    order = places.argsort(kind="stable")
    places, given = places[order], given[order]
    changes = np.where((given != 0) | replaces, np.arange(places.size), -1)
    latest = np.maximum.accumulate(np.append(-1, changes[:-1]))
    found = np.empty_like(before)
    found[order] = np.where((latest >= 0) & (places[latest] == places), given[latest], before[order])
    return found
