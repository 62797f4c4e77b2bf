"""Notes, for each recorded asynchronous copy, the effect at which a wait first covered it."""

from typing import NamedTuple

import numpy as np

from simt.tracing.selection import Recorded

NEVER = np.iinfo(np.int32).max


class _Flight(NamedTuple):
    """Each array has an entry for each of its lanes. `gates` has the key and the phase that wait for it, or -1."""

    landed: np.ndarray
    slots: np.ndarray
    groups: np.ndarray
    gates: np.ndarray


class Flights:
    def __init__(self, slots: int) -> None:
        self._groups = np.zeros(slots, np.int64)  # That each lane has closed.
        self._flying: list[_Flight] = []

    def start(self, who: Recorded) -> np.ndarray:
        """The effect's `landed`, which is filled in later."""
        landed, gates = np.full(who.slots.size, NEVER, np.int32), np.full((who.slots.size, 2), -1)
        self._flying.append(_Flight(landed, who.slots, self._groups[who.slots], gates))
        return landed

    def close_group(self, who: Recorded) -> None:
        self._groups[who.slots] += 1

    def wait(self, who: Recorded, groups_left: np.ndarray, now: int) -> None:
        done = np.zeros_like(self._groups)
        done[who.slots] = self._groups[who.slots] - groups_left
        self._land([each.groups < done[each.slots] for each in self._flying], now)

    def tie(self, who: Recorded, keys: np.ndarray, phases: np.ndarray) -> None:
        gates = np.full((self._groups.size, 2), -1)
        gates[who.slots] = np.stack([keys, phases], axis=1)
        for each in self._flying:
            np.copyto(each.gates, gates[each.slots], where=each.gates < 0)

    def pass_gate(self, keys: np.ndarray, phases: np.ndarray, now: int) -> None:
        for key, phase in np.unique(np.stack([keys, phases], axis=1), axis=0):
            self._land([(each.gates[:, 0] == key) & (each.gates[:, 1] <= phase) for each in self._flying], now)

    def _land(self, covered: list[np.ndarray], now: int) -> None:
        for each, flags in zip(self._flying, covered, strict=True):
            each.landed[flags & (each.landed == NEVER)] = now
        self._flying = [each for each in self._flying if (each.landed == NEVER).any()]
