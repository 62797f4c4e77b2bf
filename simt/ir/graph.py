"""A program as an optimising compiler comes to see it: values, and what uses each.

Copies are seen through, equal expressions and repeated loads are one value, short loops of a known length are unrolled,
and a local array whose every index is then known is a set of variables. The program itself is left as it is.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from simt.ir import instructions as ir
from simt.ir.dataflow import live_registers, needed_registers
from simt.ir.opcodes import Op
from simt.ir.program import Program, Space

_MOST_TRIPS = 32
_MOST_UNROLLED = 4000  # Instructions, in one loop with those inside it.
_NEAR, _INSTRUCTIONS_IN_AN_ACCESS = 6, 4
_PURE = (ir.Compute, ir.Select, ir.Locate, ir.AddressOf, ir.Resolve)
_DROPPABLE = (ir.Compute, ir.Select, ir.Locate, ir.Load, ir.Move)
_NO_EFFECT = (ir.Bind, ir.Jump, ir.Discard)

Trips = tuple[tuple[int, int], ...]  # For each unrolled loop around a place, its first block and the trip.


@dataclass(eq=False)
class Region:
    """Straight-line code: a basic block of the compiler's."""

    dominator: "Region | None"
    number: int
    loop: "Loop | None"  # The innermost around it that stays a loop.
    parents: list["Region"] = field(default_factory=list)
    merged: "Region | None" = None  # The one of which it becomes a part.

    @property
    def home(self) -> "Region":
        while self.merged:
            self = self.merged
        return self

    def dominates(self, other: "Region") -> bool:
        return self.home.meet(other).home is self.home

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


@dataclass(eq=False, slots=True)
class Node:
    """One run of an instruction. With none, a value that is given, or one of several where paths join."""

    instruction: ir.Instruction | None
    args: list["Node"]
    region: Region
    trips: Trips = ()
    constant: Any = None
    equal: "Node | None" = None  # An earlier node with the same value.
    has_effect: bool = False
    is_called: bool = False  # A function makes it.
    rank: int = 0  # Of a given value. See `motion.operand_ranks`.

    @property
    def value(self) -> "Node":
        return self.equal or self

    @property
    def is_root(self) -> bool:
        return isinstance(self.instruction, ir.Compute) and self.instruction.operation.name in ("math.sqrt", "sqrtf")

    @property
    def op(self) -> Op | None:
        return self.instruction.operation.op if isinstance(self.instruction, ir.Compute) else None


class Cell(NamedTuple):
    """Of a local array that the compiler keeps in registers."""

    buffer: ir.Register
    offset: int


@dataclass
class _Path:
    region: Region
    values: dict[ir.Register | Cell, Node]
    memory: int  # Changes with whatever may change memory.
    forked: bool = False


@dataclass
class _Walk:
    """The paths that lead to blocks not yet visited."""

    ahead: dict[int, list[_Path]] = field(default_factory=lambda: defaultdict(list))
    decided: set[int] = field(default_factory=set)  # Blocks to which a branch was known not to lead.


class _StaysInMemory(Exception):
    pass


def nodes_of(program: Program, unrolls: bool) -> list[Node]:
    """In the order of the code, before or after the compiler has unrolled loops."""
    arrays = {each.register for each in program.allocations if each.space is Space.LOCAL}
    for each in program.instructions():
        if not isinstance(each, ir.Bind | ir.Discard | ir.Locate):
            arrays.difference_update(each.args[1:] if isinstance(each, ir.Load | ir.Store) else each.args)
    while True:
        try:
            return _Grapher(program, arrays, unrolls).nodes
        except _StaysInMemory as array:
            arrays.remove(array.args[0])


