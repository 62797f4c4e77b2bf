"""Lanes that wait for a phase of a gate to end: at a split barrier, a named one, or their cluster's."""

from typing import TYPE_CHECKING

import numpy as np

from simt.ir.gates import Tally
from simt.ir.instructions import Arrive, Await
from simt.ir.patterns import any_of
from simt.ir.values import FALSE, TRUE
from simt.machine import taint
from simt.machine.events import AtGate, Place, Use
from simt.machine.lanes import Lanes, union
from simt.machine.registers import Group

if TYPE_CHECKING:
    from simt.machine.wave import Wave

_PATIENCE = 1024  # Times that lanes may give up waiting, while nobody arrives anywhere.


class Gates:
    def __init__(self, wave: "Wave") -> None:
        self._wave, self._given_up = wave, 0
        self._tally = Tally(wave.whole.count, wave.whole.width, wave.machine.plan.geometry.cluster_blocks)
        self.waiting: dict[int, Lanes] = {}  # By the basic block that ends in the wait.
        self.stirred = False  # Whether a phase may have ended since the last release.

    def count(self, group: Group, instruction: Arrive) -> None:
        wave, lanes, gate = self._wave, group.lanes, instruction.gate
        taint.report(group, instruction, Use.BRANCH, taint.combined(group, instruction.args))
        operands = [lanes.flat(group[arg]) for arg in instruction.args]
        phases = self._tally.arrive(gate, instruction.how, lanes.ids, *operands)
        group[instruction.results[0]] = phases.reshape(lanes.shape)
        self.stirred, self._given_up = True, 0
        wave.machine.memory_version += 1
        keys = self._tally.keys(gate, lanes.ids, operands[0])
        wave.machine.tell("arrived", wave.event(AtGate, lanes, instruction, keys, phases))

    def arrive(self, group: Group, pc: int, instruction: Await) -> bool:
        """Passes if the phase has ended for the whole group, and there is nobody here to go on with."""
        taint.report(group, instruction, Use.BRANCH, taint.combined(group, instruction.args))
        return pc not in self.waiting and self._pass(group, instruction)

    def wait(self, pc: int, lanes: Lanes) -> None:
        self.waiting[pc] = union([self.waiting[pc], lanes], self._wave.whole) if pc in self.waiting else lanes

    def release(self) -> None:
        wave, self.stirred = self._wave, False
        for pc, instruction in self._waits():
            group = wave.registers.group(self.waiting[pc])
            if any_of(goes := self._ended(group, instruction)[0].reshape(group.lanes.shape)):
                del self.waiting[pc]
                if not goes.all():
                    self.wait(pc, group.lanes.subset(~goes))
                    group = wave.registers.group(group.lanes.subset(goes))
                self._pass(group, instruction)
                wave.resume(group, pc)

    def give_up(self) -> bool:
        """Nobody can run, so lanes that only test a gate go on. Returns whether there were any."""
        tests = [(pc, each) for pc, each in self._waits() if each.results and self._given_up < _PATIENCE]
        self._given_up += bool(tests)
        for pc, instruction in tests:
            group = self._wave.registers.group(self.waiting.pop(pc))
            group[instruction.results[0]] = FALSE
            self._wave.resume(group, pc)
        return bool(tests)

    def places(self) -> list[Place]:
        return [self._wave.event(Place, self.waiting[pc], instruction) for pc, instruction in self._waits()]

    def _waits(self) -> list[tuple[int, Await]]:
        return [(pc, end) for pc in self.waiting if isinstance(end := self._wave.code[pc].end, Await)]

    def _ended(self, group: Group, instruction: Await) -> tuple[np.ndarray, np.ndarray]:
        names, phases = (group.lanes.flat(group[arg]) for arg in instruction.args)
        return self._tally.ended(instruction.gate, group.lanes.ids, names, phases, self._wave.alive_flags())

    def _pass(self, group: Group, instruction: Await) -> bool:
        lanes, (ended, phases) = group.lanes, self._ended(group, instruction)
        if ended.all():
            group.update(dict.fromkeys(instruction.results, TRUE))
            keys = self._tally.keys(instruction.gate, lanes.ids, lanes.flat(group[instruction.args[0]]))
            self._wave.machine.tell("awaited", self._wave.event(AtGate, lanes, instruction, keys, phases))
        return bool(ended.all())
