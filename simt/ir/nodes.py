"""The graph on which a compiler's passes are acted out: values, what uses each, and the regions that they stand in."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any, NamedTuple

from simt.ir import instructions as ir
from simt.ir.arithmetic.dtypes import FLOAT16, FLOAT32
from simt.ir.opcodes import BFLOAT16, Op

Trips = tuple[tuple[int, int], ...]  # For each unrolled loop around a place, its first block and the trip.
SUMS = (Op.ADD, Op.SUBTRACT)
_BFLOAT16_ROLES = {each: op for op, each in BFLOAT16.items() if op is not Op.DIVIDE}


def role(instruction: ir.Instruction | None) -> Op | None:
    """The opcode, if it is arithmetic of a type that is fused."""
    if not isinstance(instruction, ir.Compute):
        return None
    operation = instruction.operation
    return operation.op if operation.result in (FLOAT32, FLOAT16) else _BFLOAT16_ROLES.get(operation)


class Kind(Enum):
    GIVEN = auto()
    ARITHMETIC = auto()  # In float32, which is all that NVVM looks into.
    LIBRARY = auto()  # A call, such as of `abs`, which has no effect.
    PURE = auto()
    SELECT = auto()
    JOIN = auto()  # One of several values, where paths meet.
    VEIL = auto()
    LOAD = auto()
    BRANCH = auto()
    EFFECT = auto()

    __hash__ = object.__hash__  # Enum's own is slow.


class Stage(Enum):
    """The graph is built with calls inlined and loops unrolled. Veils and seams hide that until its time comes."""

    INLINING = auto()
    UNROLLING = auto()
    PROMOTING = auto()  # Of a local array that a loop indexes, to registers.


@dataclass(eq=False)
class Region:
    """Straight-line code: a basic block of the compiler's."""

    dominator: "Region | None"
    number: int
    loop: "Loop | None"  # The innermost around it that stays a loop.
    parents: list["Region"] = field(default_factory=list)
    nodes: list["Node"] = field(default_factory=list)
    seam: Stage | None = None  # When it becomes a part of its one parent.
    follows_call: bool = False
    merged: "Region | None" = None

    @property
    def home(self) -> "Region":
        while self.merged:
            self = self.merged
        return self

    @property
    def entries(self) -> list["Region"]:
        return [parent.home for parent in self.parents]

    def absorb(self, other: "Region") -> None:
        for node in other.nodes:
            node.region = self
        self.nodes += other.nodes
        other.nodes, other.merged = [], self

    def dominates(self, other: "Region") -> bool:
        return self.home is other.home or self.home.meet(other).home is self.home

    def meet(self, other: "Region") -> "Region":
        """The last region through which both are reached."""
        while self is not other:
            earlier, later = (self, other) if self.number < other.number else (other, self)
            assert later.dominator
            self, other = earlier, later.dominator
        return self


@dataclass(eq=False)
class Loop:
    before: Region  # Where work goes that is the same on every trip.
    changes_memory: bool


class Fusion(NamedTuple):
    """A sum's operand on this side is the result of `product`, or minus that."""

    side: int
    product: "Node"
    negated: bool


class Origin(NamedTuple):
    """A sum as the program has it, with what fusing each operand of the node that now stands for it would mean."""

    sum: "Node"
    fusions: tuple[Fusion | None, ...]


