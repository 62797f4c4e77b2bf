"""The values that a batch of lanes computes, as a graph, so that only work which a compiler must keep is counted.

Equal expressions are one node, wherever and however often they are computed: that covers merging and hoisting. A node
is counted only for the lanes whose stores or branches turn out to need it: that covers dead code and sinking.
"""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any

Mask = int  # A bit for each lane of the batch.
EVERY: Mask = -1
_MOST_PARTS = 8


@dataclass(eq=False, slots=True)
class Node:
    inputs: Sequence["Node"] = ()
    masks: tuple[Mask, ...] = ()  # The lanes that take each input, unless all do.
    cost: tuple[str, int] | None = None  # A unit, and its operations for each lane.
    is_constant: bool = False  # The compiler may know it, if need be by unrolling a loop or copying a branch.
    literal: Any = None  # Its value, if that is also the same in all lanes.
    is_root: bool = False  # A square root, whose reciprocal comes with it.
    wanted: Mask = 0
    fetches: list[Callable[[Mask], None]] | None = None  # Of a load: to be told which lanes needed it.


@dataclass(slots=True)
class Holder:
    """A register or a cell, in which different lanes may have different nodes."""

    parts: list[tuple[Mask, Node]] = field(default_factory=list)

    def covers(self, lanes: Mask) -> bool:
        for mask, _ in self.parts:
            lanes &= ~mask
        return not lanes

    def want(self) -> None:
        for mask, node in self.parts:
            node.wanted |= mask


class Graph:
    def __init__(self) -> None:
        self.nodes: dict[Hashable, Node] = {}  # Each comes after its inputs.

    def node(
        self, key: Hashable, inputs: Sequence[Node] = (), cost: tuple[str, int] | None = None, is_constant: bool = False
    ) -> Node:
        if (found := self.nodes.get(key)) is None:
            found = self.nodes[key] = Node(inputs, (), cost, is_constant)
        return found

    def unknown(self) -> Node:
        """A value that equals no other."""
        return self.node(object())

    def literal(self, value: Any) -> Node:
        node = self.node((value.dtype, value.tobytes()), (), None, True)
        node.literal = value
        return node

    def merged(self, parts: list[tuple[Mask, Node]]) -> Node:
        if len({node for _, node in parts}) == 1:
            return parts[0][1]
        merged = self.node(tuple(parts), is_constant=all(node.is_constant for _, node in parts))
        merged.masks, merged.inputs = zip(*parts, strict=True)
        return merged

    def write(self, holder: Holder, lanes: Mask, node: Node) -> None:
        if len(parts := holder.parts) == 1 and parts[0][0] is lanes:
            parts[0] = lanes, node
            return
        others = [(rest, old) for mask, old in parts if mask is not lanes and (rest := mask & ~lanes)]
        if len(others) > _MOST_PARTS:
            others = [(sum(mask for mask, _ in others), self.merged(others))]
        holder.parts = [*others, (lanes, node)]

    def read(self, holder: Holder, lanes: Mask) -> Node:
        mask, node = holder.parts[-1]
        if mask is lanes or mask == EVERY or mask & lanes == lanes:
            return node
        parts = [(both, node) for mask, node in holder.parts if (both := mask & lanes)]
        node = self.merged(parts) if parts else self.unknown()
        self.write(holder, lanes, node)  # So that some of these lanes, later, find the same node.
        return node

    def settle(self, operations: Counter[str]) -> None:
        """Counts what is wanted, and forgets how every node was made."""
        for node in reversed(self.nodes.values()):
            if wanted := node.wanted:
                if node.cost:
                    operations[node.cost[0]] += node.cost[1] * wanted.bit_count()
                if node.masks:
                    for mask, each in zip(node.masks, node.inputs, strict=True):
                        each.wanted |= wanted & mask
                else:
                    for each in node.inputs:
                        each.wanted |= wanted
                for fetch in node.fetches or ():
                    fetch(wanted)
            node.inputs, node.masks, node.cost, node.wanted, node.fetches = (), (), None, 0, None
        self.nodes.clear()
