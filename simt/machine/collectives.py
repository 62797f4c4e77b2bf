"""Lanes that wait for each other at a warp collective.

A collective completes when every live lane in the mask has called one of the same kind with the same mask.
The calls need not be the same instruction: two branches can meet.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from simt.ir.instructions import Collective, Matrix, WarpCall
from simt.ir.patterns import any_of, narrow
from simt.ir.values import FALSE, TRUE, LaneValues, uniform
from simt.ir.warps import FULL_MASK, Exchange, Warps, exchange
from simt.limits import WARP_SIZE
from simt.machine import taint
from simt.machine.events import Exchanged, Origin, Place, Trouble, Use, WarpSynced
from simt.machine.lanes import Lanes, union
from simt.machine.registers import DEFINED, Group

if TYPE_CHECKING:
    from simt.machine.wave import Wave

_NO_CALL = uniform(-1)


class Collectives:
    def __init__(self, wave: "Wave") -> None:
        self._wave = wave
        self.waiting: dict[int, Lanes] = {}  # By the basic block that ends in the collective.
        # For each lane, the place and mask of its last call with a partial mask, as pc << 32 | mask.
        self._last_partial: LaneValues = _NO_CALL

    def arrive(self, group: Group, pc: int, instruction: Collective) -> bool:
        """Completes the collective if the group needs nobody else. If not, the group must wait."""
        wave, lanes, mask = self._wave, group.lanes, group[instruction.args[0]]
        warps = Warps.of(lanes)
        if isinstance(instruction, Matrix):
            return not any_of(warps.present != FULL_MASK) and self._work(group, instruction)
        if wave.tainted:
            taint.report(group, instruction, Use.LANE, taint.combined(group, instruction.args[::2]))
        if mask.ndim or mask != FULL_MASK:
            if any_of(outsiders := mask & warps.bit == 0):
                culprits, key = lanes.where(outsiders)
                place = wave.event(Place, culprits, instruction, True, int(lanes.flat(mask)[key[0]]))
                wave.machine.balk(Trouble.CALLER_NOT_IN_MASK, [place])
                mask = mask | warps.peers(mask)  # Those that came with one mask take part together.
            self._last_partial = lanes.place(mask | (pc << 32), self._last_partial)
            if any_of(mask & warps.existing & ~warps.peers(mask)):
                return False
        elif not warps.complete:
            return False
        operands = [group[arg] for arg in instruction.args[1:]]
        done = exchange(instruction.call, warps, mask, operands)
        undefined = self._taint(
            instruction, warps, mask, done, group.taint(instruction.args[1]) if operands else DEFINED
        )
        self._announce_sync(instruction, lanes, mask)
        self._deliver(group, instruction, done.results, done.source, undefined)
        return True

    def wait(self, pc: int, lanes: Lanes) -> None:
        self.waiting[pc] = union([self.waiting[pc], lanes], self._wave.whole) if pc in self.waiting else lanes

    def release(self) -> None:
        """Completes every collective that nobody is missing from any more."""
        kinds: dict[tuple[WarpCall, int], list[int]] = {}
        for pc in self.waiting:
            instruction = self._instruction(pc)
            width = self._wave.machine.plan.program.types[instruction.args[:2][-1]].itemsize
            kinds.setdefault((instruction.call, pc if isinstance(instruction, Matrix) else width), []).append(pc)
        for sites in kinds.values():
            lanes = union([self.waiting[pc] for pc in sites], self._wave.whole).listed()
            mask, warps = self._operand(sites, lanes, 0), Warps.of(lanes)
            complete = mask & self._alive(warps) & ~warps.peers(mask) == 0
            if any_of(complete):
                self._complete(sites, lanes.where(complete)[0])

    def places(self) -> list[Place]:
        """Where lanes wait, with one place for each mask."""
        places = []
        for pc, waiting in self.waiting.items():
            lanes = waiting.listed()
            masks = lanes.flat(self._operand([pc], lanes, 0))
            for mask in np.unique(masks).tolist():
                callers, _ = lanes.where(masks == mask)
                places.append(self._wave.event(Place, callers, self._instruction(pc), True, mask))
        return places

    def _complete(self, sites: list[int], lanes: Lanes) -> None:
        wave, warps, first = self._wave, Warps.of(lanes), self._instruction(sites[0])
        if isinstance(first, Matrix):
            return self._complete_matrix(sites[0], lanes, first)
        mask, *operands = (self._operand(sites, lanes, number) for number in range(len(first.args)))
        done = exchange(first.call, warps, mask, operands)
        sent = taint.tidied(self._operand(sites, lanes, 1, taints=True)) if operands else DEFINED
        self._announce_sync(first, lanes, mask)
        chosen = lanes.place(TRUE, FALSE)
        for pc in sites:
            instruction, waiting = self._instruction(pc), self.waiting[pc].listed()
            goes = waiting.flat(waiting.pick(chosen))
            if not any_of(goes):
                continue
            leaving, staying = waiting.where(goes)[0], waiting.where(~goes)[0]
            key = lanes.ids.searchsorted(leaving.ids)
            self._check_exited(pc, leaving, narrow(mask, key), narrow(mask & ~warps.present, key))
            types = [wave.machine.plan.program.types[result] for result in instruction.results]
            results = [narrow(values, key).view(dtype) for values, dtype in zip(done.results, types, strict=True)]
            source = None if done.source is None else narrow(done.source, key)
            undefined = taint.tidied(narrow(self._taint(instruction, warps, mask, done, sent), key))
            self.waiting[pc] = staying
            if not staying.count:
                del self.waiting[pc]
            group = Group(wave, leaving, {})
            self._deliver(group, instruction, results, source, undefined)
            wave.resume(group, pc)

    def _complete_matrix(self, pc: int, lanes: Lanes, instruction: Matrix) -> None:
        wave, waiting = self._wave, self.waiting.pop(pc).listed()
        if any_of(short := Warps.of(lanes).present != FULL_MASK):
            wave.machine.stop(Trouble.PART_OF_A_WARP, [wave.event(Place, lanes.where(short)[0], instruction)])
        if lanes.count < waiting.count:
            self.wait(pc, waiting.where(~np.isin(waiting.ids, lanes.ids))[0])
        self._work(group := wave.registers.group(lanes), instruction)
        wave.resume(group, pc)

    def _work(self, group: Group, instruction: Matrix) -> bool:
        warps, args = Warps.of(group.lanes), instruction.args[1:]
        results = warps.each(instruction.work.run, [group[arg] for arg in args])
        is_tainted = taint.tidied(taint.combined(group, args)) is not DEFINED
        codes = warps.each(instruction.work.depend, [*map(group.taint, args)]) if is_tainted else None
        self._announce_sync(instruction, group.lanes, group[instruction.args[0]])
        self._deliver(group, instruction, results, None, DEFINED)
        for register, undefined in zip(instruction.results, codes or (), strict=False):
            group.set_taint(register, taint.tidied(undefined))
        return True

    def _check_exited(self, pc: int, lanes: Lanes, mask: LaneValues, gone: LaneValues) -> None:
        """A lane in the mask may have exited, but not straight after this very call with a mask without us."""
        if not self._last_partial.ndim and self._last_partial < 0:
            return
        wave, warps = self._wave, Warps.of(lanes)
        last = wave.whole.flat(self._last_partial)
        for lane in range(WARP_SIZE):
            named = (gone & warps.existing) >> lane & 1 == 1
            if any_of(named):
                others = np.where(named, lanes.ids - warps.lane + lane, 0)
                theirs = last[others]
                differs = named & (theirs >> 32 == pc) & (theirs & warps.bit == 0)
                if any_of(differs):
                    culprits, key = lanes.where(differs)
                    other = Lanes(lanes.height, lanes.width, others[key[:1]])
                    masks = lanes.flat(mask)[key[0]], theirs[key[0]] & FULL_MASK
                    places = [
                        wave.event(Place, who, self._instruction(pc), True, int(their_mask))
                        for who, their_mask in zip((culprits, other), masks, strict=True)
                    ]
                    wave.machine.stop(Trouble.MASKS_DIFFER, places)

    def _instruction(self, pc: int) -> Collective:
        instruction = self._wave.code[pc].end
        assert isinstance(instruction, Collective)
        return instruction

    def _operand(self, sites: list[int], lanes: Lanes, number: int, taints: bool = False) -> LaneValues:
        """The lanes' operand, each from the registers of the instruction at which it waits."""
        home, merged = self._wave.registers.home, None
        for pc in sites:
            register, waiting = self._instruction(pc).args[number], self.waiting[pc]
            values = home.taint(register) if taints else home[register]
            merged = values if merged is None else waiting.place(waiting.pick(values).view(merged.dtype), merged)
        assert merged is not None
        return lanes.pick(merged)

    def _alive(self, warps: Warps) -> LaneValues:
        wave = self._wave
        if wave.alive == wave.whole.count:
            return warps.existing
        everyone = Warps.of(wave.whole)
        alive = everyone.ballot(wave.alive_flags().reshape(wave.whole.shape))
        return alive[..., ::WARP_SIZE].take(warps.number)

    def _taint(
        self, instruction: Collective, warps: Warps, mask: LaneValues, done: Exchange, sent: LaneValues
    ) -> LaneValues:
        if done.places is None or done.source is None:
            if sent is DEFINED:
                return DEFINED
            return warps.reduce(np.maximum, sent) * (warps.ballot(sent != 0) & mask != 0)
        received = warps.fetch(sent, done.places)
        if not done.absent.ndim:
            return received
        return np.where(done.absent, self._wave.machine.origins.code(Origin(instruction), done.source), received)

    def _announce_sync(self, instruction: Collective, lanes: Lanes, mask: LaneValues) -> None:
        if instruction.call in (WarpCall.SYNC, WarpCall.MATRIX):
            self._wave.machine.tell("warp_sync", self._wave.event(WarpSynced, lanes, instruction, mask))

    def _deliver(
        self,
        group: Group,
        instruction: Collective,
        results: Sequence[LaneValues],
        source: LaneValues | None,
        undefined: LaneValues,
    ) -> None:
        for register, values in zip(instruction.results, results, strict=True):
            group[register] = values
            group.set_taint(register, undefined)
        self._wave.machine.tell("collective", self._wave.event(Exchanged, group.lanes, instruction, results, source))
