"""Builds a program's graph, as an optimising compiler comes to see it.

Copies are seen through, short loops of a known length are unrolled, and a local array whose every index is then known
is a set of variables. The program itself is left as it is.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from simt.ir import instructions as ir
from simt.ir.arithmetic.dtypes import FLOAT32
from simt.ir.dataflow import live_registers
from simt.ir.nodes import SUMS, Fusion, Graph, Kind, Loop, Node, Origin, Region, Stage, Trips, role
from simt.ir.opcodes import Op
from simt.ir.program import Program, Space

_MOST_TRIPS = 32
_MOST_UNROLLED = 4000  # Instructions, in one loop with those inside it.
_AFTER_A_LOOP = 1 << 15  # A rank above any that a region's own values reach.
_NO_EFFECT = (ir.Bind, ir.Jump, ir.Discard)
_CALLED = (Op.ABSOLUTE, Op.MINIMUM, Op.MAXIMUM, Op.LIBRARY, Op.ROUTINE)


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


def graph_of(program: Program) -> Graph:
    arrays = {each.register for each in program.allocations if each.space is Space.LOCAL}
    for each in program.instructions():
        if not isinstance(each, ir.Bind | ir.Discard | ir.Locate):
            arrays.difference_update(each.args[1:] if isinstance(each, ir.Load | ir.Store) else each.args)
    while True:
        try:
            return _Grapher(program, arrays).graph
        except _StaysInMemory as array:
            arrays.remove(array.args[0])


def is_product(node: Node) -> bool:
    """A division by a power of two is compiled as one."""
    if node.op is Op.DIVIDE and (divisor := node.args[1].constant) is not None:
        return bool(abs(np.frexp(divisor)[0]) == 0.5 and np.finfo(divisor.dtype).tiny <= abs(divisor))
    return node.op is Op.MULTIPLY


def without_sign(node: Node) -> tuple[Node, bool]:
    """And whether that was a minus. ptxas knows that a square needs no `abs`."""
    node, negated = node.unveiled, False
    while node.op is Op.NEGATE:
        node, negated = node.args[0].unveiled, not negated
    if node.op is Op.ABSOLUTE and (inner := without_sign(node.args[0])[0]).op is Op.MULTIPLY:
        (a, minus_a), (b, minus_b) = map(without_sign, inner.args)
        if _are_equal(a, b):
            return inner, negated != (minus_a != minus_b)
    return node, negated


def _are_equal(one: Node, other: Node) -> bool:
    a, b = one.unveiled, other.unveiled
    return a is b or (a.kind is Kind.LOAD and (a.key, a.args) == (b.key, b.args))


def _fusion(side: int, operand: Node) -> Fusion | None:
    product, negated = without_sign(operand)
    return Fusion(side, product, negated) if is_product(product) else None


class _Grapher:
    def __init__(self, program: Program, promoted: set[ir.Register]) -> None:
        self.program, self.promoted = program, promoted
        self.live = live_registers(program.code)
        self.loops = _loop_ends(program)
        self.rolled: set[int] = set()
        self.clock = self.work = 0
        self.last_stored: Node | None = None
        self.unknown_cells: list[ir.Register] = []
        accesses = (each for each in program.instructions() if isinstance(each, ir.Load | ir.Store))
        self.looped = {each.args[0] for each in accesses if not program.constants.keys() >= set(each.address_args[1:])}
        entry = Region(None, 0, None)
        self.graph = Graph([entry])
        self.given = {register: self.graph.constant(value) for register, value in program.constants.items()}
        self.given |= {register: Node(Kind.GIVEN, entry, rank=1) for register in program.specials.values()}
        self.given |= {each.register: Node(Kind.GIVEN, entry) for each in program.allocations}
        self.given |= {each: Node(Kind.GIVEN, entry, rank=rank) for rank, each in enumerate(program.parameters, 3)}
        walk = _Walk()
        walk.ahead[0].append(_Path(entry, {}, 0, forked=True))
        self._visit(0, len(program.code) - 1, walk, (), None)
        if self.unknown_cells:
            raise _StaysInMemory(self.unknown_cells[0])

    def _tick(self) -> int:
        self.clock += 1
        return self.clock

    def _region(self, dominator: Region, loop: Loop | None, parents: Iterable[Region] = ()) -> Region:
        self.graph.regions.append(Region(dominator, self._tick(), loop, list(parents)))
        return self.graph.regions[-1]

    def _new(self, kind: Kind, args: Iterable[Node], region: Region, **more: Any) -> Node:
        region.nodes.append(Node(kind, region, **more).take(args))
        return region.nodes[-1]

    def _veil(self, node: Node, path: _Path, lifted: Stage, **more: Any) -> Node:
        return self._new(Kind.VEIL, [node], path.region, lifted=lifted, **more)

    def _part(self, path: _Path, seam: Stage, follows_call: bool = False) -> None:
        path.region = self._region(path.region, path.region.loop, [path.region])
        path.region.seam, path.region.follows_call = seam, follows_call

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
        region, values = self._region(dominator, loop, (path.region for path in paths)), {}
        for place in dict.fromkeys(place for path in paths for place in path.values):
            first, *others = options = [path.values[place] for path in paths if place in path.values]
            agreed = len(options) == len(paths) and all(other is first for other in others)
            values[place] = first if agreed else self._new(Kind.JOIN, options, region)
        untouched = all(path.memory == paths[0].memory for path in paths)
        return _Path(region, values, paths[0].memory if untouched else self._tick())

    def _unroll(self, first: int, walk: _Walk, trips: Trips, loop: Loop | None) -> bool:
        last = self.loops[first]
        if first in self.rolled or any(first < number <= last for number in walk.ahead):
            return False
        graph, work, inner = self.graph, self.work, _Walk()
        regions, runs, cells = len(graph.regions), len(graph.runs), len(self.unknown_cells)
        written = self._written(first)
        inner.ahead[first] = [_Path(p.region, dict(p.values), p.memory, p.forked) for p in walk.ahead.get(first, ())]
        for trip in range(_MOST_TRIPS + 1):
            inner.decided.clear()
            if inner.ahead[first]:
                inner.ahead[first] = [self._begin_trip(self._join(inner.ahead[first], loop), written)]
            self._visit(first, last, inner, (*trips, (first, trip)), loop)
            if not inner.ahead.get(first):
                walk.ahead.pop(first, None)
                for number, paths in inner.ahead.items():
                    walk.ahead[number] += paths
                return True
            if max(inner.decided, default=0) <= last or self.work - work > _MOST_UNROLLED:
                break
        for node in (node for region in graph.regions[regions:] for node in region.nodes):
            for arg in node.args:
                if arg.kind is not Kind.GIVEN:
                    arg.users.remove(node)
        del graph.regions[regions:], graph.runs[runs:], self.unknown_cells[cells:]
        self.rolled.add(first)
        self.work = work
        return False

    def _inside(self, first: int) -> list[ir.Instruction]:
        return [each for block in self.program.code[first : self.loops[first] + 1] for each in block]

    def _written(self, first: int) -> set[ir.Register]:
        inside = self._inside(first)
        arrays = {each.args[0] for each in inside if isinstance(each, ir.Store)} & self.promoted
        return arrays.union(*(each.results for each in inside))

    def _begin_trip(self, path: _Path, written: set[ir.Register]) -> _Path:
        self._part(path, Stage.UNROLLING)
        for place, node in path.values.items():
            if isinstance(place, int) and place in written and self.program.types[place] == FLOAT32:
                path.values[place] = self._veil(node, path, Stage.UNROLLING)
        self._part(path, Stage.UNROLLING)
        return path

    def _keep_rolled(self, first: int, walk: _Walk, trips: Trips, outer: Loop | None) -> None:
        last, written = self.loops[first], self._written(first)
        loop = Loop(self._region(self.graph.regions[0], outer), any(map(self._changes_memory, self._inside(first))))
        carried: dict[int, dict[ir.Register | Cell, Node]] = {}
        for number in [number for number in walk.ahead if first <= number <= last and walk.ahead[number]]:
            walk.ahead[number][0].forked = True
            path = self._join(walk.ahead[number], loop)
            path.region.parents, loop.before.dominator = [], path.region.dominator
            path.region.dominator = loop.before
            carried[number] = {
                place: self._new(Kind.JOIN, [node], path.region)
                for place, node in path.values.items()
                if (place.buffer if isinstance(place, Cell) else place) in written
            }
            memory = self._tick() if loop.changes_memory else path.memory
            walk.ahead[number] = [_Path(path.region, path.values | carried[number], memory)]
        self._visit(first, last, walk, trips, loop)
        for path in walk.ahead.pop(first, ()):
            for place, node in carried.get(first, {}).items():
                node.take([*node.args, path.values.get(place, node)])

    def _run(self, number: int, path: _Path, walk: _Walk, trips: Trips) -> None:
        block = self.program.code[number]
        self.work += len(block.body) + 1
        targets = block.end.targets
        for each in block.body:
            self._step(each, path, trips)
        if isinstance(block.end, ir.Branch) and (holds := self._read(block.end.args[0], path).constant) is not None:
            walk.decided.add(targets[bool(holds)])
            targets = [targets[not holds]]
        else:
            self._step(block.end, path, trips)
        for target in targets:
            live = self.live[target]
            values = {place: node for place, node in path.values.items() if place in live or isinstance(place, Cell)}
            walk.ahead[target].append(_Path(path.region, values, path.memory, forked=len(targets) > 1))

    # ---- values

    def _read(self, register: ir.Register, path: _Path) -> Node:
        return path.values.get(register) or self.given.get(register) or self._new(Kind.JOIN, (), path.region)

    def _changes_memory(self, each: ir.Instruction) -> bool:
        if isinstance(each, ir.Store):
            return each.args[0] not in self.promoted
        return isinstance(each, ir.Atomic | ir.Barrier | ir.Collective | ir.Await | ir.CopyGroup | ir.Fence | ir.Print)

    def _step(self, each: ir.Instruction, path: _Path, trips: Trips) -> None:
        if isinstance(each, ir.Returned):
            return self._end_call(each, path)
        if isinstance(each, _NO_EFFECT):
            return
        args = [self._read(arg, path) for arg in each.args]
        if isinstance(each, ir.Move):
            path.values.update(zip(each.results, args, strict=True))
        elif isinstance(each, ir.Load | ir.Store) and each.args[0] in self.promoted:
            self._use_cell(each, args, path)
        elif (known := self._folded(each, args)) is not None:
            path.values[each.results[0]] = known
        else:
            node = self._node(each, args, path)
            node.instruction, node.trips = each, trips
            self.graph.runs.append(node)
            for place, result in enumerate(each.results):
                path.values[result] = self._new(Kind.JOIN, [node], path.region) if place else node

    def _end_call(self, each: ir.Returned, path: _Path) -> None:
        """A call may write memory, for all that the compiler knows, so it stays even if its result is not used."""
        stage = Stage.INLINING if each.base is None else Stage.UNROLLING
        self._veil(self.graph.constant(np.False_), path, Stage.INLINING, writes=True)
        for register in each.args:
            result = self._read(register, path)
            if each.base is not None:
                _veil_base(result, self._read(each.base, path))
            if result.instruction and register in result.instruction.results:
                path.values[register] = self._veil(result, path, stage, writes=True, rank=_AFTER_A_LOOP)
        self._part(path, stage, follows_call=True)

    def _use_cell(self, each: ir.Load | ir.Store, args: list[Node], path: _Path) -> None:
        offset = _known_offset(each, args)
        if offset is None:
            self.unknown_cells.append(each.args[0])
        cell = Cell(each.args[0], offset or 0)
        stage = Stage.PROMOTING if each.args[0] in self.looped else Stage.INLINING
        if isinstance(each, ir.Store):
            path.values[cell] = self.last_stored = self._veil(args[-1], path, stage, writes=True)
            return
        held = path.values.get(cell)
        if not held or _has_another_type(held.unveiled, each.dtype):
            loaded = self._new(Kind.JOIN, filter(None, [held]), path.region)
        elif each.dtype != FLOAT32:
            loaded = held.unveiled
        elif held is self.last_stored and stage is Stage.PROMOTING:  # So near a store is seen sooner.
            loaded = self._veil(held.args[0], path, Stage.UNROLLING)
        else:
            loaded = self._veil(held, path, stage)
        path.values[each.results[0]] = loaded

    def _folded(self, each: ir.Instruction, args: list[Node]) -> Node | None:
        args = [arg.unveiled if arg.unveiled.constant is not None else arg for arg in args]
        if isinstance(each, ir.Select) and args[0].constant is not None:
            return args[1] if args[0].constant else args[2]
        if isinstance(each, ir.Locate) and (offset := _known_offset(each, args)) is not None:
            return self.graph.constant(np.int64(offset // each.unit))
        if not isinstance(each, ir.Compute):
            return None
        if all(arg.constant is not None for arg in args):
            with np.errstate(all="ignore"):
                return self.graph.constant(each.operation.function(*(arg.constant for arg in args)))
        op, last = each.operation.op, args[-1].constant
        if op in (Op.LESS, Op.GREATER) and _are_equal(*args):
            return self.graph.constant(np.False_)
        if op in (Op.MINIMUM, Op.MAXIMUM) and _are_equal(*args):
            return args[0]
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
        if isinstance(each, ir.Load):
            return self._new(Kind.LOAD, args, path.region, key=(each.dtype, each.unit, path.memory))
        if isinstance(each, ir.Select | ir.Locate | ir.AddressOf | ir.Resolve):
            return self._new(
                Kind.SELECT if isinstance(each, ir.Select) else Kind.PURE, args, path.region, key=type(each)
            )
        if not isinstance(each, ir.Compute):
            writes = self._changes_memory(each)
            path.memory = self._tick() if writes else path.memory
            kind = (
                Kind.BRANCH if isinstance(each, ir.Branch) else Kind.JOIN if isinstance(each, ir.Unset) else Kind.EFFECT
            )
            return self._new(kind, args, path.region, writes=writes)
        op, is_single = role(each), each.operation.result == FLOAT32
        kind = Kind.LIBRARY if is_single and op in _CALLED else Kind.PURE
        key: Hashable = None if op and not is_single else each.operation  # Inline assembly is never merged.
        if is_single and op in (*SUMS, Op.MULTIPLY, Op.DIVIDE, Op.NEGATE):
            kind, key = Kind.ARITHMETIC, op
        elif each.operation.op in (Op.FLOOR_DIVIDE, Op.MODULO) and each.operation.result.kind == "i":
            self._part(path, Stage.INLINING)  # numba branches around these.
            self._part(path, Stage.INLINING)
        node = self._new(kind, args, path.region, op=op, key=key)
        if op in SUMS and any(fusions := tuple(map(_fusion, (0, 1), args))):
            node.origins = [Origin(node, fusions)]
        return node


def _veil_base(power: Node, base: Node) -> None:
    """numba squares in a loop, which uses the base once."""
    products = [power]
    while products[-1].op is Op.MULTIPLY and products[-1].args[0] is not base:
        products.append(products[-1].args[0])
    if products[-1].op is Op.MULTIPLY:
        veil = products[-1].insert(Node(Kind.VEIL, power.region, lifted=Stage.UNROLLING, writes=True).take([base]))
        for node in products:
            node.take(veil if arg is base else arg for arg in node.args)
            node.is_power = True


def _has_another_type(node: Node, dtype: np.dtype) -> bool:
    if isinstance(node.instruction, ir.Compute):
        return node.instruction.operation.result != dtype
    return node.constant is not None and node.constant.dtype != dtype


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
