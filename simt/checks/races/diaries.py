"""Tables of who did what when, in which many threads look things up at once."""

from collections.abc import Callable, Iterable, Sequence
from operator import attrgetter
from typing import Any

import numpy as np

from simt.checks.races.conflicts import changes, ended_by
from simt.ir.arithmetic.lanewise import choose
from simt.ir.sorting import sorted_with_order
from simt.machine.events import Event

_NEVER = (1 << 32) - 1
_COUNT, _IDS, _FIRST_BLOCK = map(attrgetter, ("lanes.count", "lanes.ids", "batch.first_block"))
_INSTRUCTION, _TIME = attrgetter("instruction"), attrgetter("time")


class Log:
    """Events as columns, with a row for each lane of each."""

    def __init__(self, events: Sequence[Event[Any]], width: int) -> None:
        self._counts = np.array([*map(_COUNT, events)], np.intp)
        self._instructions = [*map(_INSTRUCTION, events)]
        self.time = self.spread(map(_TIME, events))
        self.thread = np.concatenate([self.time[:0], *map(_IDS, events)])
        self.thread += self.spread(map(_FIRST_BLOCK, events)) * width

    def spread(self, values: Iterable[int]) -> np.ndarray:
        return np.fromiter(values, np.int64, self._counts.size).repeat(self._counts)

    def where(self, test: Callable[[Any], bool]) -> np.ndarray:
        """Flags the rows whose instruction passes."""
        verdicts = {each: test(each) for each in set(self._instructions)}
        return np.array([*map(verdicts.get, self._instructions)], np.bool_).repeat(self._counts)


class Diary:
    """Things that agents did, looked up by agent and time. Each is known by its row; -1 stands for none."""

    def __init__(self, agents: np.ndarray, times: np.ndarray, rows: np.ndarray | None = None) -> None:
        order = sorted_with_order(agents)[1]  # The times are in order already.
        self._keys = ended_by((agents << 32 | times)[order], -1)  # Where a look-up lands that runs off either end.
        self._rows = ended_by(order if rows is None else rows[order], -1)

    def _places(self, agents: np.ndarray, times: np.ndarray, skip: int) -> np.ndarray:
        places = np.minimum(self._keys[:-1].searchsorted(agents << 32 | times) + skip, self._keys.size - 1)
        return choose(self._keys.take(places) >> 32 == agents, places, places.dtype.type(-1))

    def row(self, agents: np.ndarray, times: np.ndarray, skip: int) -> np.ndarray:
        """With a `skip` of -1, the last before that time; with 0, the first from then on; and so on."""
        return self._rows[self._places(agents, times, skip)]

    def last_time(self, agents: np.ndarray, times: np.ndarray) -> np.ndarray:
        return np.maximum(self._keys[self._places(agents, times, -1)], 0) & _NEVER

    def next_time(self, agents: np.ndarray, times: np.ndarray) -> np.ndarray:
        return self._keys[self._places(agents, times, 0)] & _NEVER


class CellDiary:
    """The atomics of each agent on each cell."""

    def __init__(self, agents: np.ndarray, cells: np.ndarray, times: np.ndarray, chosen: np.ndarray) -> None:
        rows, self._count = chosen.nonzero()[0], int(cells.max()) + 1
        self._pairs, numbers = numbered(agents[rows] * self._count + cells[rows])
        self._diary = Diary(numbers, times[rows], rows)

    def last(self, agents: np.ndarray, cells: np.ndarray, times: np.ndarray) -> np.ndarray:
        numbers = _number_in(self._pairs, agents * self._count + cells)
        return np.where(numbers >= 0, self._diary.row(np.maximum(numbers, 0), times, -1), -1)


def _number_in(known: np.ndarray, keys: np.ndarray) -> np.ndarray:
    places = known.searchsorted(keys).astype(np.int64)
    return np.where(ended_by(known, -1)[places] == keys, places, -1)


def numbered(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The different keys in order, and the place of each key among them."""
    keys, order = sorted_with_order(keys)
    is_new, numbers = changes(keys), np.empty(keys.size, np.int64)
    numbers[order] = is_new.cumsum() - 1
    return keys[is_new], numbers
