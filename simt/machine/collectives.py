"""Lanes that wait for each other at a warp collective.

A collective completes when every live lane in the mask has called one of the same kind with the same mask.
The calls need not be the same instruction: two branches can meet.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from simt.ir.exchanges import Route, exchange, passed_on
from simt.ir.instructions import Collective, Matrix, WarpCall
from simt.ir.lobby import Lobby, PartialCalls
from simt.ir.patterns import all_of, any_of, narrow
from simt.ir.values import LaneValues
from simt.ir.warps import FULL_MASK, Parties, Warps
from simt.machine import taint
from simt.machine.events import Exchanged, Origin, Place, Trouble, Use, WarpSynced
from simt.machine.lanes import Lanes, Side
from simt.machine.registers import DEFINED, Group

if TYPE_CHECKING:
    from simt.machine.wave import Wave

_SYNCING = WarpCall.SYNC, WarpCall.MATRIX


class Collectives:
    def __init__(self, wave: "Wave") -> None:
        self._wave = wave
        self.waiting: dict[int, int] = {}  # How many lanes, by the basic block that ends in the collective.
        self._listed: dict[int, Lanes] = {}  # The same lanes, if none has come or gone since they were asked for.
        self._partial_calls = PartialCalls(wave.whole.count)
        self._excused: dict[int, tuple[Lanes, Parties]] = {}  # The latest there that lacked only exited lanes.

    @cached_property
    def _lobby(self) -> Lobby:
        return Lobby(self._wave.whole, self.waiting)

    def arrive(self, group: Group, pc: int, instruction: Collective) -> bool:
        """Completes the collective if the group needs nobody else. If not, the group must wait."""
        wave, lanes, args = self._wave, group.lanes, instruction.args
        warps = Warps.of(lanes)
        if isinstance(instruction, Matrix):
            return not any_of(warps.present != FULL_MASK) and self._work(group, instruction)
        if wave.tainted:
            taint.report(group, instruction, Use.LANE, taint.combined(group, args[::2]))
        parties = warps.parties(mask := group[args[0]])
        if not parties.is_plain:
            if parties.has_outsiders:
                culprits, key = lanes.where(mask & warps.bit == 0)
                place = wave.event(Place, culprits, instruction, True, int(lanes.flat(mask)[key[0]]))
                wave.machine.balk(Trouble.CALLER_NOT_IN_MASK, [place])
                parties = warps.parties(mask | parties.peers)  # Those that came with one mask take part together.
            self._partial_calls.note(pc, lanes, parties.mask)
        if parties.is_short and self._excused.get(pc) != (lanes, parties):
            if any_of(self._awaited(lanes, parties)):
                return False
            self._check_exited(pc, lanes, parties.mask, parties.lacking)
            self._excused[pc] = lanes, parties
        results, route = exchange(instruction.call, warps, parties, [group[arg] for arg in args[1:]])
        sent = group.taint(args[1]) if results and wave.tainted else DEFINED
        self._announce_sync(instruction, lanes, parties.mask)
        received = sent if sent is DEFINED else passed_on(warps, parties, route, sent)
        self._deliver(group, instruction, results, received, route)
        return True

    def wait(self, pc: int, lanes: Lanes) -> None:
        self._lobby.enter(pc, lanes)
        self._listed.pop(pc, None)

    def release(self) -> None:
        """Completes every collective that nobody is missing from any more."""
        wave, stirred = self._wave, self._current_lobby().take_stirred()
        kinds: dict[tuple[WarpCall, int], dict[int, LaneValues]] = {}  # With the mask at each of their sites.
        for pc in self.waiting if stirred.size else ():
            instruction = self._instruction(pc)
            width = wave.machine.plan.program.types[instruction.args[:2][-1]].itemsize
            masks = kinds.setdefault((instruction.call, pc if isinstance(instruction, Matrix) else width), {})
            masks[pc] = wave.registers.home[instruction.args[0]]
        for masks in kinds.values():
            if (ids := self._lobby.hopeful(masks, stirred)).size:
                self._complete([*masks], Lanes(wave.whole.height, wave.whole.width, ids))

    def parts(self) -> list[Lanes]:
        """The lanes at each collective."""
        for pc in self.waiting.keys() - self._listed.keys():
            self._listed[pc] = Lanes(self._wave.whole.height, self._wave.whole.width, self._lobby.at(pc))
        return [self._listed[pc] for pc in self.waiting]

    def places(self) -> list[Place]:
        """Where lanes wait, with one place for each mask."""
        places = []
        for pc, lanes in zip(self.waiting, self.parts(), strict=True):
            masks = lanes.flat(self._operand({pc: (lanes, None)}, 0))
            for mask in np.unique(masks).tolist():
                callers, _ = lanes.where(masks == mask)
                places.append(self._wave.event(Place, callers, self._instruction(pc), True, mask))
        return places

    def _complete(self, sites: list[int], lanes: Lanes) -> None:
        """For those of the lanes that wait for nobody else."""
        wave, warps, first = self._wave, Warps.of(lanes), self._instruction(sites[0])
        sides: dict[int, Side] = {sites[0]: (lanes, None)}
        if len(sites) > 1:
            at = self._lobby.sites_of(lanes)
            sides = {pc: side for pc in sites if (side := lanes.where(at == pc))[0].count}
        parties = warps.parties(self._operand(sides, 0))
        if parties.is_short and any_of(awaited := self._awaited(lanes, parties)):
            return None if all_of(awaited) else self._complete(sites, lanes.where(awaited == 0)[0])
        for pc, (leaving, _) in sides.items():
            self._lobby.leave(pc, leaving)
            self._listed.pop(pc, None)
        if isinstance(first, Matrix):
            if any_of(short := warps.present != FULL_MASK):
                wave.machine.stop(Trouble.PART_OF_A_WARP, [wave.event(Place, lanes.where(short)[0], first)])
            self._work(group := wave.registers.group(lanes), first)
            return wave.resume(group, sites[0])
        operands = [self._operand(sides, number) for number in range(1, len(first.args))]
        done, route = exchange(first.call, warps, parties, operands)
        sent = taint.tidied(self._operand(sides, 1, taints=True)) if done and wave.tainted else DEFINED
        received = sent if sent is DEFINED else passed_on(warps, parties, route, sent)
        self._announce_sync(first, lanes, parties.mask)
        for pc, (leaving, key) in sides.items():
            instruction, group, types = self._instruction(pc), Group(wave, leaving, {}), wave.machine.plan.program.types
            if parties.is_short:
                self._check_exited(pc, leaving, _part(parties.mask, key), _part(parties.lacking, key))
            results = [_part(each, key).view(types[to]) for each, to in zip(done, instruction.results, strict=True)]
            its_route = route and Route(_part(route.source, key), route.places, _part(route.absent, key))
            self._deliver(group, instruction, results, taint.tidied(_part(received, key)), its_route)
            wave.resume(group, pc)

    def _work(self, group: Group, instruction: Matrix) -> bool:
        warps, args = Warps.of(group.lanes), instruction.args[1:]
        results = warps.each(instruction.work.run, [group[arg] for arg in args])
        is_tainted = taint.tidied(taint.combined(group, args)) is not DEFINED
        codes = warps.each(instruction.work.depend, [*map(group.taint, args)]) if is_tainted else None
        self._announce_sync(instruction, group.lanes, group[instruction.args[0]])
        self._deliver(group, instruction, results, DEFINED, None)
        for register, undefined in zip(instruction.results, codes or (), strict=False):
            group.set_taint(register, taint.tidied(undefined))
        return True

    def _check_exited(self, pc: int, lanes: Lanes, mask: LaneValues, gone: LaneValues) -> None:
        """A lane in the mask may have exited, but not straight after this very call with a mask without us."""
        if snub := self._partial_calls.snub(pc, lanes, mask, gone):
            wave, at = self._wave, self._instruction(pc)
            places = [wave.event(Place, Lanes(lanes.height, lanes.width, ids), at, True, its) for ids, its in snub]
            wave.machine.stop(Trouble.MASKS_DIFFER, places)

    def _instruction(self, pc: int) -> Collective:
        instruction = self._wave.code[pc].end
        assert isinstance(instruction, Collective)
        return instruction

    def _operand(self, sides: dict[int, Side], number: int, taints: bool = False) -> LaneValues:
        """The lanes' operand, each from the registers of the instruction at which it waits."""
        read = self._wave.registers.home.taint if taints else self._wave.registers.home.__getitem__
        parts = [lanes.pick(read(self._instruction(pc).args[number])) for pc, (lanes, _) in sides.items()]
        if len(parts) == 1 or all(not each.ndim and each.tobytes() == parts[0].tobytes() for each in parts):
            return parts[0]
        merged = np.empty(sum(lanes.count for lanes, _ in sides.values()), parts[0].dtype)
        for values, (_, key) in zip(parts, sides.values(), strict=True):
            merged[key] = values.view(merged.dtype)
        return merged

    def _current_lobby(self) -> Lobby:
        if self._lobby.survivors != self._wave.alive:
            self._lobby.note_exits(self._wave.alive_flags(), self._wave.alive)
        return self._lobby

    def _awaited(self, lanes: Lanes, parties: Parties) -> LaneValues:
        """For each lane, the live ones that its party lacks."""
        has_exits = self._wave.alive < self._wave.whole.count
        return parties.lacking & self._current_lobby().alive(lanes) if has_exits else parties.lacking

    def _announce_sync(self, instruction: Collective, lanes: Lanes, mask: LaneValues) -> None:
        if instruction.call in _SYNCING:
            self._wave.machine.tell("warp_sync", self._wave.event(WarpSynced, lanes, instruction, mask))

    def _deliver(
        self, group: Group, at: Collective, results: Sequence[LaneValues], undefined: LaneValues, route: Route | None
    ) -> None:
        wave = self._wave
        if route and any_of(route.absent):
            undefined = np.where(route.absent, wave.machine.origins.code(Origin(at), route.source), undefined)
        for register, values in zip(at.results, results, strict=True):
            group[register] = values
            group.set_taint(register, undefined)
        wave.machine.tell("collective", wave.event(Exchanged, group.lanes, at, results, route and route.source))


def _part(values: LaneValues, key: Any) -> LaneValues:
    return values if key is None else narrow(values, key)
