"""Tables of who did what when, in which many threads look things up at once."""

from collections.abc import Callable, Iterable, Sequence
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np

from simt.checks.races.conflicts import changes, ended_by
from simt.ir.arithmetic.lanewise import choose
from simt.ir.instructions import Fence
from simt.ir.sorting import SortedKeys, sorted_with_order
from simt.ir.values import uniform
from simt.machine.events import Event
from simt.machine.lanes import Lanes

NEVER, _NONE = (1 << 32) - 1, uniform(-1)
_BEFORE_ALL, _AFTER_ALL = -1 << 32, (1 << 63) - (1 << 33)  # Keys.
_COUNT, _IDS, _FIRST_BLOCK = map(attrgetter, ("lanes.count", "lanes.ids", "batch.first_block"))
_INSTRUCTION, _TIME = attrgetter("instruction"), attrgetter("time")


class Pairs(NamedTuple):
    earlier: np.ndarray
    time: np.ndarray
    atomic_cell: np.ndarray  # -1 unless the earlier access is an atomic that others may see.
    later: np.ndarray
    later_time: np.ndarray

    @property
    def size(self) -> int:
        return self.time.size

    def taken(self, rows: np.ndarray) -> "Pairs":
        return Pairs(*(column.take(rows) for column in self))

    @staticmethod
    def joined(parts: Sequence["Pairs"]) -> "Pairs":
        return Pairs(*map(np.concatenate, zip(*parts, strict=True)))

    def part(self, rows: np.ndarray) -> "Pairs":
        """The rows are in order."""
        return self if rows.size == self.size else self.taken(rows)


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
        return np.minimum(self._keys.take(self._sorted.places(start | times)) - start, NEVER)


class FenceDiary:
    """When each thread fenced. A fence that whole blocks made together has one entry for each block."""

    def __init__(self, events: Sequence[Event[Any]], width: int) -> None:
        log = Log([each for each in events if not is_by_whole_blocks(each)], width)
        self._width, self.of_threads, self._of_blocks = width, Diary.of(log.thread, log.time), None
        if together := [*filter(is_by_whole_blocks, events)]:
            blocks, which = blocks_at(together)
            self._of_blocks = Diary.of(blocks, np.array([*map(_TIME, together)], np.int64)[which])

    def last_time(self, threads: np.ndarray, times: np.ndarray) -> np.ndarray:
        own, blocks = self.of_threads.last_time(threads, times), self._of_blocks
        return np.maximum(own, blocks.last_time(threads // self._width, times)) if blocks else own

    def next_time(self, threads: np.ndarray, times: np.ndarray) -> np.ndarray:
        own, blocks = self.of_threads.next_time(threads, times), self._of_blocks
        return np.minimum(own, blocks.next_time(threads // self._width, times)) if blocks else own


def is_by_whole_blocks(event: Event[Any]) -> bool:
    lanes = event.lanes
    has_all_threads = lanes.shape[-1] == lanes.width and (lanes.height == 1 or not lanes.is_flat)
    return has_all_threads and isinstance(event.instruction, Fence)


def blocks_at(events: Sequence[Event[Any]]) -> tuple[np.ndarray, np.ndarray]:
    """Of events that are by whole blocks: each block of each, and the number of that event."""
    blocks = [each.lanes.block.ravel() for each in events]
    which = np.arange(len(events), dtype=np.int64).repeat([each.size for each in blocks])
    return np.concatenate([which[:0], *blocks]) + np.array([*map(_FIRST_BLOCK, events)], np.int64)[which], which


def team_meetings(
    events: Sequence[Event[Any]], team_of: Callable[[np.ndarray], np.ndarray]
) -> tuple[np.ndarray, np.ndarray]:
    """Each team that has lanes in each event, and its time."""

    def among(lanes: Lanes) -> np.ndarray:
        if lanes.is_flat:
            return (teams := team_of(lanes.ids))[changes(teams)]
        return (lanes.block * lanes.width + (teams := team_of(lanes.thread))[changes(teams)]).ravel()

    of_lanes = {lanes: among(lanes) for lanes in {each.lanes for each in events}}
    teams = [of_lanes[each.lanes] for each in events]
    details = np.array([(each.batch.first_block * each.lanes.width, each.time) for each in events], np.int64)
    first, time = details.reshape(-1, 2).repeat([each.size for each in teams], axis=0).T
    return np.concatenate([first[:0], *teams]) + first, time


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


def distinct(keys: np.ndarray, *more: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Of rows that have these columns: one of each sort, in their order, and for every row the number of its sort."""
    for column in more:
        keys = distinct(keys)[1] * keys.size + distinct(column)[1]
    keys, order = sorted_with_order(keys)
    is_new, numbers = changes(keys), np.empty(keys.size, np.int64)
    numbers[order] = is_new.cumsum() - 1
    return order[is_new], numbers
