"""Follows values through the registers, so that each effect can name the earlier effects that it was made from."""

from collections.abc import Iterable

import numpy as np

from simt.ir.instructions import Register

NOTHING = 0
_LARGEST_SET = 64  # Only a loop that assigns no variable can reach it. The latest inputs are kept.

# For some lanes, the number of each one's set of effects: an int if they all have the same.
Inputs = int | np.ndarray


class Provenance:
    """A slot is a lane's place among the recorded lanes."""

    def __init__(self, slots: int) -> None:
        self.sets: list[tuple[int, ...]] = [()]
        self._numbers: dict[tuple[int, ...], int] = {(): NOTHING}
        self._slots = slots
        self._registers: dict[Register, Inputs] = {}

    def only(self, effect: int) -> int:
        return self._numbered((effect,))

    def read(self, register: Register, slots: np.ndarray) -> Inputs:
        held = self._registers.get(register, NOTHING)
        if isinstance(held, int):
            return held
        own = held.take(slots)
        return own if np.count_nonzero(own != own[0]) else int(own[0])

    def write(self, register: Register, slots: np.ndarray, inputs: Inputs) -> None:
        held = self._registers.get(register, NOTHING)
        if isinstance(inputs, int) and (slots.size == self._slots or (isinstance(held, int) and held == inputs)):
            self._registers[register] = inputs
            return
        if isinstance(held, int):
            held = self._registers[register] = np.full(self._slots, held, np.int32)
        held[slots] = inputs

    def add(self, register: Register, slots: np.ndarray, inputs: Inputs) -> None:
        self.write(register, slots, self._merged(self.read(register, slots), inputs))

    def combined(self, registers: Iterable[Register], slots: np.ndarray) -> Inputs:
        inputs: Inputs = NOTHING
        for register in registers:
            inputs = self._merged(inputs, self.read(register, slots))
        return inputs

    def _merged(self, ours: Inputs, theirs: Inputs) -> Inputs:
        if isinstance(ours, int) and isinstance(theirs, int):
            return self._union(ours, theirs)
        pairs, places = np.unique(np.asarray(ours, np.int64) << 32 | theirs, return_inverse=True)
        return np.array([self._union(*divmod(pair, 1 << 32)) for pair in pairs.tolist()], np.int32)[places]

    def _union(self, ours: int, theirs: int) -> int:
        if NOTHING in (ours, theirs):
            return max(ours, theirs)
        return self._numbered(tuple(sorted({*self.sets[ours], *self.sets[theirs]})[-_LARGEST_SET:]))

    def _numbered(self, effects: tuple[int, ...]) -> int:
        if effects not in self._numbers:
            self._numbers[effects] = len(self.sets)
            self.sets.append(effects)
        return self._numbers[effects]
