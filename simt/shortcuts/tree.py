"""A stretch of basic blocks with one way in, as a tree in which each has some of its parent's lanes.

A walk of the tree comes to the basic blocks in their own order, which is the order in which the machine runs them.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field

from simt.ir.instructions import Register
from simt.ir.loops import Loop
from simt.shortcuts.stretches import Stretches


@dataclass(eq=False)
class Node:
    pc: int
    parent: "Node | None"
    is_join: bool = False  # Lanes do not come straight from the parent, and at one time.
    loop: Loop | None = None  # The one that starts here.
    is_certain: bool = False  # It is a join to which all its parent's lanes come.
    children: list["Node"] = field(default_factory=list)
    brought: list[Register] = field(default_factory=list)  # To a join: what may have changed since the parent.
    changes: set[Register] = field(default_factory=set)
    taken: set[Register] = field(default_factory=set)  # What it needs at its start, for itself and its children.
    given: set[Register] = field(default_factory=set)  # What is needed of it at its end.

    def ancestors(self) -> Iterator["Node"]:
        """From its parent up."""
        node = self.parent
        while node:
            yield node
            node = node.parent


class Tree:
    """The root stands for the lanes that come in. Each basic block at which they may come out is a join below it."""

    def __init__(self, stretches: Stretches, stretch: range) -> None:
        self.known, self.stretch, self._sources = stretches.known, stretch, stretches.sources
        self.code = self.known.program.code
        self.root = Node(-1, None)
        self.nodes: dict[int, Node] = {}
        latest = self.root
        for pc in stretch:
            latest = self._add(pc, latest)
        beyond = {to for pc in stretch for to in self.code[pc].end.targets if to not in stretch}
        self.ways_out = [Node(pc, self.root, is_join=True) for pc in sorted(beyond)]
        self.nodes.update((node.pc, node) for node in self.ways_out)
        self.root.children += self.ways_out
        for pc in stretch:
            self.nodes[pc].changes = {result for each in self.code[pc].body for result in each.results}
        for node in self.nodes.values():
            node.brought = sorted(self._changed_before(node) & self.known.live[node.pc]) if node.is_join else []
            node.is_certain = node.is_join and self._is_certain(node)
        while self._spread_needs():
            pass

    def _entries(self, pc: int) -> list[int]:
        return [source for source in self._sources[pc] if source in self.stretch and source < pc]

    def _add(self, pc: int, latest: Node) -> Node:
        """Its parent is the last basic block that all its lanes have passed, outside the loops that they have left."""
        entries, parent = self._entries(pc) or [self.root.pc], latest
        for node in (latest, *latest.ancestors()):
            if node.parent and (node.pc > min(entries) or (node.loop and node.loop.last < pc)):
                parent = node.parent
        loop = self.known.loops.get(pc)
        node = Node(pc, parent, entries != [parent.pc], loop if loop and loop.last in self.stretch else None)
        parent.children.append(node)
        self.nodes[pc] = node
        return node

    def _is_certain(self, join: Node) -> bool:
        between = range(max(next(join.ancestors()).pc, self.stretch.start), min(join.pc, self.stretch.stop))
        ends = (self.code[pc].end.targets for pc in between)
        return all(targets and all(to == join.pc or to in between for to in targets) for targets in ends)

    def _changed_before(self, join: Node) -> set[Register]:
        assert join.parent
        between, ahead = set[int](), set(self._entries(join.pc))
        while ahead := {pc for pc in ahead if pc > join.parent.pc and pc in self.stretch} - between:
            between |= ahead
            ahead = {source for pc in ahead for source in self._sources[pc]}
        return set[Register]().union(*(self.nodes[pc].changes for pc in between))

    def _origin(self, register: Register, node: Node, last: Node) -> Node:
        """Of the value that a node's lanes have at its end: the nearest ancestor, up to the last, that may set it."""
        for each in (node, *node.ancestors()):
            if each is last or register in each.changes or register in each.brought:
                break
            if each.loop and any(register in self.nodes[pc].changes for pc in range(each.pc, each.loop.last + 1)):
                break
        return each

    def _spread_needs(self) -> bool:
        """Returns whether it found more. What is the same in all lanes for the whole launch is left out."""
        before = self._needs()
        for node in [*(self.nodes[pc] for pc in reversed(self.stretch)), self.root]:
            for child in node.children:
                node.given |= child.taken.difference(child.brought)
            if node is self.root:
                break
            block = self.code[node.pc]
            for to in block.end.targets:
                way = self.nodes[to]
                last = way if to <= node.pc else way.parent
                assert last
                for register in [*way.taken] if to <= node.pc else way.brought:
                    self._origin(register, node, last).given.add(register)
            taken = node.given.union(block.end.args)
            for each in reversed(block.body):
                taken = taken.difference(each.results).union(each.args)
            node.taken = taken - self.known.fixed
        return self._needs() > before

    def _needs(self) -> int:
        return sum(len(node.taken) + len(node.given) for node in (self.root, *self.nodes.values()))
