"""A trace as rows of short texts, one for each lane. The terminal and the static picture are both drawn from these."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from simt.tracing.steps import Action, Effect, Step
from simt.tracing.traces import Trace

RUNS, WAITS, ELSEWHERE, EXITED, UNDEFINED, ROUNDED = "#", "=", ".", " ", "?", "~"
LEGEND = f"{RUNS} runs  {WAITS} waits  {ELSEWHERE} paused  blank: finished  {UNDEFINED} undefined  {ROUNDED} rounded"


class Row(NamedTuple):
    label: str
    cells: list[str]


class Entry(NamedTuple):
    """A step, where each lane is during it, and a row for each thing that it did."""

    step: Step
    states: list[str]
    rows: list[Row]


def entries(run: Trace, block: int, threads: range) -> Iterator[Entry]:
    """The steps in which the block takes part, as seen in some of its threads."""
    first, size = block * run.geometry.threads, run.geometry.threads
    lanes = first + np.array(threads)
    resting = np.full(lanes.size, ELSEWHERE)
    last_steps = _last_steps(run, lanes)
    for step in run.steps:
        resting[(last_steps < step.number) & (resting == ELSEWHERE)] = EXITED
        states = np.where(_places(step.lanes, lanes) >= 0, RUNS, resting)
        rows: list[Row] = []
        for effect in step.effects:
            places = _places(effect.lanes, lanes)
            if effect.action in _STATE_AFTER:
                resting[places >= 0] = _STATE_AFTER[effect.action]
            elif places.max() >= 0:
                rows += _rows(effect, places.tolist(), states.tolist(), first, run.spelling.between_indices.strip())
        if step.taken is not None and (places := _places(step.lanes, lanes)).max() >= 0:
            cells = zip(places.tolist(), states.tolist(), strict=True)
            rows.append(Row("taken", [state if at < 0 else short(step.taken[at]) for at, state in cells]))
        if np.any(step.lanes // size == block):
            yield Entry(step, np.where(resting == WAITS, WAITS, states).tolist(), rows)


_STATE_AFTER = {Action.WAIT: WAITS, Action.RESUME: ELSEWHERE, Action.EXIT: EXITED}
_VERBS = {Action.LOAD: "read", Action.STORE: "write", Action.ATOMIC: "atomic"}


def _last_steps(run: Trace, lanes: np.ndarray) -> np.ndarray:
    """The last step of each lane that exits. It may stand at the kernel's end for many more, with nothing to run."""
    last, exits = np.full(lanes.size, -1), np.zeros(lanes.size, np.bool_)
    for step in run.steps:
        last[_places(step.lanes, lanes) >= 0] = step.number
    for effect in run.effects:
        if effect.action is Action.EXIT:
            exits |= _places(effect.lanes, lanes) >= 0
    return np.where(exits, last, len(run.steps))


def _places(among: np.ndarray, lanes: np.ndarray) -> np.ndarray:
    """Each lane's place in a sorted list, or -1."""
    places = among.searchsorted(lanes)
    return np.where(among.take(places, mode="clip") == lanes, places, -1)


def _rows(effect: Effect, places: list[int], states: list[str], first_lane: int, comma: str) -> Iterator[Row]:
    def row(label: str, values: Any, undefined: np.ndarray | None = None) -> Row:
        def cell(place: int, state: str) -> str:
            if place < 0:
                return state.replace(RUNS, ELSEWHERE)
            return UNDEFINED if undefined is not None and undefined[place] else short(values[place])

        return Row(label, list(map(cell, places, states)))

    if effect.array is not None:
        indices = effect.indices
        for axis, index in enumerate(indices):
            subscript = comma.join("i" if other == axis else ":" for other in range(len(indices)))
            if effect.array.shape[axis] > 1 or effect.array.size == axis + 1 == 1:
                yield row(f"{_VERBS[effect.action]} {effect.name}[{subscript}]", index)
    elif effect.senders is not None:
        yield row("from thread", effect.senders - first_lane)
    label = f"{effect.name} =" if effect.action in (Action.ASSIGN, Action.VOTE) else "value"
    yield row("cell after" if effect.action is Action.ATOMIC else label, effect.values, effect.undefined)


def short(value: np.generic) -> str:
    """A value in a few characters. One that had to be rounded begins with ~."""
    number: Any = value.item()
    if isinstance(number, str):
        return number
    if isinstance(number, bool):
        return "T" if number else "F"
    if isinstance(number, int | float) and abs(number) < 1e6 and number == int(number):
        return str(int(number))
    text = f"{number:.0f}" if 1e3 <= abs(number) < 1e6 else f"{number:.3g}"
    is_exact = number != number or complex(text) == complex(str(value))
    return ROUNDED * (not is_exact) + text.replace("e+0", "e").replace("e-0", "e-").replace("e+", "e")
