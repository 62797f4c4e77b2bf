"""A compiled region: when lanes may come in, and how they return to the machine's queue."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from simt.ir.instructions import Register
from simt.ir.outlines import Live
from simt.ir.values import LaneValues, Unusual
from simt.machine.lanes import Lanes
from simt.machine.registers import Group
from simt.machine.steps import Decoded, Resumption
from simt.shortcuts.ahead import Ahead
from simt.shortcuts.source import Source, named, variable
from simt.shortcuts.subsets import NOBODY, HasShape, Part, Places, Some, composed, narrower
from simt.shortcuts.tree import Node, Tree

Values = dict[Register, LaneValues]

# Handing back costs what a region saves in so many steps. One that has used up its credit stays shut.
_COST_OF_HANDING_BACK, _MOST_CREDIT = 64, 1024
_MOST_VALUES = 1 << 23  # In the variables of all its nodes together.
# Values that a basic block only passes on to its children: how many are usual, and how many more a parting repays.
_FEW_IDLE_REGISTERS, _MOST_IDLE_VALUES = 6, 1 << 14


class _Stand(NamedTuple):
    """Lanes at a basic block, with their values of the registers that the region has changed."""

    pc: int
    lanes: Lanes
    values: Values


class Region:
    def __init__(self, tree: Tree, code: Sequence[Decoded], aheads: Mapping[int, Ahead]) -> None:
        self._tree, self._source, self.last = tree, Source(tree, code, aheads), tree.stretch[-1]
        self._function = self._source.function(self._hand_back)
        self._written = frozenset[Register]().union(*(node.changes for node in tree.nodes.values()))
        self._registers = self._written.union(*(each.args for pc in tree.stretch for each in tree.code[pc]))
        self._takes_rectangles, self._credit, self._most_lanes = True, _MOST_CREDIT, _most_lanes(tree)

    def admits(self, group: Group) -> bool:
        """If no other lanes would join these on the way."""
        wave = group.wave
        return (
            wave.queue.horizon > self.last
            and not wave.queue.left_some_behind
            and self._credit > 0
            and group.lanes.count <= self._most_lanes
            and (group.lanes.is_flat or self._takes_rectangles)
            and not wave.watchdog.watching
            and wave.tainted.isdisjoint(self._registers)
        )

    def run(self, group: Group) -> Resumption:
        machine = group.wave.machine
        steps, (parts, handed_back) = machine.steps, self._function(group)
        self._credit = min(self._credit + machine.steps - steps, _MOST_CREDIT)
        if handed_back:
            self._credit -= _COST_OF_HANDING_BACK
            return handed_back
        stands = []
        for way, part in zip(self._tree.ways_out, parts, strict=True):
            if part:
                values = dict(zip(way.brought, part[1:], strict=True))
                stands.append(_Stand(way.pc, _for_the_machine(group.lanes, part[0]), values))
        return _resumed(group, stands, None) if stands else (None, self.last, None)

    def _hand_back(self, group: Group, variables: dict[str, Any]) -> Resumption:
        cause = variables.pop("cause")  # It leads back to the variables, whose arrays cannot wait for the collector.
        if variables["place"] < 0:
            raise cause
        node, place, held = self._source.sites[variables["place"]]
        if not isinstance(cause, Unusual):  # The launch is over, and its message says where the lanes stood.
            for way, part in _waiting(node, variables):
                group.wave.park(way.pc, _lanes_at(way, part[0], variables))
            group.wave.pc, group.wave.running = node.pc, variables[named("lanes", node)]
            raise cause
        self._takes_rectangles &= not isinstance(cause, HasShape)
        values = {register: variables[variable(register, node)] for register in node.taken.union(node.brought)}
        values |= {register: variables.get(name, self._source.names.get(name)) for register, name in held.items()}
        values |= {register: taint for register, taint in variables.get("scratch", {}).items() if register < 0}
        stands = [self._stand(node, variables[named("at", node)], values, variables)]
        stands += [
            self._stand(way, part[0], _brought(way, part, variables), variables)
            for way, part in _waiting(node, variables)
        ]
        return _resumed(group, stands, place)

    def _stand(self, node: Node, places: Places, values: Values, variables: dict[str, Any]) -> _Stand:
        """What these lanes have not changed themselves is with the nearest ancestor that has it."""
        lanes, live = _lanes_at(node, places, variables), self._tree.known.live[node.pc] & self._written
        for ancestor in node.ancestors():
            registers = [each for each in live & ancestor.given if each not in values]
            found: Sequence[LaneValues] = [variables[variable(each, ancestor)] for each in registers]
            if places is not None and found:
                found = narrower(len(found))(variables[named("lanes", ancestor)], places, *found)
            values.update(zip(registers, found, strict=True))
            places = composed(places, variables.get(named("at", ancestor)))
        return _Stand(node.pc, lanes, values)


def _most_lanes(tree: Tree) -> float:
    """Each level divides all the values that its descendants need, where the machine would fetch them once."""
    nodes = [tree.nodes[pc] for pc in tree.stretch]
    idle = sum(len(node.taken.difference(*(each.args for each in tree.code[node.pc]))) for node in nodes) / len(nodes)
    most = _MOST_VALUES / (sum(len(node.taken) for node in nodes) or 1)
    return most if idle <= _FEW_IDLE_REGISTERS else min(most, _MOST_IDLE_VALUES / (idle - _FEW_IDLE_REGISTERS))


def _brought(join: Node, part: Part, variables: dict[str, Any]) -> Values:
    """Only the values that differ from the parent's."""
    parent, brought = next(join.ancestors()), zip(join.brought, part[1:], strict=False)
    before = {register: variables[variable(register, parent)] for register in parent.given}
    return {register: values for register, values in brought if values is not before.get(register)}


