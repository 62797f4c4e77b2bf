"""Learns where the machine spends its time, and opens shortcuts at those basic blocks."""

from collections import Counter
from functools import cached_property

from simt.ir.program import Program
from simt.machine.registers import Group
from simt.machine.steps import Decoded, Executable, Resumption
from simt.shortcuts import inductions
from simt.shortcuts.ahead import Ahead
from simt.shortcuts.region import Region
from simt.shortcuts.stretches import Stretches
from simt.shortcuts.tree import Tree

_WARM = 24  # Partings at one branch, after which it pays to compile the region round it.
_STILL_WARM = 8 * _WARM  # Lanes seldom come in at that region's start, so another begins at the branch.
_PARTINGS_IN_A_CHECKPOINT = 8  # About what the dispatch of its steps costs.
_WORTH_OF_A_NEW_PARTING = 2  # In repeated ones, whose lanes and values the machine keeps and a region does not.


class _Entrance:
    region: Region | None = None

    def __init__(self, code: list[Decoded], pc: int) -> None:
        self._code, self._basic = code, code[pc]
        self._basic.shortcut = self.take

    @cached_property
    def ahead(self) -> Ahead | None:
        loop = self._basic.loop
        split = loop and not loop.polls and inductions.split(self._basic.known, loop)
        return Ahead(split, self._code[loop.last]) if loop and split else None

    def take(self, group: Group) -> Resumption | None:
        if group.wave.machine.give_up_at is not None:  # A report counts a fault up to a certain step.
            return None
        if self.region and self.region.admits(group):
            return self.region.run(group)
        basic = self._basic
        if basic.quick and basic.loop and (ahead := self.ahead):
            if group.wave.queue.horizon > basic.loop.last and ahead.is_due(group.lanes):
                ahead.run(group)
        elif basic.quick and not self.region:
            basic.shortcut = None
        return None


class WithShortcuts(Executable):
    """For a launch whose steps nobody watches, under a schedule that runs the lowest basic block first."""

    def __init__(self, program: Program) -> None:
        super().__init__(program)
        self._warmth, self._promise, self._tried_again = Counter[int](), Counter[int](), set[int]()
        self._entrances = {pc: _Entrance(self.code, pc) for pc in self.analysis.loops}

    @cached_property
    def _stretches(self) -> Stretches:
        return Stretches(self.analysis)

    def note_busy(self, pc: int) -> None:
        self._warm(pc, _PARTINGS_IN_A_CHECKPOINT)

    def note_parting(self, pc: int, is_new: bool) -> None:
        self._promise[pc] += _WORTH_OF_A_NEW_PARTING if is_new else -1
        if is_new:
            self._warm(pc, 1)

    def _warm(self, pc: int, partings: int) -> None:
        before = self._warmth[pc]
        after = self._warmth[pc] = before + partings
        if before <= _WARM < after:
            stretch = self._stretches.around(pc)
        elif before <= _STILL_WARM < after and pc not in self._tried_again:
            self._tried_again.update(stretch := self._stretches.onward_from(pc))
        else:
            return
        if sum(self._promise[each] for each in stretch) >= 0:
            self.open(stretch)

    def open(self, stretch: range) -> None:
        if len(stretch) < 2:
            return
        entrance = self._entrances.get(first := stretch.start) or _Entrance(self.code, first)
        if entrance.region is None or entrance.region.last < stretch[-1]:
            aheads = {pc: ahead for pc in stretch if pc in self._entrances and (ahead := self._entrances[pc].ahead)}
            entrance.region = Region(Tree(self._stretches, stretch), self.code, aheads)
            self._entrances[first], self.code[first].shortcut = entrance, entrance.take
