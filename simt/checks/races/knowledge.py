"""What threads have learned, and how barriers and syncwarps spread it."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

Knowledge = dict[Any, int]  # How far something is known to have got. Never changed once made.


def merged(known: Knowledge, more: Knowledge) -> Knowledge:
    if not known or known is more:
        return more or known
    news = {key: moment for key, moment in more.items() if moment > known.get(key, -1)}
    return known | news if news else known


def merged_all(parts: Iterable[Knowledge]) -> Knowledge:
    result: Knowledge = {}
    for part in {id(part): part for part in parts}.values():
        for key, moment in part.items():
            if moment > result.get(key, -1):
                result[key] = moment
    return result


class Timeline:
    """Knowledge that grows, by the moment at which it grew."""

    __slots__ = ("_moments", "_states")

    def __init__(self) -> None:
        self._moments = [-1]
        self._states: list[Knowledge] = [{}]

    def at(self, moment: int) -> Knowledge:
        return self._states[bisect_right(self._moments, moment) - 1]

    def learn(self, moment: int, more: Knowledge) -> None:
        if (state := merged(self._states[-1], more)) is not self._states[-1]:
            self._moments.append(moment)
            self._states.append(state)


class Pool:
    """What each thread knows now: its own part, and its block's, into which a barrier moves the threads' parts."""

    def __init__(self, width: int) -> None:
        self._width = width
        self._own: dict[int, dict[int, Knowledge]] = defaultdict(dict)  # By block, then by thread in the grid.
        self._blocks: dict[int, Knowledge] = {}

    def of(self, thread: int) -> tuple[Knowledge, Knowledge]:
        block = thread // self._width
        return self._own[block].get(thread, {}), self._blocks.get(block, {})

    def learn(self, thread: int, time: int, more: Knowledge) -> None:
        if more:
            threads = self._own[thread // self._width]
            threads[thread] = merged(threads.get(thread, {}), more)

    def forget_own(self, thread: int) -> None:
        self._own[thread // self._width].pop(thread, None)

    def barrier(self, block: int, time: int) -> bool:
        """Returns whether any thread had something to tell. Those that have exited tell it too."""
        threads = self._own.pop(block, None)
        if threads:
            self._blocks[block] = merged_all([self._blocks.get(block, {}), *threads.values()])
        return bool(threads)

    def warp_sync(self, named: list[int], callers: list[int], time: int) -> bool:
        """Likewise."""
        threads = self._own[callers[0] // self._width]
        pooled = merged_all(threads[thread] for thread in named if thread in threads)
        for thread in callers if pooled else ():
            self._replace(thread, time, pooled)
        return bool(pooled)

    def _replace(self, thread: int, time: int, knowledge: Knowledge) -> None:
        self._own[thread // self._width][thread] = knowledge

    def drop(self, block: int) -> None:
        self._own.pop(block, None)
        self._blocks.pop(block, None)


class RecordedPool(Pool):
    """It also remembers what each thread knew at any earlier time."""

    def __init__(self, width: int) -> None:
        super().__init__(width)
        self.threads: dict[int, Timeline] = defaultdict(Timeline)
        self.blocks: dict[int, Timeline] = defaultdict(Timeline)

    def at(self, thread: int, time: int) -> tuple[Knowledge, Knowledge]:
        own, shared = self.threads.get(thread), self.blocks.get(thread // self._width)
        return own.at(time) if own else {}, shared.at(time) if shared else {}

    def learn(self, thread: int, time: int, more: Knowledge) -> None:
        if more:
            self._replace(thread, time, merged(self.of(thread)[0], more))

    def _replace(self, thread: int, time: int, knowledge: Knowledge) -> None:
        super()._replace(thread, time, knowledge)
        self.threads[thread].learn(time, knowledge)

    def barrier(self, block: int, time: int) -> bool:
        if told := super().barrier(block, time):
            self.blocks[block].learn(time, self._blocks[block])
        return told
