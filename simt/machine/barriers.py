"""Lanes that wait for their block or their grid. Threads that have exited are not waited for."""

from operator import attrgetter
from typing import TYPE_CHECKING

import numpy as np

from simt.ir.instructions import Barrier
from simt.ir.patterns import any_of
from simt.ir.values import LaneValues
from simt.machine import taint
from simt.machine.events import BarrierPassed, Place, Trouble, Use
from simt.machine.lanes import Lanes, union
from simt.machine.registers import Group

if TYPE_CHECKING:
    from simt.machine.wave import Wave


def _in_blocks(parts: list[Lanes], blocks: np.ndarray) -> list[Lanes]:
    return [some for part in parts if (some := part.subset(blocks[part.block])).count]


class Barriers:
    def __init__(self, wave: "Wave") -> None:
        self._wave = wave
        self.waiting: dict[int, list[Lanes]] = {}  # By the basic block that ends in the barrier.
        self._arrived: dict[int, np.ndarray] = {}  # Likewise: how many threads of each block.

    def arrive(self, group: Group, pc: int, instruction: Barrier) -> bool:
        """Passes if the group is everyone, or whole blocks that no others will soon join. If not, it waits."""
        if instruction.vote:
            taint.report(group, instruction, Use.BRANCH, group.taint(instruction.args[0]))
        may_lead = group.lanes.all_threads and not (instruction.whole_grid or self._wave.spinners.have_news)
        if group.lanes.count != self._wave.alive and not may_lead:
            return False
        self._pass(group, instruction)
        return True

    def wait(self, pc: int, lanes: Lanes) -> None:
        self.waiting.setdefault(pc, []).append(lanes)
        self._arrived[pc] = self._arrived.get(pc, 0) + lanes.per_block()

    def release(self) -> None:
        """Lets every block go whose live threads have all arrived."""
        wave = self._wave
        alive = wave.alive_per_block()
        gathered = (sum(self._arrived.values()) == alive) & (alive > 0)
        if not any_of(gathered):
            return
        for arrived in self._arrived.values():
            if any_of(divided := gathered & (arrived > 0) & (arrived < alive)):
                wave.machine.balk(Trouble.DIFFERENT_BARRIERS, self.places(int(divided.argmax())))
        for pc, arrived in list(self._arrived.items()):
            instruction = self._instruction(pc)
            ready = arrived.sum() == wave.alive if instruction.whole_grid else any_of(gathered & (arrived > 0))
            if not ready:
                continue
            parts = self.waiting.pop(pc)
            del self._arrived[pc]
            if any_of(arrived * ~gathered):
                *few, most = sorted(parts, key=attrgetter("count"))  # A rectangle is quick to divide, so it stays one.
                parts = [most, union(few, wave.whole)] if few else parts
                self.waiting[pc], self._arrived[pc] = _in_blocks(parts, ~gathered), arrived * ~gathered
                parts = _in_blocks(parts, gathered)
            group = wave.registers.group(union(parts, wave.whole))
            self._pass(group, instruction)
            wave.resume(group, pc)

    def places(self, block: int | None = None) -> list[Place]:
        places = []
        for pc, parts in self.waiting.items():
            lanes = union(parts, self._wave.whole)
            if block is not None:
                lanes = lanes.where(lanes.block == block)[0]
            if lanes.count:
                places.append(self._wave.event(Place, lanes, self._instruction(pc)))
        return places

    def _instruction(self, pc: int) -> Barrier:
        instruction = self._wave.code[pc].end
        assert isinstance(instruction, Barrier)
        return instruction

    def _pass(self, group: Group, instruction: Barrier) -> None:
        wave, lanes, result = self._wave, group.lanes, None
        # Each block's first thread signals for it at a grid sync, so the grid waits for ever if that one is gone.
        if instruction.whole_grid and lanes.count < wave.whole.count and not wave.alive_flags()[:: lanes.width].all():
            wave.machine.stop(Trouble.EXITED_BEFORE_GRID_SYNC, [wave.event(Place, lanes, instruction)])
        for register in instruction.trips:
            self._compare_trips(group, instruction, group[register])
        if instruction.vote:
            ayes = lanes.where(group[instruction.args[0]] != 0)[0].per_block()
            votes = {"count": ayes, "or": ayes > 0, "and": ayes == lanes.per_block()}[instruction.vote]
            result = group[instruction.results[0]] = votes.astype(np.int32)[lanes.block]
        wave.machine.tell("barrier", wave.event(BarrierPassed, lanes, instruction, wave.alive, result))

    def _compare_trips(self, group: Group, instruction: Barrier, trips: LaneValues) -> None:
        if not trips.ndim:
            return
        wave, lanes = self._wave, group.lanes
        trips, blocks = lanes.flat(trips), lanes.flat(lanes.block)
        apart = (trips[1:] != trips[:-1]) & (blocks[1:] == blocks[:-1])
        if any_of(apart):
            in_block = blocks == blocks[apart.argmax()]
            behind = in_block & (trips == trips[in_block].min())
            parts = (lanes.where(flags)[0] for flags in (behind, in_block & ~behind))
            wave.machine.balk(Trouble.DIFFERENT_TRIPS, [wave.event(Place, part, instruction) for part in parts])
