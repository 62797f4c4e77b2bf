"""Random programs, built as IR, with asynchronous copies, gates and clusters.

All threads run one list of statements, in which every wait comes after the arrivals that it needs, so none hangs. Each
of many small arrays is used only a few times, so that a program has many verdicts and each depends on little.
"""

import random
from contextlib import contextmanager

import numpy as np

from simt.ir import instructions as ir
from simt.ir.arithmetic.dtypes import BOOL, INT16, INT32, INT64
from simt.ir.geometry import Geometry
from simt.ir.instructions import RANK_BIT, Arrival, Gate
from simt.ir.opcodes import Op, routine
from simt.ir.program import BasicBlock, Space
from simt.source import Source, Span
from tests.ir.handmade import Hand

CELLS, GLOBALS = 4, 3
_SOURCE, _USED = (Source("teams", "k", 1, (text,) * 40) for text in ("a statement", "an atomic  # used"))
_ONE_UP = routine("one up", (INT64,), INT64, lambda rank: rank + 1)


class Teams(Hand):
    def __init__(self, seed, has_fences=False):
        super().__init__()
        self.random = rng = random.Random(seed)
        self.width, self.ranks = rng.choice([2, 32, 34, 64]), rng.choice([1, 1, 2, 3])
        self.geometry = Geometry((self.ranks * rng.choice([1, 1, 2]), 1, 1), (self.width, 1, 1), 0, (self.ranks, 1, 1))
        self.actors = sorted({0, 1, self.width // 2, self.width - 1})
        self.me, self.block = self.thread(), self.convert(self.special("blockIdx.x"), INT64)
        self.rank = self.by(Op.REMAINDER, self.block, self.ranks)
        self.flags, *self.globals = (self.parameter(INT64, f"g{number}") for number in range(1 + GLOBALS))
        self.arrays, self.waits, self.old_gates, self.names, self.open_gates = [], [], [], 0, set()
        self.all_blocks_live = True
        has_fences, has_gates = rng.random() < 0.15 or has_fences, rng.random() < 0.8
        self.maps = has_gates and self.ranks > 1
        menu = [self.access] * 3 + [self.barrier, self.warp_sync]
        menu += [self.signal, self.fence] * 2 if has_fences else [self.copy, self.copy, self.group, self.settle]
        menu += [self.counted_gate, self.counted_gate, self.gate_for_all, *[self.finish_wait] * 3] * has_gates
        if self.maps and rng.random() < 0.8:
            self.gate_for_all(Gate.CLUSTER, at_once=True)
        for line in range(rng.randint(6, 36)):
            self.span = Span(_SOURCE, line + 1, 0, 1)
            (self.leave if rng.random() < 0.02 else rng.choice(menu))()
        while self.waits:
            self.finish_wait()
        if self.maps and rng.random() < 0.7:
            self.gate_for_all(Gate.CLUSTER, at_once=True)

    def arguments(self):
        return [-np.arange(1, 99, dtype=np.int32) - 100 * number for number in range(1 + GLOBALS)]

    def by(self, op, value, number):
        return self.binary(op, value, self.constant(number))

    def some(self, most=2):
        return self.random.sample(self.actors, min(len(self.actors), self.random.randint(1, most)))

    @contextmanager
    def only(self, threads, rank=None):
        chosen = routine("chosen", (INT64,), BOOL, lambda thread: np.isin(thread, threads)[()])
        holds, after = self.compute(chosen, self.me), BasicBlock()
        inside, outside = self.branch(
            holds if rank is None else self.binary(Op.AND, holds, self.by(Op.EQUAL, self.rank, rank))
        )
        self.open(inside)
        yield
        if self.current:
            self.jump(after)
        self.open(outside)
        self.jump(after)
        self.open(after)

    def shared(self):
        if not self.arrays or self.random.random() < 0.35:
            name = f"s{len(self.arrays)}"
            self.arrays.append(self.allocate(name, name, Space.SHARED, 4 * CELLS, INT32, (CELLS,)))
        return self.random.choice(self.arrays[-2:])

    def cell(self, threads):
        """The same for all, or one each."""
        own = routine("own", (INT64,), INT64, lambda thread: np.searchsorted(sorted(threads), thread).astype(INT64))
        return self.compute(own, self.me) if self.random.random() < 0.9 else self.constant(self.random.randrange(2))

    def neighbour(self):
        rank = self.by(Op.REMAINDER, self.by(Op.ADD, self.rank, self.random.randrange(self.ranks)), self.ranks)
        return self.by(Op.SHIFT_LEFT, self.emit(ir.MapRank, (INT64,), rank, operation=_ONE_UP)[0], RANK_BIT)

    def in_global(self, cell):
        """Each block has its own cells, or each cluster, or all share them."""
        owner = self.by(Op.DIVIDE, self.block, self.random.choice([1, 1, 1, self.ranks, 99]))
        return self.random.choice(self.globals), self.binary(Op.ADD, self.by(Op.MULTIPLY, owner, CELLS), cell)

    def access(self):
        rng, threads = self.random, self.some()
        buffer, cell = (
            (self.shared(), self.cell(threads))
            if (is_shared := rng.random() < 0.7)
            else self.in_global(self.cell(threads))
        )
        if is_shared and self.maps and rng.random() < 0.5:
            cell = self.binary(Op.ADD, cell, self.by(Op.DIVIDE, self.neighbour(), 4))
        number = self.binary(Op.ADD, self.by(Op.MULTIPLY, self.block, 64), self.me)
        value = self.convert(self.by(Op.ADD, number, 1000 * self.span.line), INT32)
        with self.only(threads, rng.randrange(self.ranks) if rng.random() < 0.4 else None):
            if (choice := rng.random()) < 0.4:
                self.store(buffer, cell, value)
            elif choice < 0.5 and is_shared:
                self._access(ir.Atomic, (INT32,), INT32, buffer, cell, value, update=ir.Update.ADD)
            elif choice < 0.6:
                self.load(buffer, self.by(Op.ADD, self.by(Op.MULTIPLY, cell, 2), 1), INT16)
            else:
                self.load(buffer, cell)

    def copy(self):
        threads = self.some()
        target, cell, source = self.shared(), self.cell(threads), self.in_global(self.cell(threads))
        with self.only(threads):
            self.store(target, cell, self.load(*source, asynchronous=True), asynchronous=True)
            if self.random.random() < 0.6:
                self.emit(ir.CopyGroup, ())

    def group(self):
        with self.only(self.some(4)):
            self.emit(ir.CopyGroup, (), *[self.constant(self.random.randrange(3))] * self.random.randrange(2))

    def settle(self):
        self.emit(ir.CopyGroup, ())
        self.emit(ir.CopyGroup, (), self.constant(self.random.choice([0, 0, 1])))

    def barrier(self):
        self.emit(ir.Barrier, ())

    def warp_sync(self):
        lanes = self.random.choice([range(32), range(2), range(0, 32, 16), range(1, 32, 30)])
        with self.only([thread for thread in range(self.width) if thread % 32 in lanes]):
            self.emit(ir.Collective, (), self.constant(sum(1 << lane for lane in lanes)), call=ir.WarpCall.SYNC)

    def fence(self):
        with self.only(self.some(4)):
            self.emit(ir.Fence, (), device_wide=True)

    def signal(self):
        self.span = self.span._replace(source=_USED)
        with self.only(self.some(), self.random.randrange(self.ranks)):
            args = self.flags, self.constant(0), self.constant(1, INT32)
            (old,) = self._access(ir.Atomic, (INT32,), INT32, *args, update=ir.Update.ADD)
            self.emit(ir.Demand, (), self.binary(Op.EQUAL, old, old), self.me, rule=ir.Rule.SAME_TILE)  # A use.

    def counted_gate(self):
        """One whose arrivals all wait too can go through further phases."""
        rng = self.random
        if self.old_gates and rng.random() < 0.5:
            gate, name, arriving = self.old_gates.pop()
            waiting, is_remote = arriving, False
        else:
            self.names += 1
            gate, name, arriving = rng.choice([Gate.OBJECT, Gate.OBJECT, Gate.NAMED]), 8 * self.names, self.some(4)
            waiting = arriving if rng.random() < 0.5 else self.some(4)
            is_remote = gate is Gate.OBJECT and self.maps and self.all_blocks_live and rng.random() < 0.4
        key = self.by(Op.ADD, self.neighbour(), name) if is_remote else self.constant(name)
        how = Arrival.COPIES if gate is Gate.OBJECT and rng.random() < 0.5 else Arrival.PLAIN
        phase, repeats = self.register(INT64), waiting is arriving and not is_remote
        self.move([phase], [self.constant(0)])
        with self.only(arriving):
            counts = self.constant(1), self.constant(len(arriving))
            (token,) = self.emit(ir.Arrive, (INT64,), key, *counts, gate=gate, how=how)
            self.move([phase], [token if repeats else phase])

        def wait():
            with self.only(waiting):
                self.emit(ir.Await, (), self.constant(name), phase, gate=gate)
            if repeats:
                self.old_gates.append((gate, name, arriving))

        self.waits.append(wait)

    def gate_for_all(self, gate=None, at_once=False):
        gate, zero = gate or self.random.choice([Gate.BLOCK, Gate.CLUSTER, Gate.CLUSTER]), self.constant(0)
        if gate in self.open_gates:
            return

        def wait():
            self.emit(ir.Await, (), zero, zero, gate=gate)
            self.open_gates.remove(gate)

        self.emit(ir.Arrive, (INT64,), zero, zero, zero, gate=gate)
        self.open_gates.add(gate)
        wait() if at_once else self.waits.append(wait)

    def finish_wait(self):
        if self.waits:
            self.waits.pop(self.random.randrange(len(self.waits)))()

    def leave(self):
        """One thread of each block, or one block of each cluster."""
        if self.ranks > 1 and self.random.random() < 0.4:
            leavers, self.all_blocks_live = self.only(range(self.width), self.ranks - 1), False
        elif self.actors[1:]:
            leavers, self.old_gates = self.only([self.actors.pop()]), []
            while self.waits:
                self.finish_wait()
            self.old_gates.clear()
        else:
            return
        with leavers:
            self.close(ir.Exit(self.span))