class _Grapher:
    def __init__(self, program: Program, promoted: set[ir.Register], unrolls: bool) -> None:
        self.program, self.promoted, self.unrolls = program, promoted, unrolls
        self.used = needed_registers(list(program.instructions()))
        self.live = live_registers(program.code)
        self.loops = _loop_ends(program)
        self.rolled = set() if unrolls else set(self.loops)
        self.nodes: list[Node] = []
        self.known: dict[Hashable, list[Node]] = defaultdict(list)
        self.reloads: set[ir.Instruction | None] = set()  # Their addresses are known already.
        self.clock = self.work = 0
        self.unknown_cells: list[tuple[int, ir.Register]] = []
        self.entry = entry = Region(None, 0, None)
        self.constants: dict[Hashable, Node] = {}
        self.given = {register: self._constant(value) for register, value in program.constants.items()}
        self.given |= {register: Node(None, [], entry, rank=1) for register in program.specials.values()}
        self.given |= {each.register: Node(None, [], entry) for each in program.allocations}
        self.given |= {
            register: Node(None, [], entry, rank=rank) for rank, register in enumerate(program.parameters, 3)
        }
        walk = _Walk()
        walk.ahead[0].append(_Path(entry, {}, 0, forked=True))
        self._visit(0, len(program.code) - 1, walk, (), None)
        if self.unknown_cells:
            raise _StaysInMemory(self.unknown_cells[0][1])

    def _tick(self) -> int:
        self.clock += 1
        return self.clock

    def _constant(self, value: Any) -> Node:
        return self.constants.setdefault((value.dtype, value.tobytes()), Node(None, [], self.entry, constant=value))

    def _new(self, instruction: ir.Instruction | None, args: Iterable[Node], region: Region) -> Node:
        self.nodes.append(Node(instruction, list(args), region))
        return self.nodes[-1]

    # ---- control flow

    def _visit(self, first: int, last: int, walk: _Walk, trips: Trips, loop: Loop | None) -> None:
        number = first
        while number <= last:
            if number != first and number in self.loops:
                if not self._unroll(number, walk, trips, loop):
                    self._keep_rolled(number, walk, trips, loop)
                number = self.loops[number]
            elif paths := walk.ahead.pop(number, None):
                self._run(number, self._join(paths, loop), walk, trips)
            number += 1

    def _join(self, paths: list[_Path], loop: Loop | None) -> _Path:
        if len(paths) == 1 and not paths[0].forked:
            return paths[0]
        dominator = paths[0].region
        for path in paths[1:]:
            dominator = dominator.meet(path.region)
        region, values = Region(dominator, self._tick(), loop, [path.region for path in paths]), {}
        for place in dict.fromkeys(place for path in paths for place in path.values):
            first, *others = options = [path.values[place] for path in paths if place in path.values]
            agreed = len(options) == len(paths) and all(other is first for other in others)
            values[place] = first if agreed else self._new(None, options, region)
        untouched = all(path.memory == paths[0].memory for path in paths)
        return _Path(region, values, paths[0].memory if untouched else self._tick())

    def _unroll(self, first: int, walk: _Walk, trips: Trips, loop: Loop | None) -> bool:
        last = self.loops[first]
        if first in self.rolled or any(first < number <= last for number in walk.ahead):
            return False
        mark, work, inner = len(self.nodes), self.work, _Walk()
        inner.ahead[first] = [_Path(p.region, dict(p.values), p.memory, p.forked) for p in walk.ahead.get(first, ())]
        for trip in range(_MOST_TRIPS + 1):
            inner.decided.clear()
            self._visit(first, last, inner, (*trips, (first, trip)), loop)
            if not inner.ahead.get(first):
                walk.ahead.pop(first, None)
                for number, paths in inner.ahead.items():
                    walk.ahead[number] += paths
                return True
            if max(inner.decided, default=0) <= last or self.work - work > _MOST_UNROLLED:
                break
        undone = set(self.nodes[mark:])
        del self.nodes[mark:]
        self.unknown_cells = [each for each in self.unknown_cells if each[0] < mark]
        for nodes in self.known.values():
            nodes[:] = (node for node in nodes if node not in undone)
        self.rolled.add(first)
        self.work = work
        return False

    def _keep_rolled(self, first: int, walk: _Walk, trips: Trips, outer: Loop | None) -> None:
        last = self.loops[first]
        inside = [each for block in self.program.code[first : last + 1] for each in block]
        written = {result for each in inside for result in each.results}
        written |= {each.args[0] for each in inside if isinstance(each, ir.Store)} & self.promoted
        loop = Loop(Region(self.entry, self._tick(), outer), any(map(self._changes_memory, inside)))
        carried: dict[int, dict[ir.Register | Cell, Node]] = {}
        for number in [number for number in walk.ahead if first <= number <= last and walk.ahead[number]]:
            walk.ahead[number][0].forked = True
            path = self._join(walk.ahead[number], loop)
            path.region.parents, loop.before.dominator = [], path.region.dominator
            path.region.dominator = loop.before
            carried[number] = {
                place: self._new(None, [node], path.region)
                for place, node in path.values.items()
                if (place.buffer if isinstance(place, Cell) else place) in written
            }
            memory = self._tick() if loop.changes_memory else path.memory
            walk.ahead[number] = [_Path(path.region, path.values | carried[number], memory)]
        self._visit(first, last, walk, trips, loop)
        for path in walk.ahead.pop(first, ()):
            for place, node in carried.get(first, {}).items():
                node.args.append(path.values.get(place, node))

    def _run(self, number: int, path: _Path, walk: _Walk, trips: Trips) -> None:
        block = self.program.code[number]
        self.work += len(block.body) + 1
        for each in block:
            self._step(each, path, trips)
        targets = block.end.targets
        if isinstance(block.end, ir.Branch) and (holds := self._read(block.end.args[0], path).constant) is not None:
            walk.decided.add(targets[bool(holds)])
            targets = [targets[not holds]]
        for target in targets:
            live = self.live[target]
            values = {place: node for place, node in path.values.items() if place in live or isinstance(place, Cell)}
            walk.ahead[target].append(_Path(path.region, values, path.memory, forked=len(targets) > 1))

    # ---- values

    def _read(self, register: ir.Register, path: _Path) -> Node:
        return path.values.get(register) or self.given.get(register) or self._new(None, (), path.region)

    def _changes_memory(self, each: ir.Instruction) -> bool:
        if isinstance(each, ir.Store):
            return each.args[0] not in self.promoted
        return isinstance(each, ir.Atomic | ir.Barrier | ir.Collective | ir.Await | ir.CopyGroup | ir.Fence | ir.Print)

    def _step(self, each: ir.Instruction, path: _Path, trips: Trips) -> None:
        if isinstance(each, ir.Returned):
            return self._end_call(each, path)
        if isinstance(each, _NO_EFFECT) or (isinstance(each, _DROPPABLE) and self.used.isdisjoint(each.results)):
            return
        if isinstance(each, ir.Move):
            pairs = zip(each.results, each.args, strict=True)
            return path.values.update({result: self._read(arg, path) for result, arg in pairs if result in self.used})
        args = [self._read(arg, path) for arg in each.args]
        if isinstance(each, ir.Load | ir.Store) and each.args[0] in self.promoted:
            self._use_cell(each, args, path)
        elif (known := self._folded(each, args)) is not None:
            path.values[each.results[0]] = known
        else:
            node = self._node(each, args, path)
            node.trips, node.is_called = trips, bool(each.span.caller)
            for place, result in enumerate(each.results):
                path.values[result] = self._new(None, [node], path.region) if place else node

    def _end_call(self, each: ir.Returned, path: _Path) -> None:
        [result], before = each.args, path.region
        if self.unrolls:
            if result in self.used:
                self._read(result, path).is_called = True
            return
        inside = Region(before, self._tick(), before.loop)
        if result in self.used:
            path.values[result] = self._new(None, [self._read(result, path)], inside)
        path.region = Region(inside, self._tick(), before.loop)

    def _use_cell(self, each: ir.Load | ir.Store, args: list[Node], path: _Path) -> None:
        offset = _known_offset(each, args)
        if offset is None:
            self.unknown_cells.append((len(self.nodes), each.args[0]))
        cell = Cell(each.args[0], offset or 0)
        if isinstance(each, ir.Store):
            path.values[cell] = args[-1]
            return
        held = path.values.get(cell)
        is_product = held is not None and isinstance(held.instruction, ir.Compute)
        reinterpreted = is_product and held.instruction.operation.result != each.dtype  # type: ignore[union-attr]
        if held is None or reinterpreted or (held.constant is not None and held.constant.dtype != each.dtype):
            held = self._new(None, filter(None, [held]), path.region)
        path.values[each.results[0]] = held

    def _folded(self, each: ir.Instruction, args: list[Node]) -> Node | None:
        if isinstance(each, ir.Select) and args[0].constant is not None:
            return args[1] if args[0].constant else args[2]
        if isinstance(each, ir.Locate) and (offset := _known_offset(each, args)) is not None:
            return self._constant(np.int64(offset // each.unit))
        if not isinstance(each, ir.Compute):
            return None
        if all(arg.constant is not None for arg in args):
            with np.errstate(all="ignore"):
                return self._constant(each.operation.function(*(arg.constant for arg in args)))
        op, last = each.operation.op, args[-1].constant
        if op in (Op.LESS, Op.GREATER) and args[0].value is args[1].value:
            return self._constant(np.False_)
        for zero, other in (args, args[::-1]) if op is Op.ADD else ():
            if zero.constant == 0 and zero.constant.dtype.kind == "f" and np.signbit(zero.constant):
                return other
        if op is Op.MULTIPLY and args[0].constant == 1:
            return args[1]
        if (op in (Op.MULTIPLY, Op.DIVIDE) and last == 1) or (
            op is Op.SUBTRACT and last == 0 and not np.signbit(last.real)
        ):
            return args[0]
        return None

    def _node(self, each: ir.Instruction, args: list[Node], path: _Path) -> Node:
        values = [id(arg.value) for arg in args]
        if isinstance(each, ir.Compute):
            commutes = each.operation.op in (Op.ADD, Op.MULTIPLY)
            key: tuple[object, ...] = (each.operation, *(sorted(values) if commutes else values))
        elif isinstance(each, ir.Load):
            key = (each.dtype, each.unit, path.memory, *values)
        elif isinstance(each, _PURE):
            key = (type(each), *values)
        else:
            node = self._new(each, args, path.region)
            node.has_effect = not isinstance(each, ir.Unset)
            path.memory = self._tick() if self._changes_memory(each) else path.memory
            return node
        equal = next((node for node in self.known[key] if node.region.dominates(path.region)), None)
        if equal and isinstance(each, ir.Load) and not self.unrolls and not self._is_near(equal, path.region):
            self.known[key].remove(equal)
            equal = None
            self.reloads.add(each)
        node = self._new(each, args, path.region)
        node.equal = equal
        if not equal:
            self.known[key].append(node)
        return node

    def _is_near(self, load: Node, region: Region) -> bool:
        """Until loops are unrolled, LLVM looks only a few instructions back for a load of the same cell."""
        distance = 0
        for node in reversed(self.nodes):
            if node is load or distance >= _NEAR:
                break
            if not node.equal and node.op is not Op.CONVERT:
                is_new_access = isinstance(node.instruction, ir.Indexed) and node.instruction not in self.reloads
                distance += _INSTRUCTIONS_IN_AN_ACCESS if is_new_access else 1
        return distance < _NEAR and load.region is region


def _known_offset(access: ir.Indexed, args: list[Node]) -> int | None:
    """In bytes."""
    parts = [arg.constant for arg in args[1 : 2 + 3 * access.axes]]
    if any(part is None for part in parts):
        return None
    axes = zip(parts[1::3], parts[2::3], parts[3::3], strict=True)
    steps = ((int(index) + int(extent) * bool(index < 0)) * int(stride) for index, extent, stride in axes)
    return (int(parts[0]) + sum(steps)) * access.unit


def _loop_ends(program: Program) -> dict[int, int]:
    """The last block of each loop, by its first. Loops that overlap count as one."""
    code = program.code
    ends = {target: number for number, block in enumerate(code) for target in block.end.targets if target <= number}
    for first in sorted(ends, reverse=True):
        while (last := max(ends[top] for top in ends if first <= top <= ends[first])) > ends[first]:
            ends[first] = last
    return ends
