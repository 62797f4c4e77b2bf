"""Finds accesses that do not wait for an asynchronous copy.

The log has a copy's two ends as accesses of the thread that issued it, which settles its order with all that came
earlier. What comes later must also know that the copy is done, and that is tested here, as it comes.
"""

from collections.abc import Iterator
from math import gcd
from typing import NamedTuple

import numpy as np

from simt.checks.races.vectors import Learning
from simt.ir.instructions import Indexed, Load, Store
from simt.ir.patterns import any_of
from simt.machine.cells import in_buffer
from simt.machine.events import Access, BarrierPassed
from simt.machine.memory import Buffer


class TooSoon(NamedTuple):
    """The first of so many `lanes` of an access, and the copy that it did not wait for."""

    copy: Indexed
    issuer: int
    issued_at: int
    lane: int
    byte: int
    lanes: int
    awaited: bool  # The issuer had waited for it.


class _Targets:
    """For each cell of a buffer, the last copy to it. That stands for the earlier ones, as it was tested on them."""

    def __init__(self, size: int) -> None:
        self.grain = 4
        self.times, self.issuers = np.zeros((2, -(-size // self.grain)), np.int32)

    def refine(self, grain: int) -> None:
        if (grain := gcd(self.grain, grain)) != self.grain:
            self.times, self.issuers = (each.repeat(self.grain // grain) for each in (self.times, self.issuers))
            self.grain = grain


class _Source(NamedTuple):
    copy: Access
    first_bytes: np.ndarray
    reach: range


class Copies:
    """Those of one batch. With `crosses_blocks`, a barrier does not tell everyone who can reach their memory."""

    def __init__(self, learning: Learning, crosses_blocks: bool) -> None:
        self._learning, self._crosses_blocks = learning, crosses_blocks
        self._targets: dict[Buffer, _Targets] = {}
        self._sources: dict[Buffer, list[_Source]] = {}
        self._instructions: dict[int, Indexed] = {}  # By time.
        self._issued_at = np.zeros(learning.landed.size, np.int32)
        self._settled = 1  # Every copy before this time is known to its whole block.
        self.fenced_at = 0

    def barrier(self, event: BarrierPassed) -> None:
        if event.lanes.count == event.alive and not self._crosses_blocks:
            landed = self._learning.landed
            self._settled = max(1, int(landed.min(where=self._issued_at > landed, initial=event.time)))
            for sources in self._sources.values():
                sources[:] = [each for each in sources if each.copy.time >= self._settled]

    def access(self, access: Access) -> Iterator[TooSoon]:
        instruction, buffer = access.instruction, access.buffer
        sources = () if isinstance(instruction, Load) else self._sources.get(buffer, ())
        if not (instruction.asynchronous or sources or buffer in self._targets):
            return
        ids, width = access.lanes.ids, instruction.dtype.itemsize
        first = access.lanes.flat(in_buffer(access, access.position, access.unit) * access.unit)
        for source in sources:
            yield from self._overwrites(source, ids, first, width)
        is_target = instruction.asynchronous and isinstance(instruction, Store)
        if instruction.asynchronous:
            self._instructions[access.time], self._issued_at[ids] = instruction, access.time
        if is_target:
            self._targets[buffer] = self._targets.get(buffer) or _Targets(buffer.bytes.size)
            self._targets[buffer].refine(gcd(access.unit, width))
        elif instruction.asynchronous:
            reach = range(int(first.min()), int(first.max()) + width)
            self._sources.setdefault(buffer, []).append(_Source(access, first, reach))
        if targets := self._targets.get(buffer):
            straddles = access.unit % min(width, targets.grain) != 0
            for part in [*range(0, width, targets.grain), *[width - 1] * straddles]:
                cells = (first + part) // targets.grain
                if (times := targets.times[cells]).max() >= self._settled:
                    yield from self._not_known(ids, first + part, targets.issuers[cells], times)
                if is_target:
                    targets.times[cells], targets.issuers[cells] = access.time, ids
                    if any_of(twice := targets.issuers[cells] != ids):
                        yield self._first_of(twice, ids, first + part, targets.issuers[cells], targets.times[cells])

    def _overwrites(self, source: _Source, ids: np.ndarray, first: np.ndarray, width: int) -> Iterator[TooSoon]:
        if first.min() >= source.reach.stop or first.max() + width <= source.reach.start:
            return
        copy, order = source.copy, source.first_bytes.argsort()
        starts = source.first_bytes[order]
        low, high = (starts.searchsorted(first + each) for each in (1 - copy.instruction.dtype.itemsize, width))
        writers = np.arange(ids.size).repeat(counts := high - low)
        readers = order[np.arange(writers.size) + (low - counts.cumsum() + counts)[writers]]
        byte = np.maximum(first[writers], source.first_bytes[readers])
        yield from self._not_known(ids[writers], byte, copy.lanes.ids[readers], np.full(writers.size, copy.time))

    def _not_known(
        self, ids: np.ndarray, byte: np.ndarray, issuers: np.ndarray, times: np.ndarray
    ) -> Iterator[TooSoon]:
        learning = self._learning
        unknown = (times > 0) & ~learning.now.know(ids, issuers, times, of_copy=True)
        if any_of(unknown):
            # A grid sync or a hand-off may have passed the news on. The log decides if one did.
            is_told = (ids == issuers) | (ids // learning.team != issuers // learning.team) | (times < self.fenced_at)
            if any_of(unknown := unknown & ~(is_told & self._awaited(issuers, times))):
                yield self._first_of(unknown, ids, byte, issuers, times)

    def _awaited(self, issuers: np.ndarray, times: np.ndarray) -> np.ndarray:
        return (times < self._learning.landed[issuers]) | self._learning.now.know(issuers, issuers, times, of_copy=True)

    def _first_of(
        self, flags: np.ndarray, ids: np.ndarray, byte: np.ndarray, issuers: np.ndarray, times: np.ndarray
    ) -> TooSoon:
        at, count = flags.argmax(), int(np.count_nonzero(flags))
        issuer, time, awaited = int(issuers[at]), int(times[at]), bool(self._awaited(issuers[at], times[at]))
        return TooSoon(self._instructions[time], issuer, time, int(ids[at]), int(byte[at]), count, awaited)
