"""The rules of gates: barriers at which a thread arrives at one moment and waits at another.

A gate goes through phases, numbered from 0. A phase ends when it has had the arrivals that it expects. Lanes are
numbered in their batch, which holds whole clusters, and a key stands for one gate of one block or cluster.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from simt.ir.instructions import RANK_BIT, Arrival, Gate

KEYS_PER_BLOCK = len(Gate) << RANK_BIT
_NAME_BITS = (1 << RANK_BIT) - 1
_NEVER = 1 << 62


@dataclass(slots=True)
class _Counter:
    phase: int = 0
    arrived: int = 0
    dropped: int = 0  # Before this phase.
    dropping: int = 0  # During it.


def by_key(keys: np.ndarray) -> Iterator[tuple[int, np.ndarray]]:
    """Each key, with the places that have it."""
    order = keys.argsort(kind="stable")
    for places in np.split(order, np.flatnonzero(np.diff(keys[order])) + 1):
        yield int(keys[places[0]]), places


class Tally:
    """The gates of a batch of `count` lanes, in blocks of `width` and clusters of `cluster` blocks."""

    def __init__(self, count: int, width: int, cluster: int) -> None:
        self._width, self._cluster = width, cluster
        self._counters: dict[int, _Counter] = defaultdict(_Counter)
        # For the gates that wait for everyone: how often each lane has arrived.
        self._rounds: dict[tuple[Gate, int], np.ndarray] = defaultdict(lambda: np.zeros(count, np.int64))

    def keys(self, gate: Gate, lanes: np.ndarray, names: np.ndarray) -> np.ndarray:
        block, rank = lanes // self._width, names >> RANK_BIT
        first = block - block % self._cluster
        block = first if gate is Gate.CLUSTER else np.where(rank > 0, first + rank - 1, block)
        return block * KEYS_PER_BLOCK + ([*Gate].index(gate) << RANK_BIT) + (names & _NAME_BITS)

    def arrive(self, gate: Gate, how: Arrival, lanes: np.ndarray, *operands: np.ndarray) -> np.ndarray:
        """Returns the phase in which each lane arrived."""
        (names, counts, expected), phases = operands, np.zeros(lanes.size, np.int64)
        if gate in (Gate.BLOCK, Gate.CLUSTER):
            for name, places in by_key(names):
                phases[places] = self._rounds[gate, name][lanes[places]]
                self._rounds[gate, name][lanes[places]] += 1
            return phases
        for key, places in by_key(self.keys(gate, lanes, names)):
            if how is Arrival.RESET:
                self._counters[key] = _Counter()
                continue
            counter, own = self._counters[key], counts[places]
            needed, totals = max(1, int(expected[places[0]]) - counter.dropped), counter.arrived + own.cumsum()
            phases[places] = counter.phase + (totals - own) // needed
            counter.dropping += int(own.sum()) * (how is Arrival.DROP)
            ended, counter.arrived = divmod(int(totals[-1]), needed)
            if ended:
                counter.phase += ended
                counter.dropped, counter.dropping = counter.dropped + counter.dropping, 0
        return phases

    def ended(
        self, gate: Gate, lanes: np.ndarray, names: np.ndarray, phases: np.ndarray, alive: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Whether each lane may go on, and the phase whose end it has then seen."""
        current = np.empty(lanes.size, np.int64)
        if gate in (Gate.BLOCK, Gate.CLUSTER):
            team, phases = self._width * (self._cluster if gate is Gate.CLUSTER else 1), phases.copy()
            for name, places in by_key(names):
                rounds = self._rounds[gate, name]
                current[places] = np.where(alive, rounds, _NEVER).reshape(-1, team).min(axis=1)[lanes[places] // team]
                phases[places] = rounds[lanes[places]] - 1  # It waits for the one that it last arrived in.
            return (current > phases) & (phases >= 0), phases
        for key, places in by_key(self.keys(gate, lanes, names)):
            current[places] = self._counters[key].phase
        if gate is Gate.OBJECT:  # The card keeps one bit of the phase, so it can tell only the last from the current.
            return (current ^ phases) & 1 == 1, current - 1
        return current > phases, phases