def _waiting(running: Node, variables: dict[str, Any]) -> Iterator[tuple[Node, Part]]:
    """The parts that are bound for later basic blocks."""
    found = [variables[named("lanes", running)].ids]
    for ancestor in running.ancestors():
        later = [way for way in ancestor.children if way.pc > running.pc]
        for way in later:
            parts = variables[named("parts", way)] if way.is_join else [(variables[named("at", way)],)]
            for part in parts:
                if part[0] is not NOBODY:
                    found.append(_lanes_at(way, part[0], variables).ids)
                    yield way, part
        if join := next((way for way in later if way.is_certain), None):  # It is where all the others have gone.
            ids = variables[named("lanes", ancestor)].ids
            if (places := np.isin(ids, np.concatenate(found), invert=True).nonzero()[0]).size:
                yield join, (places,)
            found = [ids]


def _lanes_at(node: Node, places: Places, variables: dict[str, Any]) -> Lanes:
    return _for_the_machine(variables[named("lanes", next(node.ancestors()))], places)


def _for_the_machine(among: Lanes, places: Places) -> Lanes:
    lanes = among if places is None else Some(among, places)
    return lanes.listed() if type(lanes) is Some else lanes


def _resumed(group: Group, stands: list[_Stand], place: int | None) -> Resumption:
    """The first of the stands goes on, and the others are parked."""
    wave, (pc, lanes, values), others = group.wave, stands[0], stands[1:]
    if lanes is group.lanes:
        group.update(values)
        return group, pc, place
    registers, code = wave.registers, wave.code
    registers.save(group, Live().union(*(code[each.pc].live.difference(each.values) for each in stands)))
    registers.reserve(code[pc].live, lanes.count)  # Or a register that only the first need could be overwritten.
    for each in others:
        wave.park(each.pc, each.lanes)
    for each in others:
        registers.save(Group(wave, each.lanes, each.values), code[each.pc].live)
    registers.reserve(code[pc].live, -lanes.count)
    return Group(wave, lanes, wave.machine.uniform | values), pc, place
