"""Who runs next. Every schedule is one that a GPU may follow, and gives the same run every time."""

import heapq
import random
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np

from simt.ir.patterns import any_of
from simt.ir.warps import warp_of
from simt.limits import WARP_SIZE
from simt.machine.lanes import Lanes, union

NEVER, AT_ONCE = sys.maxsize, -1


class Queue:
    """The lanes of a wave that can run, by the basic block at which they stand. This one takes the lowest first."""

    let_go = False  # Whether the running lanes were held.
    holds_block = False
    left_some_behind = False  # Whether lanes are parked before the horizon, where the running ones began.

    def __init__(self, whole: Lanes) -> None:
        self._whole = whole
        self._ready: dict[int, list[Lanes]] = {}
        # The running lanes go on until they reach this basic block or a later one.
        self.horizon = NEVER
        self.held: Queue | None = None  # Lanes that run only when the others have to wait.

    def __bool__(self) -> bool:
        return bool(self._ready)

    def __iter__(self) -> Iterator[tuple[int, Lanes]]:
        return ((pc, lanes) for pc, parts in self._ready.items() for lanes in parts)

    def add(self, pc: int, lanes: Lanes) -> None:
        self._ready.setdefault(pc, []).append(lanes)
        if pc < self.horizon:
            self.horizon = pc

    def pop(self) -> tuple[int, Lanes]:
        pc, *later = sorted(self._ready)
        parts, self.horizon = self._ready.pop(pc), later[0] if later else NEVER
        lanes = union(parts, self._whole) if len(parts) > 1 else parts[0]
        self.left_some_behind = bool(lanes.peeled and later)
        if lanes.peeled and later:  # Behind a guard, only the blocks at the edge need a list of their lanes.
            lanes, rest = lanes.peeled
            self._ready[pc] = [rest]
        return pc, lanes


class _WarpQueue(Queue):
    def __init__(self, whole: Lanes, direction: int) -> None:
        super().__init__(whole)
        self._direction = direction
        self._heap: list[tuple[int, int, int, Lanes]] = []

    def __bool__(self) -> bool:
        return bool(self._heap)

    def __iter__(self) -> Iterator[tuple[int, Lanes]]:
        return ((pc, lanes) for _, pc, _, lanes in self._heap)

    def add(self, pc: int, lanes: Lanes) -> None:
        ids = lanes.ids
        leaders = ids - ids % lanes.width % WARP_SIZE
        for part in np.split(ids, np.flatnonzero(leaders[1:] != leaders[:-1]) + 1):
            first = int(part[0])
            warp = lanes.listed() if part.size == ids.size else Lanes(lanes.height, lanes.width, part)
            heapq.heappush(self._heap, (self._direction * (first - first % lanes.width % WARP_SIZE), pc, first, warp))
        self.horizon = AT_ONCE

    def pop(self) -> tuple[int, Lanes]:
        warp, pc, _, lanes = heapq.heappop(self._heap)
        parts = [lanes]
        while self._heap and self._heap[0][:2] == (warp, pc):
            parts.append(heapq.heappop(self._heap)[3])
        self.horizon = self._heap[0][1] if self._heap and self._heap[0][0] == warp else NEVER
        return pc, union(parts, self._whole)


class _StaggeredQueue(Queue):
    def __init__(self, whole: Lanes) -> None:
        super().__init__(whole)
        self._teams = {remainder: Queue(whole) for remainder in (2, 1, 0)}

    def __bool__(self) -> bool:
        return any(self._teams.values())

    def __iter__(self) -> Iterator[tuple[int, Lanes]]:
        return (entry for team in self._teams.values() for entry in team)

    def add(self, pc: int, lanes: Lanes) -> None:
        lanes = lanes.listed()
        remainders = lanes.thread % WARP_SIZE % len(self._teams)
        for remainder in np.unique(remainders).tolist():
            self._teams[remainder].add(pc, lanes.where(remainders == remainder)[0])
        self.horizon = AT_ONCE

    def pop(self) -> tuple[int, Lanes]:
        team = next(filter(None, self._teams.values()))
        pc, lanes = team.pop()
        self.horizon = team.horizon
        return pc, lanes


class _LaggingQueue(Queue):
    def __init__(self, whole: Lanes, lagging: "Lagging") -> None:
        super().__init__(whole)
        self.held = self._laggards = Queue(whole)
        self.holds_block, self._since = len(lagging.threads) == whole.width, lagging.since
        self._block, self._threads, self._ids = lagging.block, lagging.threads, lagging.in_grid(whole.width)

    def __iter__(self) -> Iterator[tuple[int, Lanes]]:
        return chain(super().__iter__(), self._laggards)

    def add(self, pc: int, lanes: Lanes) -> None:
        first, last = lanes.ends
        if first >= self._ids.stop or last < self._ids.start or pc < self._since:
            return super().add(pc, lanes)
        if first not in self._ids or last not in self._ids:
            lags = lanes.block == self._block
            if len(self._threads) < lanes.width or not lags.ndim:
                lags = lags & (lanes.thread >= self._threads.start) & (lanes.thread < self._threads.stop)
            if not any_of(lags):
                return super().add(pc, lanes)
            super().add(pc, lanes.subset(~lags))
            lanes = lanes.subset(lags)
        self._laggards.add(pc, lanes)
        self.horizon = min(self.horizon, pc)

    def pop(self) -> tuple[int, Lanes]:
        self.let_go = not self
        pc, lanes = self._laggards.pop() if self.let_go else super().pop()
        if pc < self._since:
            self.horizon = min(self.horizon, self._since)
        return pc, lanes


