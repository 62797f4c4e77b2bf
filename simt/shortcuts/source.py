"""Writes the function of a region. Each node of its tree has variables of its own, for its lanes and their values.

    lanes7   the lanes that run basic block 7        r5_7     their values of register 5
    at7      their places among the parent's lanes   parts7   if it is a join, those that have come so far

The basic blocks themselves are written by `codegen`, so this too hands back at anything unusual, and reports nothing.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from itertools import takewhile
from typing import Any, NamedTuple

import numpy as np

from simt.ir.codegen import Writer, indented
from simt.ir.instructions import Branch, Exit, Register, Terminator
from simt.ir.values import Unusual
from simt.machine.lanes import Lanes
from simt.machine.registers import Group
from simt.machine.steps import Decoded
from simt.machine.wave import Wave
from simt.shortcuts import subsets
from simt.shortcuts.ahead import Ahead
from simt.shortcuts.tree import Node, Tree

_ALL_OR_NOBODY = "(None, NOBODY) if {0} else (NOBODY, None)"


class Site(NamedTuple):
    """Before a node's n-th instruction, with the variables that hold what its earlier ones have written."""

    node: Node
    place: int
    held: Mapping[Register, str]


def named(kind: str, node: Node) -> str:
    return f"{kind}{node.pc}" if node.parent else f"{kind}in"


def variable(register: Register, node: Node) -> str:
    return named(f"r{register}_", node)


def _listed(names: Iterable[object]) -> str:
    return "".join(f"{name}, " for name in names)


def _variables(registers: Iterable[Register], node: Node) -> str:
    return _listed(variable(register, node) for register in sorted(registers))


def leave(wave: Wave, lanes: Lanes, end: Exit) -> None:
    """An exit may let others go, who must then have their turn."""
    if wave.gates or wave.collectives.waiting or wave.barriers.waiting:
        raise Unusual
    running = wave.running
    wave.exit(lanes, end)
    wave.running = running


_TOOLS = {
    **{
        each.__name__: each
        for each in (Group, leave, subsets.sides, subsets.Some, subsets.composed, subsets.merged, subsets.filled)
    },
    "NOBODY": subsets.NOBODY,
    "boxed": np.array,
}


class _NodeWriter(Writer):
    def __init__(self, node: Node, basic: Decoded, names: dict[str, Any], sites: list[Site]) -> None:
        super().__init__(basic.steps, basic.known, basic.live_after.union(basic.end.args), names=names)
        self._node, self._sites = node, sites

    def _fetch(self, register: Register) -> str:
        return super()._fetch(register) if register in self._known.fixed else variable(register, self._node)

    def _boxed(self, name: str) -> str:
        """In a loop, it pays to box an argument too."""
        if (
            name in self.names
            or name not in self._fixed
            or not any(each.loop for each in (self._node, *self._node.ancestors()))
        ):
            return super()._boxed(name)
        self.opening.append(f"b{name} = boxed({name})")
        return f"b{name}"

    def label(self, place: int) -> int:
        self._sites.append(Site(self._node, place, self.held.get(place, {})))
        return len(self._sites) - 1

    def _group_with(self, args: Sequence[Register]) -> str:
        self._lines.append(f"scratch = Group(wave, lanes, {{{_listed(f'{arg}: {self._name(arg)}' for arg in args)}}})")
        return "scratch"

    def end_with(self, end: Terminator, test: str) -> None:
        """The line `test` may still hand back. After it, the node's variables have the values at its end."""
        if test:
            self._may_hand_back(len(self._steps))
            self._lines.append(test.format(*map(self._name, end.args), end=self._global(end)))
        if changed := sorted(self._written & self._node.given):
            self._lines.append(f"{_variables(changed, self._node)}= {_listed([*map(self._name, changed)])}")


