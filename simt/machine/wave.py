"""The executor: it runs a wave of blocks, a group of lanes and a basic block at a time.

Every lane has its own program counter. Lanes that stand at the same basic block run it together, each instruction once
for all of them. A branch parts them; they are parked in a queue, and join again when they are taken from it.
"""

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from simt.ir import instructions as ir
from simt.ir.outlines import Live
from simt.ir.patterns import any_of
from simt.ir.pointers import AddressSpace
from simt.ir.values import WORTH_KEEPING
from simt.machine.barriers import Barriers
from simt.machine.collectives import Collectives
from simt.machine.events import Batch, Event, Place, Step, Trouble
from simt.machine.gates import Gates
from simt.machine.lanes import Lanes, Parting, union
from simt.machine.memory import Buffer
from simt.machine.registers import Group, Registers
from simt.machine.schedules import AT_ONCE, NEVER
from simt.machine.spinning import Spinners
from simt.machine.steps import Decoded
from simt.machine.watchdog import Watchdog

if TYPE_CHECKING:
    from simt.machine.machine import Machine

_PATIENCE = 64  # Laps of a loop that may be waiting for others, before others get a turn.

E = TypeVar("E", bound=Event[Any])


class Wave:
    def __init__(self, machine: "Machine", first_block: int, whole: Lanes, buffers: list[Buffer]) -> None:
        self.machine = machine
        self.batch = Batch(first_block, whole)
        self.whole = whole
        self.buffers = buffers
        self.code = machine.plan.executable.code
        self.registers = Registers(self, machine.uniform, machine.plan.coordinates(first_block, whole))
        self.tainted, self.is_watched = self.registers.tainted, bool(machine.step_listeners)
        self.barriers, self.collectives, self.watchdog = Barriers(self), Collectives(self), Watchdog(self)
        self.gates = Gates(self) if machine.plan.analysis.has_gates else None
        self.alive = whole.count
        self.views: dict[object, Any] = {}  # What each access has worked out about its array.
        self.latest_run: tuple[object, range | None] = None, None  # Positions, which the next access may share.
        self.queue = machine.schedule.queue(whole, first_block)
        self.spinners = Spinners(keeps_answers=self.queue.held is not None)
        self.lane_polls = 0  # Laps of polling loops, over all lanes.
        self._let_go = False  # Whether held lanes have begun.
        self._tried_at: object = None  # Memory's version and the spinners' answers, when they last tried again.
        self.running: Lanes | None = None  # They stand at `pc`.
        self._exited: list[Lanes] = []
        self._alive_flags: np.ndarray | None = None
        self.kept = machine.plan.executable.kept if whole.count <= WORTH_KEEPING else {}
        self._retrying = 0  # Lanes, on the latest lap of a loop that retries.
        self.pc = self._polls = 0
        self._put_off: list[Callable[[], bool]] = []  # What to try first when no lane is ready, from the last.
        self.park(0, whole)

    def run(self) -> None:
        """Returns when all lanes have exited, or when they may be waiting for blocks of another wave."""
        queue, registers = self.queue, self.registers
        self._polls = 0
        while self.alive and (queue or self._find_work()):
            pc, lanes = queue.pop()
            if queue.let_go and (held := queue.held) is not None:  # They stop at a signal, if anyone can hear it.
                is_alone = lanes.count + sum(each.count for _, each in held) == self.alive
                queue.horizon = min(held.horizon, NEVER if is_alone else self.machine.plan.analysis.next_signals[pc])
            registers.reserve(self.code[pc].live, -lanes.count)
            self._run_group(pc, registers.group(lanes))
            self.running = None
            if self.gates and self.gates.stirred:
                self.gates.release()

    def _find_work(self) -> bool:
        """No lane is ready. Lets those that gave way try again, unless another wave should have a turn first."""
        queue, state = self.queue, (self.machine.memory_version, self.spinners.answers)
        while self._put_off:
            if self._put_off.pop()():
                return True
        if self.gates and not queue.held and self.gates.give_up():
            return True
        # Held lanes acquire as early as they can, and so see the least; they release as late as they can.
        if queue.held and self._let_go and queue.held.horizon not in self.machine.plan.analysis.signals:
            return True
        if queue.held and (state == self._tried_at or self._polls > _PATIENCE):
            if state == self._tried_at and queue.holds_block and not self._let_go:  # Does anyone wait for it in vain?
                self.note_waiting_for(next(iter(queue.held))[1].first[0])
            self._polls, self._let_go = 0, True
            return True
        self._tried_at = state
        if self._rouse():
            return bool(queue.held) or not (self.watchdog.stuck or self._polls > _PATIENCE)
        if queue.held:
            return self._find_work()
        if not self.spinners.asleep:
            stalled = Trouble.COLLECTIVE_NEVER_MET if self.collectives.waiting else Trouble.DIFFERENT_BARRIERS
            self.machine.stop(Trouble.PHASE_NEVER_ENDS if self.gates and self.gates.waiting else stalled, self.places())
        self.watchdog.stuck = True
        return False

    def _rouse(self) -> bool:
        for pc, lanes in (roused := self.spinners.rouse()):
            self.queue.add(pc, lanes)
        return bool(roused)

    def _release(self) -> bool:
        if self.collectives.waiting:
            self.collectives.release()
        if self.barriers.waiting:
            self.barriers.release()
        return bool(self.queue)

    def note_waiting_for(self, block: int) -> None:
        for pc, lanes in self.spinners.places():
            if lanes.first[0] < block and (loop := self.code[pc].loop) and loop.polls:
                return self.machine.tell("waits_for_later_block", self.event(Place, lanes, self._landmark(pc)))

    def _run_group(self, pc: int, group: Group) -> None:
        """Runs lanes from one basic block to the next, until they stop or reach a place where others may join them."""
        machine, code, queue, tainted = self.machine, self.code, self.queue, self.tainted
        is_watched, self.running = self.is_watched, group.lanes
        while True:
            basic, self.pc = code[pc], pc
            machine.steps += 1
            if machine.steps >= machine.next_checkpoint:
                machine.checkpoint()
                machine.plan.executable.note_busy(pc)
            if basic.shortcut and (resumption := basic.shortcut(group)):
                going_on, pc, place = resumption
                if going_on is None:
                    return
                group, basic, self.pc, self.running = going_on, code[pc], pc, going_on.lanes
                target = pc if place is None else basic.run(group, place)
            elif is_watched or basic.quick is None or (tainted and not tainted.isdisjoint(basic.registers)):
                target = basic.run(group)
            else:
                target = basic.quick(group)

            if target is None:
                end = basic.end
                if type(end) is ir.Branch:
                    target, group = self._part(group, end)
                elif type(end) is ir.Exit:
                    return self.exit(group.lanes, end)
                elif self._gives_way(group, pc, end) if type(end) is ir.Jump else self._waits(group, pc, basic):
                    return
                else:
                    target = end.targets[0]
            if target >= queue.horizon:
                self.registers.save(group, code[target].live)
                return self.park(target, group.lanes)
            pc = target

    def _part(self, group: Group, end: ir.Branch) -> tuple[int, Group]:
        """The lanes disagree. Those bound for the earlier basic block go on, and the others are parked."""
        condition, lanes, (taken, other) = group[end.args[0]], group.lanes, end.targets
        parting = kept = self.kept.get(end)
        if parting is None or not parting.is_of(lanes, condition):
            parting = self.kept[end] = Parting(lanes, condition)
        staying, leaving = parting.sides
        if staying[0].is_flat and not self.watchdog.watching:
            self.machine.plan.executable.note_parting(self.pc, is_new=parting is not kept)
        if other < taken:
            staying, leaving, taken, other = leaving, staying, other, taken
        group = self.registers.split(group, staying, self.code[taken].live, leaving, self.code[other].live)
        self.park(other, leaving[0])
        self.running = group.lanes
        if group.lanes.peeled:
            self.queue.horizon = AT_ONCE
        return taken, group

    def _gives_way(self, group: Group, pc: int, end: ir.Jump) -> bool:
        """At the top of a loop. If these lanes may be waiting for others, they stop, so that those get to run."""
        top, lanes = self.code[end.targets[0]], group.lanes
        loop = top.loop
        assert loop
        is_waiting = bool(loop.polls)
        if loop.retries:  # While some get through on each lap, those wait for the rest, and all go on together.
            is_waiting, self._retrying = lanes.count >= self._retrying, lanes.count
        if pc < loop.first:
            if self.watchdog.watching:
                self.watchdog.enter(lanes, loop)
            if top.criterion and loop.question:
                given = {each: group[each] for each in top.criterion.given}
                self.machine.tell(
                    "begins_to_wait", Step(self.batch, lanes, loop.question, self.machine.time, given, {})
                )
            return False
        if loop.polls:
            self._polls += is_waiting
            self.lane_polls += lanes.count
        self.pc = loop.first
        if not (self._polls % _PATIENCE == 0 if loop.counted else self.watchdog.lap(group, loop) or is_waiting):
            return False
        self._save(group, top.live)
        self.spinners.give_way(top, loop, group, may_sleep=not self.is_watched)
        return True

    def _waits(self, group: Group, pc: int, basic: Decoded) -> bool:
        """Unless the group passes the barrier, gate or collective at once."""
        kind = type(basic.end)
        meeting: Any = self.barriers if kind is ir.Barrier else self.gates if kind is ir.Await else self.collectives
        if meeting.arrive(group, pc, basic.end):
            return False
        self._save(group, basic.live_waiting)
        self.running = None
        meeting.wait(pc, group.lanes)
        if kind is not ir.Await and self.spinners.have_news and not self.watchdog.watching:
            self._put_off = [self._release, self._rouse]  # The next link of a chain goes first, so all go on together.
        else:
            meeting.release()
        return True

    def resume(self, group: Group, pc: int) -> None:
        """Lets lanes go that waited at the end of this basic block."""
        target = self.code[pc].end.targets[0]
        self.registers.reserve(self.code[pc].live_waiting, -group.lanes.count)
        self.registers.save(group, self.code[target].live)
        self.park(target, group.lanes)

    def exit(self, lanes: Lanes, end: Any) -> None:
        if end.error or end.unheard:
            self.machine.tell("failed" if end.error else "stopped", self.event(Event, lanes, end))
        self.alive -= lanes.count
        self._exited.append(lanes)
        self.running, self._polls = None, 0
        if self.gates:
            self.gates.stirred = True
            self.machine.tell("exited", self.event(Event, lanes, end))
        if self.collectives.waiting or self.barriers.waiting:
            self._release()

    def _save(self, group: Group, live: Live) -> None:
        self.registers.save(group, live)
        self.registers.reserve(live, group.lanes.count)

    def park(self, pc: int, lanes: Lanes) -> None:
        if (basic := self.code[pc]).only_exits and not self.is_watched:
            return self.exit(lanes, basic.end)
        self.registers.reserve(basic.live, lanes.count)
        self.queue.add(pc, lanes)

    def event(self, kind: type[E], lanes: Lanes, instruction: ir.Instruction, *details: Any) -> E:
        self.machine.time += 1
        return kind(self.batch, lanes, instruction, self.machine.time, *details)

    def show(self, group: Group, instruction: ir.Instruction, registers: tuple[ir.Register, ...]) -> None:
        tainted = self.tainted.intersection(registers)
        undefined = {each: codes != 0 for each in tainted if any_of(codes := group.taint(each))} if tainted else {}
        values = {register: group[register] for register in registers}
        step = Step(self.batch, group.lanes, instruction, self.machine.time, values, undefined)
        for notify in self.machine.step_listeners:
            notify(step)

    @cached_property
    def addresses(self) -> AddressSpace:
        return AddressSpace(self.buffers)

    def alive_flags(self) -> np.ndarray:
        """For each lane of the wave, by number."""
        if self._alive_flags is None:
            self._alive_flags = np.ones(self.whole.count, np.bool_)
            self._alive_per_block = self.whole.per_block()
        while self._exited:
            self._alive_flags[(lanes := self._exited.pop()).ids] = False
            self._alive_per_block = self._alive_per_block - lanes.per_block()
        return self._alive_flags

    def alive_per_block(self) -> np.ndarray:
        self.alive_flags()
        return self._alive_per_block

    def waiting_parts(self) -> list[Lanes]:
        return [
            *self.collectives.parts(),
            *(self.gates.waiting.values() if self.gates else ()),
            *(part for parts in self.barriers.waiting.values() for part in parts),
        ]

    def places(self) -> list[Place]:
        """Where all live lanes stand."""
        moving: dict[int, list[Lanes]] = {}
        running = [(self.pc, self.running)] if self.running else []
        for pc, lanes in [*self.queue, *self.spinners.places(), *running]:
            moving.setdefault(pc, []).append(lanes)
        return [
            *(self.event(Place, union(moving[pc], self.whole), self._landmark(pc), False) for pc in sorted(moving)),
            *self.collectives.places(),
            *self.barriers.places(),
            *(self.gates.places() if self.gates else ()),
        ]

    def _landmark(self, pc: int) -> ir.Instruction:
        basic = self.code[pc]
        return self.code[basic.loop.last].end if basic.loop else next(iter(basic.steps), basic.end)

    def release_memory(self) -> None:
        """The wave's parts refer to each other, and its arrays are too big to wait for the cycle collector."""
        del self.registers, self.barriers, self.collectives, self.gates, self.watchdog, self.spinners
        del self.views, self.latest_run, self.buffers, self.kept, self._put_off, self._exited, self._alive_flags