class _RandomQueue(Queue):
    def __init__(self, whole: Lanes, seed: str) -> None:
        super().__init__(whole)
        self._random = random.Random(seed)
        self._bits = np.random.default_rng(self._random.getrandbits(64))

    def add(self, pc: int, lanes: Lanes) -> None:
        super().add(pc, lanes)
        self.horizon = AT_ONCE

    def pop(self) -> tuple[int, Lanes]:
        pc = self._random.choice(sorted(self._ready))
        lanes = union(self._ready.pop(pc), self._whole)
        chosen = self._choose(lanes.listed())
        if 0 < np.count_nonzero(chosen) < lanes.count:
            self.add(pc, lanes.where(~chosen)[0])
            lanes = lanes.where(chosen)[0]
        # Now and then the chosen lanes run far ahead of the rest.
        self.horizon = NEVER if self._random.random() < 0.2 else AT_ONCE
        return pc, lanes

    def _choose(self, lanes: Lanes) -> np.ndarray:
        """One or about half of the lanes, the warps or the blocks; or all."""
        unit = self._random.choice(["lane", "lane", "warp", "block", "all"])
        if unit == "all":
            return np.ones(lanes.count, np.bool_)
        numbers = lanes.flat({"lane": lanes.ids, "warp": warp_of(lanes.ids, lanes.width), "block": lanes.block}[unit])
        if self._random.random() < 0.5:
            return numbers == numbers[self._random.randrange(lanes.count)]
        return self._bits.integers(0, 2, int(numbers[-1]) + 1, np.bool_)[numbers]


class _FromTheFirst:
    def order(self, waves: Sequence[int]) -> Sequence[int]:
        return waves


@dataclass(frozen=True)
class Lockstep(_FromTheFirst):
    """The default. All lanes at the earliest point in the source run together, so those that diverged meet again."""

    def queue(self, whole: Lanes, first_block: int) -> Queue:
        return Queue(whole)

    def __str__(self) -> str:
        return "all threads in step"


@dataclass(frozen=True)
class WarpByWarp:
    """A warp runs until it has to wait; then the first warp that can run does, or the last one in reverse."""

    reverse: bool = False

    def queue(self, whole: Lanes, first_block: int) -> Queue:
        return _WarpQueue(whole, -1 if self.reverse else 1)

    def order(self, waves: Sequence[int]) -> Sequence[int]:
        return waves[::-1] if self.reverse else waves

    def __str__(self) -> str:
        return f"a warp at a time, from the {'last' if self.reverse else 'first'}"


@dataclass(frozen=True)
class Staggered:
    """Lanes 2, 5, 8... of every warp run until they have to wait; then lanes 1, 4, 7...; then lanes 0, 3, 6...

    No power of two is a multiple of 3, so partners in a tree or a butterfly are never active together.
    """

    def queue(self, whole: Lanes, first_block: int) -> Queue:
        return _StaggeredQueue(whole)

    def order(self, waves: Sequence[int]) -> Sequence[int]:
        return waves[::-1]

    def __str__(self) -> str:
        return "every third lane at a time"


@dataclass(frozen=True)
class Lagging(_FromTheFirst):
    """Some threads of one block go past a basic block, and send each signal, only when all the others have to wait."""

    block: int
    threads: range
    since: int = 0

    def queue(self, whole: Lanes, first_block: int) -> Queue:
        row = self.block - first_block
        return _LaggingQueue(whole, replace(self, block=row)) if 0 <= row < whole.height else Queue(whole)

    def in_grid(self, width: int) -> range:
        return range(self.block * width + self.threads.start, self.block * width + self.threads.stop)

    def __str__(self) -> str:
        first, last = self.threads[0], self.threads[-1]
        return f"{f'thread {first}' if first == last else f'threads {first}-{last}'} of block {self.block} held back"


@dataclass(frozen=True)
class Random:
    """Blocks, warps and single lanes overtake each other, between any two memory accesses."""

    seed: int = 0

    def queue(self, whole: Lanes, first_block: int) -> Queue:
        return _RandomQueue(whole, f"{self.seed} {first_block}")

    def order(self, waves: Sequence[int]) -> Sequence[int]:
        return random.Random(self.seed).sample(waves, len(waves))

    def __str__(self) -> str:
        return f"random order, seed {self.seed}"


Schedule = Lockstep | WarpByWarp | Staggered | Lagging | Random
