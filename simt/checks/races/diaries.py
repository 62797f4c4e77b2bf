"""Tables of who did what when, in which many threads look things up at once."""

from collections.abc import Callable, Iterable, Sequence
from operator import attrgetter
from typing import Any

import numpy as np

from simt.checks.races.conflicts import changes, ended_by
from simt.ir.arithmetic.lanewise import choose
from simt.ir.instructions import Fence
from simt.ir.sorting import SortedKeys, sorted_with_order
from simt.ir.values import uniform
from simt.machine.events import Event

_NEVER, _NONE = (1 << 32) - 1, uniform(-1)
_BEFORE_ALL, _AFTER_ALL = -1 << 32, (1 << 63) - (1 << 33)  # Keys.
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

    def __init__(self, agents: np.ndarray, times: np.ndarray, rows: np.ndarray) -> None:
        """They are in order of agent, and then of time."""
        self._keys = np.empty(rows.size + 2, np.int64)  # A look-up may run off either end.
        self._keys[:-2], self._keys[-2:] = agents << 32 | times, (_AFTER_ALL, _BEFORE_ALL)
        self._sorted, self._rows = SortedKeys(self._keys[:-2]), ended_by(rows.astype(np.int64, copy=False), -1)

    @staticmethod
    def of(agents: np.ndarray, times: np.ndarray) -> "Diary":
        """From rows in order of time."""
        agents, order = sorted_with_order(agents)
        return Diary(agents, times.take(order), order)

    def __len__(self) -> int:
        return self._keys.size - 2

    def row(self, agents: np.ndarray, times: np.ndarray, skip: int) -> np.ndarray:
        """With a `skip` of -1, the last before that time; with 0, the first from then on; and so on."""
        places = self._sorted.places(agents << 32 | times) + skip
        places = np.minimum(places, len(self)) if skip > 0 else places
        return choose(self._keys.take(places) >> 32 == agents, self._rows.take(places), _NONE)

    def last_time(self, agents: np.ndarray, times: np.ndarray) -> np.ndarray:
        """0 if there is none."""
        start = agents << 32
        return np.maximum(self._keys.take(self._sorted.places(start | times) - 1) - start, 0)

    def next_time(self, agents: np.ndarray, times: np.ndarray) -> np.ndarray:
        start = agents << 32
        return np.minimum(self._keys.take(self._sorted.places(start | times)) - start, _NEVER)


class FenceDiary:
    """When each thread fenced. A fence that whole blocks made together has one entry for each block."""

    def __init__(self, events: Sequence[Event[Any]], width: int) -> None:
        log = Log([each for each in events if not _is_by_whole_blocks(each)], width)
        self._width, self.of_threads, self._of_blocks = width, Diary.of(log.thread, log.time), None
        if together := [*filter(_is_by_whole_blocks, events)]:
            blocks = [each.lanes.block.ravel() + each.batch.first_block for each in together]
            times = np.array([*map(_TIME, together)], np.int64).repeat([each.size for each in blocks])
            self._of_blocks = Diary.of(np.concatenate(blocks), times)

    def last_time(self, threads: np.ndarray, times: np.ndarray) -> np.ndarray:
        own, blocks = self.of_threads.last_time(threads, times), self._of_blocks
        return np.maximum(own, blocks.last_time(threads // self._width, times)) if blocks else own

    def next_time(self, threads: np.ndarray, times: np.ndarray) -> np.ndarray:
        own, blocks = self.of_threads.next_time(threads, times), self._of_blocks
        return np.minimum(own, blocks.next_time(threads // self._width, times)) if blocks else own


def _is_by_whole_blocks(event: Event[Any]) -> bool:
    lanes = event.lanes
    has_all_threads = lanes.shape[-1] == lanes.width and (lanes.height == 1 or not lanes.is_flat)
    return has_all_threads and isinstance(event.instruction, Fence)


class CellDiary:
    """The atomics of each agent on each cell."""

    def __init__(self, agents: np.ndarray, cells: np.ndarray, times: np.ndarray, chosen: np.ndarray) -> None:
        rows, self._count = chosen.nonzero()[0], int(cells.max()) + 1
        pairs, order = sorted_with_order(agents[rows] * self._count + cells[rows])
        is_new, rows = changes(pairs), rows.take(order)
        self._pairs = ended_by(pairs[is_new], _AFTER_ALL)
        self._sorted = SortedKeys(self._pairs[:-1])
        self._diary = Diary(is_new.cumsum(dtype=np.int64) - 1, times.take(rows), rows)

    def last(self, agents: np.ndarray, cells: np.ndarray, times: np.ndarray) -> np.ndarray:
        numbers = self._sorted.places(pairs := agents * self._count + cells)
        return choose(self._pairs.take(numbers) == pairs, self._diary.row(numbers, times, -1), _NONE)


def numbered(keys: np.ndarray) -> np.ndarray:
    """The place of each key among the different ones."""
    keys, order = sorted_with_order(keys)
    numbers = np.empty(keys.size, np.int64)
    numbers[order] = changes(keys).cumsum() - 1
    return numbers