@dataclass(eq=False, slots=True)
class Node:
    """A value. It begins as one run of `instruction`, and may be rewritten."""

    kind: Kind
    region: Region
    instruction: ir.Instruction | None = None
    op: Op | None = None  # Of arithmetic in a type that is fused.
    key: Hashable = None  # Nodes with the same key and operands are equal.
    trips: Trips = ()
    constant: Any = None
    rank: int = 0  # Of a given value or a veil. See `combining.reassociate`.
    lifted: Stage | None = None  # When a veil goes.
    writes: bool = False  # To memory, or it may.
    is_left_behind: bool = False  # By its user, which has moved on.
    is_power: bool = False  # numba makes it in a loop of its own.
    is_dead: bool = False
    args: list["Node"] = field(default_factory=list)
    users: list["Node"] = field(default_factory=list)  # Once for each operand that it is. A given value lists none.
    origins: list[Origin] = field(default_factory=list)

    def is_a(self, *ops: Op) -> bool:
        return self.kind is Kind.ARITHMETIC and self.op in ops and not self.is_dead

    @property
    def has_one_use(self) -> bool:
        return len(self.users) == 1

    @property
    def is_pure(self) -> bool:
        return self.kind in (Kind.ARITHMETIC, Kind.LIBRARY, Kind.PURE, Kind.SELECT)

    @property
    def has_effect(self) -> bool:
        return self.writes or self.kind in (Kind.EFFECT, Kind.BRANCH)

    @property
    def unveiled(self) -> "Node":
        while self.kind is Kind.VEIL:
            self = self.args[0]
        return self

    def take(self, args: Iterable["Node"]) -> "Node":
        """Replaces the operands. What is then unused goes."""
        old, self.args = self.args, list(args)
        for arg in self.args:
            if arg.kind is not Kind.GIVEN:
                arg.users.append(self)
        released = [(self, arg) for arg in old]
        while released:
            user, arg = released.pop()
            if arg.kind is not Kind.GIVEN:
                arg.users.remove(user)
                if not (arg.users or arg.has_effect):
                    released += ((arg, each) for each in arg.args)
                    arg.is_dead, arg.args = True, []
        return self

    def become(self, op: Op, *args: "Node", swapped: bool = False) -> None:
        self.kind, self.op, self.key = Kind.ARITHMETIC, op, op
        self.take(args)
        self.origins = self.origins_if(swapped)

    def origins_if(self, swapped: bool) -> list[Origin]:
        return [Origin(each.sum, each.fusions[::-1]) for each in self.origins] if swapped else self.origins

    def swap(self) -> None:
        self.args.reverse()
        self.origins = self.origins_if(swapped=True)

    def before(self, op: Op, *args: "Node") -> "Node":
        """New arithmetic, just before this node."""
        return self.insert(Node(Kind.ARITHMETIC, self.region, op=op, key=op, trips=self.trips).take(args))

    def insert(self, new: "Node") -> "Node":
        self.region.nodes.insert(self.region.nodes.index(self), new)
        return new

    def move(self, region: Region, to_front: bool = False) -> None:
        self.region.nodes.remove(self)
        self.region = region
        region.nodes.insert(0 if to_front else len(region.nodes), self)

    def give_way(self, other: "Node") -> None:
        """Its users take the other instead."""
        for user in self.users:
            user.args[user.args.index(self)] = other
        if other.kind is not Kind.GIVEN:
            other.users += self.users
        self.users = []
        self.drop()

    def hide(self) -> None:
        """Its users get it by way of a join, and cannot see how it was made."""
        self.kind, self.op, self.key, self.origins = Kind.JOIN, None, None, []

    def drop(self) -> None:
        self.is_dead = True
        self.take(())


@dataclass
class Graph:
    regions: list[Region]  # In the order of the code.
    runs: list[Node] = field(default_factory=list)  # Every node that was made for an instruction, in that order.
    constants: dict[Hashable, Node] = field(default_factory=dict)

    def constant(self, value: Any) -> Node:
        if (key := (value.dtype, value.tobytes())) not in self.constants:
            self.constants[key] = Node(Kind.GIVEN, self.regions[0], constant=value)
        return self.constants[key]

    def nodes(self) -> list[Node]:
        """Those that are left, in order."""
        self.regions = [region for region in self.regions if not region.merged]
        for region in self.regions:
            region.nodes = [node for node in region.nodes if not node.is_dead]
        return [node for region in self.regions for node in region.nodes]