class Source:
    def __init__(self, tree: Tree, code: Sequence[Decoded], aheads: Mapping[int, Ahead]) -> None:
        self._tree, self._code, self._aheads = tree, code, aheads
        self.names: dict[str, Any] = dict(_TOOLS)
        self.sites: list[Site] = []
        self._opening: dict[str, None] = {}
        self._unchanged: dict[Node, set[Register]] = defaultdict(set)  # On some way to each join.

    def function(self, hand_back: Callable[[Group, dict[str, Any]], Any]) -> Callable[[Group], Any]:
        """Of a group. It returns the part, if any, at each way out, and None; or None, and what `hand_back` gave."""
        tree = self._tree
        body = [line for node in tree.root.children if node.pc in tree.stretch for line in self._node(node)]
        lines = [
            "wave, lanesin = group.wave, group.lanes",
            "machine = wave.machine",
            "machine.steps -= 1",  # The first basic block has been counted.
            *self._opening,
            *(line for register in sorted(tree.root.given) for line in self._fetched(register)),
            *(f"{named('parts', node)} = []" for node in tree.nodes.values() if node.is_join),
            "place = -1",
            "try:",
            *indented(body),
            "except BaseException as cause: return None, hand_back(group, locals())",
            f"return [{_listed(map(self._merged, tree.ways_out))}], None",
        ]
        self.names["hand_back"] = hand_back
        exec("\n".join(["def run(group):", *indented(lines)]), self.names)
        return self.names["run"]

    def _fetched(self, register: Register) -> list[str]:
        """One that is live only on a path which no lane takes may not have been written."""
        known, fetch = self._tree.known, f"{variable(register, self._tree.root)} = group[{register}]"
        if register not in known.live[0] or register in known.program.specials.values():
            return [fetch]
        self.names[zero := f"zero{register}"] = known.program.types[register].type(0)
        return [f"wave.registers.home.setdefault({register}, {zero})", fetch]

    def _node(self, node: Node) -> list[str]:
        parent, at, lanes = next(node.ancestors()), named("at", node), named("lanes", node)
        outer, passed = named("lanes", parent), node.taken.difference(node.brought)
        whole, body = f"{lanes}, {_variables(passed, node)}= {outer}, {_variables(passed, parent)}", self._body(node)
        if node.loop:
            body = ["while True:", *indented([*body, "break"])]
        if not (node.is_join or self._is_a_side(node)):
            return [f"{at} = None", whole, *body]
        part = [f"{lanes} = Some({outer}, {at})"]
        if passed:
            part.append(f"{_variables(passed, node)}= {self._narrowed(parent, at, passed)}")
        body = [f"if {at} is None: {whole}", "else:", *indented(part), *body]
        if not node.is_join:
            return [f"if {at} is not NOBODY:", *indented(body)]
        merge = f"{at}, {_variables(node.brought, node)}= {self._merged(node)}"
        return [merge, *body] if node.is_certain else [f"if {named('parts', node)}:", *indented([merge, *body])]

    def _is_a_side(self, node: Node) -> bool:
        parent = next(node.ancestors())
        return parent is not self._tree.root and type(self._code[parent.pc].end) is Branch

    def _body(self, node: Node) -> list[str]:
        writer, end = _NodeWriter(node, self._code[node.pc], self.names, self.sites), self._code[node.pc].end
        lines = [f"place, lanes = {writer.label(0)}, {named('lanes', node)}", "machine.steps += 1"]
        if node.loop and node.pc in self._aheads:
            lines += self._ahead(node)
        ways, test, onward = [self._tree.nodes[to] for to in end.targets], "", list[str]()
        if type(end) is Exit:
            test = "leave(wave, lanes, {end})"
        elif type(end) is Branch:
            test, onward = self._branch(node, ways)
        elif (loop := ways[0].loop) and node.pc == loop.last:
            test, onward = "" if loop.counted else "wave.watchdog.count_lap()", self._back(node, ways[0])
        elif ways[0].is_join:
            onward = self._to_join(node, ways[0], None)
        writer.write()
        writer.end_with(end, test)
        self._opening.update(dict.fromkeys(writer.opening))
        return [*lines, *writer.lines(), *onward, *(line for child in node.children for line in self._node(child))]

    def _branch(self, node: Node, ways: list[Node]) -> tuple[str, list[str]]:
        """The test, and what sends on those sides that are no children."""
        names, wanted, onward = [], [], list[str]()
        for number, way in enumerate(ways):
            names.append(side := f"side{number}" if way.is_join else named("at", way))
            if lines := way.is_join and self._to_join(node, way, side):
                onward += [f"if {side} is not NOBODY:", *indented(lines)]
            wanted.append(bool(lines) or not way.is_join)
        for_lanes = f"sides(lanes, {{0}}, {wanted[0]}, {wanted[1]})"
        return f"{', '.join(names)} = {for_lanes} if {{0}}.ndim else {_ALL_OR_NOBODY}", onward

    def _ahead(self, top: Node) -> list[str]:
        self.names[ahead := named("ahead", top)] = self._aheads[top.pc]
        registers = sorted(top.taken)
        values = _listed(f"{register}: {variable(register, top)}" for register in registers)
        lines = [
            f"{ahead}.run(scratch := Group(wave, lanes, machine.uniform | {{{values}}}))",
            f"{_variables(registers, top)}= {_listed(f'scratch[{register}]' for register in registers)}",
            f"if not wave.tainted.isdisjoint({ahead}.registers) or machine.give_up_at: raise Unusual",
        ]
        return [f"if {ahead}.is_due(lanes):", *indented(lines)]

    def _narrowed(self, holder: Node, places: str, registers: Collection[Register]) -> str:
        self.names[function := f"narrowed{len(registers)}"] = subsets.narrower(len(registers))
        return f"{function}({named('lanes', holder)}, {places}, {_variables(registers, holder)})"

    def _carried(
        self, node: Node, side: str | None, way: Node, wanted: Collection[Register]
    ) -> tuple[list[str], dict[Register, str]]:
        """Lines that leave in `at` the places of a node's lanes, or one side of them, as the `way` counts them.

        On their way up they fetch each wanted register from the first node that has it. With where those then are.
        """
        lines, found, so_far = list[str](), dict[Register, str](), side  # The variable with the places, unless all.
        for holder in takewhile(lambda each: each is not way.parent, (node, *node.ancestors())):
            registers = sorted((holder.given | holder.taken).intersection(wanted) - found.keys())
            found.update((each, f"c{each}" if so_far else variable(each, holder)) for each in registers)
            if registers and so_far:
                whole, part = _variables(registers, holder), self._narrowed(holder, so_far, registers)
                lines.append(f"{_listed(map(found.get, registers))}= ({whole}) if {so_far} is None else {part}")
            if holder.is_join or holder.loop or self._is_a_side(holder):
                own = named("at", holder)
                if so_far:
                    lines.append(f"at = {so_far} if {own} is None else composed({so_far}, {own})")
                so_far = "at" if so_far else own
        return (lines if so_far == "at" else [*lines, f"at = {so_far}"]), found

    def _to_join(self, node: Node, join: Node, side: str | None) -> list[str]:
        lines, found = self._carried(node, side, join, join.brought)
        self._unchanged[join].update(each for each in join.brought if each not in found)
        if join.is_certain and not found:  # They are those that no other part has.
            return []
        values = (found.get(each) or variable(each, next(join.ancestors())) for each in join.brought)
        return [*lines, f"{named('parts', join)}.append((at, {_listed(values)}))"]

    def _merged(self, join: Node) -> str:
        """The one part that all that have come to a join make. It is empty if none has.

        All the ways to the join must have been written.
        """
        parent, parts, unchanged = next(join.ancestors()), named("parts", join), self._unchanged[join]
        before = [variable(each, parent) if each in unchanged else "None" for each in join.brought]
        nobody = f"(None, {_listed(before)})" if join.is_certain else "()"
        if join.is_certain and not join.brought:
            return nobody
        call = f"{'filled' if join.is_certain else 'merged'}({named('lanes', parent)}, {parts}, {_listed(before)})"
        return f"({parts}.pop() if {parts}[0][0] is None else {call}) if {parts} else {nobody}"

    def _back(self, last: Node, top: Node) -> list[str]:
        lines, found = self._carried(last, None, top, registers := sorted(top.taken))
        targets = f"{named('lanes', top)}, {named('at', top)}, {_variables(registers, top)}"
        return [
            *lines,
            f"if lanes is not {named('lanes', top)}: lanes.count_among({named('lanes', next(top.ancestors()))}, at)",
            f"{targets}= lanes, at, {_listed(found[each] for each in registers)}",
            "if machine.steps >= machine.next_checkpoint:",
            *indented([f"wave.pc = {top.pc}", "machine.checkpoint()"]),
            "continue",
        ]
