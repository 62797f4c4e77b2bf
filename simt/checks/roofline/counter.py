"""Follows a launch, to find the operations and the bytes that an H100 cannot do without."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from operator import attrgetter
from zlib import crc32

import numpy as np

from simt.checks.roofline import card
from simt.checks.roofline.bounds import Roofline
from simt.checks.roofline.footprint import Footprint
from simt.checks.roofline.work import EVERY, Graph, Holder, Mask, Node
from simt.ir import instructions as ir
from simt.ir.dataflow import needed_registers
from simt.ir.opcodes import Op
from simt.ir.program import Space
from simt.ir.tensors import Product
from simt.ir.values import LaneValues
from simt.limits import WARP_SIZE
from simt.machine.events import Access, Batch, Observer, Setup, Step
from simt.machine.lanes import Lanes

_IGNORED = (ir.Bind, ir.Discard, ir.Demand, ir.Jump, ir.Exit, ir.Load, ir.Store)
_IS_CONSTANT = attrgetter("is_constant")
_COPIES = (ir.Move, ir.Freeze)
_COMMUTING = (Op.ADD, Op.MULTIPLY, Op.FMA)
_NEUTRAL = {Op.ADD: (0,), Op.SUBTRACT: (0,), Op.MULTIPLY: (0, 1, -1), Op.DIVIDE: (1, -1)}
_PURE = (ir.Locate, ir.AddressOf, ir.Resolve, ir.InSpace, ir.Unset)
_MOST_NODES = 1 << 18  # Then what the registers hold is taken to be needed, so that memory stays bounded.


class RooflineCounter(Observer):
    watches_steps = True

    def __init__(self) -> None:
        self._operations = Counter[str]()
        self._footprint = Footprint()
        self._followers: dict[Batch, _Follower] = {}

    def begin(self, setup: Setup) -> None:
        self.setup = setup
        self._ignored = {each for each in setup.program.instructions() if isinstance(each, _IGNORED)}

    def begin_batch(self, batch: Batch) -> None:
        self._followers[batch] = _Follower(self.setup, batch, self._footprint)

    def end_batch(self, batch: Batch) -> None:
        self._followers.pop(batch).settle(self._operations)

    def access(self, access: Access) -> None:
        self._followers[access.batch].access(access)

    def step(self, step: Step) -> None:
        if step.instruction in self._ignored:
            return
        follower = self._followers[step.batch]
        follower.step(step)
        if len(follower.graph.nodes) > _MOST_NODES:
            follower.want_all(needed_registers(list(self.setup.program.instructions())))
            follower.settle(self._operations)

    def roofline(self, bytes_requested: int) -> Roofline:
        operations = {unit: count for unit in card.OPERATIONS_A_CLOCK if (count := self._operations[unit])}
        footprint, blocks = self._footprint, self.setup.geometry.blocks
        return Roofline(operations, footprint.bytes_read, footprint.bytes_written, bytes_requested, blocks)


@dataclass
class _Memory:
    """What a compiler may know of one buffer. A place stands for the cells of one access, a cell for each lane."""

    space: Space
    known: dict[Hashable, Holder] = field(default_factory=lambda: defaultdict(Holder))
    unread: dict[Hashable, Holder] = field(default_factory=lambda: defaultdict(Holder))  # Stores that may yet be dead.
    stores: int = 0
    width: int = 0  # Of the known cells. Those of another width may overlap them.

    def want_stores(self) -> None:
        for holder in self.unread.values():
            holder.want()
        self.unread.clear()


class _Follower:
    """Builds one batch's graph."""

    def __init__(self, setup: Setup, batch: Batch, footprint: Footprint) -> None:
        self.graph, self._batch, self._footprint = Graph(), batch, footprint
        self._constants = setup.program.constants
        self._registers: dict[ir.Register, Holder] = {}
        self._memories: dict[int, _Memory] = {}
        self._whole = (1 << batch.lanes.count) - 1
        self._last: tuple[Lanes, Mask] = batch.lanes, self._whole

    def want_all(self, needed: set[ir.Register]) -> None:
        for register in needed.intersection(self._registers):
            for mask, node in self._registers[register].parts:
                node.wanted |= 0 if mask == EVERY else mask
        for memory in self._memories.values():
            memory.want_stores()

    def settle(self, operations: Counter[str]) -> None:
        for memory in self._memories.values():
            if memory.space is Space.GLOBAL:
                memory.want_stores()
        self.graph.settle(operations)
        self._footprint.kept = 0

    def _mask(self, lanes: Lanes) -> Mask:
        if lanes is not self._last[0]:
            self._last = lanes, self._whole if lanes.count == self._batch.lanes.count else self._mask_of(lanes.ids)
        return self._last[1]

    def _mask_of(self, ids: np.ndarray) -> Mask:
        flags = np.zeros(self._batch.lanes.count, np.bool_)
        flags[ids] = True
        return int.from_bytes(np.packbits(flags, bitorder="little").tobytes(), "little")

    def _read(self, registers: Sequence[ir.Register], lanes: Mask) -> list[Node]:
        nodes = []
        for register in registers:
            if (holder := self._registers.get(register)) is None:
                constant = self._constants.get(register)
                node = self.graph.unknown() if constant is None else self.graph.literal(constant)
                holder = self._registers[register] = Holder([(EVERY, node)])
            mask, node = holder.parts[-1]
            nodes.append(node if mask is lanes or mask == EVERY else self.graph.read(holder, lanes))
        return nodes

    def _write(self, register: ir.Register, lanes: Mask, node: Node) -> None:
        if holder := self._registers.get(register):
            self.graph.write(holder, lanes, node)
        else:
            self._registers[register] = Holder([(lanes, node)])

    def step(self, step: Step) -> None:
        instruction, graph, lanes = step.instruction, self.graph, self._mask(step.lanes)
        args = self._read(instruction.args, lanes)
        if isinstance(instruction, ir.Compute):
            return self._write(instruction.results[0], lanes, self._computed(instruction, args, step.values))
        if isinstance(instruction, _COPIES):
            results = args
        elif isinstance(instruction, ir.Select):
            ayes = self._mask_of(step.lanes.ids[step.lanes.flat(step.values[instruction.args[0]])])
            chosen = graph.merged([part for part in ((ayes, args[1]), (lanes & ~ayes, args[2])) if part[0]])
            key = ir.Select, *args
            results = [chosen if args[0].literal is not None else self._selected(key, args[0], chosen)]
        elif isinstance(instruction, ir.Matrix) and isinstance(work := instruction.work, Product):
            cost = card.TENSOR_UNITS[work.kinds[0]], work.operations // WARP_SIZE
            results = self._parts(graph.node((work, *args), args, cost=cost), instruction)
        elif isinstance(instruction, _PURE):
            results = self._parts(graph.node((type(instruction).__name__, *args), args), instruction)
        else:
            for arg in args:
                arg.wanted |= lanes
            results = [graph.unknown() for _ in instruction.results]
            if not isinstance(instruction, ir.Branch):
                self._forget_what_others_may_change()
        for register, node in zip(instruction.results, results, strict=False):
            self._write(register, lanes, node)

    def _selected(self, key: Hashable, condition: Node, chosen: Node) -> Node:
        return self.graph.node(key, (condition, chosen), is_constant=chosen.is_constant)

    def _parts(self, whole: Node, instruction: ir.Instruction) -> list[Node]:
        return [self.graph.node((whole, place), [whole]) for place in range(len(instruction.results))]

    def _forget_what_others_may_change(self) -> None:
        for memory in self._memories.values():
            if memory.stores and memory.space is not Space.LOCAL:
                memory.known.clear()

    def _computed(self, instruction: ir.Compute, args: list[Node], values: dict[ir.Register, LaneValues]) -> Node:
        operation, graph, result = instruction.operation, self.graph, values[instruction.results[0]]
        if all(map(_IS_CONSTANT, args)):
            if not result.ndim and all(arg.literal is not None for arg in args):
                return graph.literal(result)
            return graph.node((operation, *args), args, None, True)
        if operation.op is Op.CONVERT and operation.params[0].kind in "iu" and operation.result.kind == "f":
            # A compiler does any algebra on integers, so those that come out equal are taken to be the same.
            return graph.node((operation, _digest(result)), args)
        op, cost = card.role(operation), None if instruction.free else card.arithmetic(operation)
        if op in _COMMUTING and id(args[1]) < id(args[0]):
            args[:2] = args[1], args[0]
        if cost is None or _is_trivial(op, args):
            return graph.node((operation, *args), args)
        if op is Op.FMA and ((args[0].is_constant and args[1].is_constant) or _is_trivial(Op.MULTIPLY, args[:2])):
            cost = cost[0], cost[1] // 2  # Only its addition is left.
        if (function := card.special_function(operation)) and not args[-1].is_constant:
            if not (function == "reciprocal" and args[-1].is_root):
                args.append(graph.node((function, args[-1]), cost=(card.SPECIAL, 1)))
            node = graph.node((operation, *args), args, cost)
            node.is_root = function == "root"
            return node
        return graph.node((operation, *args), args, cost)

    def access(self, access: Access) -> None:
        instruction, graph, lanes = access.instruction, self.graph, self._mask(access.lanes)
        if (memory := self._memories.get(access.number)) is None:
            memory = self._memories[access.number] = _Memory(access.buffer.space)
        is_global = memory.space is Space.GLOBAL
        if isinstance(instruction, ir.Atomic):
            memory.want_stores()
            memory.stores += 1
            if is_global:
                if fetch := self._footprint.load(access):
                    fetch(lanes)
                self._footprint.store(access)
            return
        address = self._read(instruction.address_args, lanes)
        place = _place(access, lanes)
        if memory.width != instruction.dtype.itemsize:
            memory.width = instruction.dtype.itemsize
            memory.known.clear()
        known = memory.known[place]
        held = graph.read(known, lanes) if known.covers(lanes) else None
        if isinstance(instruction, ir.Load):
            if held is None:
                memory.want_stores()
                held = graph.node((ir.Load, memory.stores, *address), address)
                if is_global and (fetch := self._footprint.load(access)):
                    held.fetches = held.fetches or []
                    held.fetches.append(fetch)
                graph.write(known, lanes, held)
            self._write(instruction.results[0], lanes, held)
        elif (value := self._read(instruction.operands[:1], lanes)[0]) is not held:
            memory.stores += 1
            graph.write(known, lanes, value)
            graph.write(memory.unread[place], lanes, graph.node((ir.Store, value, *address), [value, *address]))
            if is_global:
                self._footprint.store(access)


def _place(access: Access, lanes: Mask) -> Hashable:
    position, first = access.position, access.position.item(0)
    if position.size == 1 or (first == position.item(-1) and position.min() == position.max()):
        return first * access.unit
    return lanes, _digest(access.lanes.flat(position * access.unit))


def _digest(values: LaneValues) -> int:
    """A collision can only lower a count."""
    return crc32(values.tobytes())


def _is_trivial(op: Op, args: list[Node]) -> bool:
    """Adding 0, or multiplying by 0, 1 or -1."""
    for arg in args[op is Op.DIVIDE :] if op in _NEUTRAL else ():
        if arg.literal is not None and arg.literal in _NEUTRAL[op]:
            return True
    return False
