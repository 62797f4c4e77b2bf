"""Works out what a race's author meant to write, and so why it is wrong and what is likely to mend it."""

from collections.abc import Sequence
from typing import NamedTuple

from simt.checks.races.check import Clash
from simt.ir.dataflow import inputs_by_register, reaching
from simt.ir.instructions import Atomic, Collective, Fence, Indexed, Instruction, Load, Store, Update, WarpCall
from simt.ir.loops import Loop
from simt.ir.program import Space
from simt.limits import WARP_SIZE
from simt.reports.flow import Flow
from simt.reports.naming import Scene

_EVERYONE = "where every thread of the block reaches it"


class Lesson(NamedTuple):
    why: str
    fix: str


class Gap(NamedTuple):
    """A stretch of a thread's path that needs a barrier. In a loop, `end` may stand before `start`."""

    start: Instruction
    end: Instruction


class Teacher:
    """`same_value_stores` are no races, but they too show that threads share a cell."""

    def __init__(self, scene: Scene, clashes: Sequence[Clash], same_value_stores: Sequence[Clash]) -> None:
        self._setup, self._say, self._width = scene.setup, scene.language, scene.setup.geometry.threads
        self._blocks_are_free = (
            f"Blocks run in any order, and {self._say.barrier} orders only the threads of one block."
        )
        self._flow = Flow(scene.setup.program)
        self._inputs = inputs_by_register(scene.setup.program.instructions())
        self._colliding = {
            clash.first.instruction
            for clash in (*clashes, *same_value_stores)
            if clash.first.instruction is clash.second.instruction
            and (clash.simultaneous or not self._barrier_could_help(clash))
        }

    def lesson(self, bug: list[Clash]) -> tuple[Clash, Lesson]:
        """The clash that shows the bug best, and the words for it."""
        copying = [
            clash for clash in bug if clash.first.instruction.asynchronous or clash.second.instruction.asynchronous
        ]
        if copying and (self._in_one_block(clash := max(copying, key=lambda each: each.in_flight)) or clash.in_flight):
            return clash, self._beside_a_copy(clash)
        diagnoses = self._overlaid, self._broken_hand_off, self._lost_update, self._collision, self._beside_atomics
        for diagnose in (self._narrow_scope, self._in_a_cluster, *diagnoses, self._across_blocks, self._volatile_warp):
            for clash in bug:
                if lesson := diagnose(clash):
                    return clash, lesson
        return bug[0], Lesson(self._why_in_a_block(bug[0]), self._barriers(bug))

    def share_a_barrier(self, one: Clash, other: Clash) -> bool:
        gaps = self._gap(one), self._gap(other)
        return bool(gaps[0] and gaps[1] and self._overlap(gaps[0], gaps[1]))

    def _in_one_block(self, clash: Clash) -> bool:
        return clash.first.thread // self._width == clash.second.thread // self._width

    def _barrier_could_help(self, clash: Clash) -> bool:
        """Between two runs of one instruction."""
        return self._in_one_block(clash) and clash.first.instruction in self._flow.after(clash.first.instruction)

    def _beside_a_copy(self, clash: Clash) -> Lesson:
        a, b = clash.first.instruction, clash.second.instruction
        if clash.in_flight and a is b and clash.first.time == clash.second.time:
            return Lesson("The copies have one target, and land in any order.", "Give each thread its own target.")
        if clash.in_flight:
            return Lesson(
                "A copy goes on by itself. Until a wait covers it, not even the thread that started it can use its "
                "target or change its source. A barrier is no such wait.",
                f"Before {_line(b)}, wait for the copy of {_line(a)}: commit its group and wait for that, counting the "
                f"later groups, or wait on its barrier. If another thread started it, {self._say.barrier} must follow.",
            )
        if a.asynchronous:
            return Lesson(
                "A wait for a group covers only the copies of the thread that waits.",
                f"Call {self._say.barrier} after the wait and before {_line(b)}, {_EVERYONE}.",
            )
        return Lesson(
            "The buffer is reused too soon: the copy can land while another thread still needs what was there.",
            f"Call {self._say.barrier} {_where(Gap(a, b))}, {_EVERYONE}; in a pipeline, release the stage first.",
        )

    def _in_a_cluster(self, clash: Clash) -> Lesson | None:
        is_shared = any(each.buffer == clash.buffer and each.space is Space.SHARED for each in self._setup.arrays)
        if self._in_one_block(clash) or not is_shared:
            return None
        gap = Gap(clash.first.instruction, clash.second.instruction)
        return Lesson(
            f"The blocks of a cluster run at their own pace, and {self._say.barrier} orders only the threads of one.",
            f"Have every thread of the cluster call cluster.sync() {_where(gap)}.",
        )

    def _overlaid(self, clash: Clash) -> Lesson | None:
        names = {clash.first.instruction.array, clash.second.instruction.array}
        dynamic = {each.name for each in self._setup.program.allocations if each.size is None}
        if len(names) == 1 or not names <= dynamic or not isinstance(clash.first.instruction, Store):
            return None
        return Lesson(
            "All dynamic shared arrays start at the same byte, so these two overlap.",
            f"Slice them so that each has bytes of its own; or, if they are meant to overlap, call {self._say.barrier} "
            f"between {_line(clash.first.instruction)} and {_line(clash.second.instruction)}.",
        )

    def _broken_hand_off(self, clash: Clash) -> Lesson | None:
        a, b, flow = clash.first.instruction, clash.second.instruction, self._flow
        if isinstance(a, Atomic) or isinstance(b, Atomic):
            return None
        waits = [each for each in flow.all(Atomic) if each.observes and b in flow.after(each)]
        if self._in_one_block(clash):  # There an atomic is more often a ticket, and a barrier is what is missing.
            waits = [each for each in waits if self._is_a_wait(each, b)]
        for wait in reversed(waits):
            for signal in sorted(flow.all(Atomic), key=lambda each: each.observes):
                if signal.args[0] == wait.args[0] and signal in flow.after(a) and flow.place[signal] > flow.place[a]:
                    return self._missing_fence(clash, Gap(a, signal), Gap(wait, b))
        return None

    def _is_a_wait(self, atomic: Atomic, access: Instruction) -> bool:
        after = self._flow.after(atomic)
        spins = atomic in after and self._setup.analysis.polls
        only_reads = self._setup.program.constants.get(atomic.operands[0]) == 0 and atomic.update is not Update.AND
        locks = atomic.update in (Update.CAS, Update.EXCH)
        return spins and (locks or only_reads or atomic not in self._flow.after(access))

    def _missing_fence(self, clash: Clash, *gaps: Gap) -> Lesson:
        fences = [self._flow.between(*gap, Fence) for gap in gaps]
        if bare := [gap for gap, found in zip(gaps, fences, strict=True) if not found]:
            return Lesson(
                "An atomic orders only its own cell: other data needs a fence before the signal and after the wait.",
                f"Call {self._say.fence} {', and '.join(map(_where, bare))}.",
            )
        narrow = [found[0] for found in fences if not any(fence.device_wide for fence in found)]
        if narrow and not self._in_one_block(clash):
            return Lesson(
                f"{self._say.block_fence} orders accesses only for the threads of one block.",
                f"Call {self._say.fence} instead on {' and '.join(_line(fence) for fence in narrow)}.",
            )
        return Lesson(
            "A lock or flag orders only what comes before its signal with what comes after the wait for that signal.",
            "Check that both threads use the same lock or flag, and make both accesses under it. If one thread "
            f"signals or waits for its whole block, {self._say.barrier} must stand between it and the others' "
            "accesses.",
        )

    def _lost_update(self, clash: Clash) -> Lesson | None:
        load, store = sorted((clash.first.instruction, clash.second.instruction), key=lambda x: isinstance(x, Store))
        if not (isinstance(load, Load) and isinstance(store, Store)):
            return None
        same_cell = load.span.text == store.span.text
        crowded = store in self._colliding or not self._barrier_could_help(clash)
        if not (same_cell and crowded and self._depends(store, load)):
            return None
        return Lesson(
            "Each thread reads the old value and then writes a new one, so one update can erase another.",
            f"Update in one step with an atomic, such as {self._say.atomic_add} or {self._say.atomic_max}; "
            "or give each thread its own cell.",
        )

    def _depends(self, store: Indexed, load: Indexed) -> bool:
        """By its value, or as in `if x > best[0]: best[0] = x`."""
        return load.results[0] in reaching(self._inputs, store.operands) or (
            store in self._colliding and store in self._flow.after(load, past_barriers=False)
        )

    def _collision(self, clash: Clash) -> Lesson | None:
        if clash.first.instruction is not clash.second.instruction or clash.first.instruction not in self._colliding:
            return None
        return Lesson(
            "The threads store different values, and the one that happens to come last wins.",
            "Give each thread its own cell (check the index), or let only one thread store.",
        )

    def _narrow_scope(self, clash: Clash) -> Lesson | None:
        atomics = [each for each in (clash.first.instruction, clash.second.instruction) if isinstance(each, Atomic)]
        narrow = [each for each in atomics if not each.device_wide]
        if len(atomics) < 2 or not narrow:
            return None
        return Lesson(
            f"The atomic on {_line(narrow[0])} has a block's scope, so to another block it is not atomic.",
            f"Give it the device's scope, as {self._say.atomic_add} has; or give each block its own cell.",
        )

    def _beside_atomics(self, clash: Clash) -> Lesson | None:
        pair = clash.first.instruction, clash.second.instruction
        atomic = next((each for each in pair if isinstance(each, Atomic)), None)
        plain = pair[0] if atomic is pair[1] else pair[1]
        loops = self._setup.analysis.loops.values()
        if atomic and plain in self._flow.after(plain) and any(self._spins_on(loop, plain) for loop in loops):
            return Lesson(
                "A plain load is not a way to wait: the compiler may read the cell only once.",
                f"Read the flag on {_line(plain)} with an atomic, such as {self._say.atomic_add} of 0.",
            )
        is_swap = atomic is not None and atomic.update is Update.CAS
        if atomic and is_swap and isinstance(plain, Store) and plain in self._flow.after(atomic):
            return Lesson(
                "A plain store is not ordered with other threads' atomics on the same cell.",
                f"Store with {self._say.atomic_exchange} on {_line(plain)}, "
                f"after a {self._say.fence} if it releases a lock.",
            )
        if is_swap and isinstance(plain, Load) and atomic in self._flow.after(plain, past_barriers=False):
            return Lesson(
                "A plain load is not ordered with other threads' swaps on the same cell, so its value may be stale.",
                f"Go by the value that the swap returns, or read on {_line(plain)} with an atomic, such as "
                f"{self._say.atomic_add} of 0.",
            )
        if atomic and not self._in_one_block(clash):
            when = "Set the cell before" if isinstance(plain, Store) else "Read the result after"
            return Lesson(self._blocks_are_free, f"{when} the launch, on the host or in another kernel.")
        return None

    def _across_blocks(self, clash: Clash) -> Lesson | None:
        if self._in_one_block(clash):
            return None
        return Lesson(
            self._blocks_are_free,
            f"Write to a separate array, or split the work into two launches, or use {self._say.grid_barrier}.",
        )

    def _volatile_warp(self, clash: Clash) -> Lesson | None:
        a, b = clash.first.instruction, clash.second.instruction
        if not (a.volatile and b.volatile and self._in_one_warp(clash)):
            return None
        return Lesson(
            "`volatile` was enough while a warp's lanes ran in lockstep. Since Volta they need not.",
            f"In each step, read into a variable, call {self._say.warp_barrier}, write, and call it again; or pass the "
            f"values by shuffles. If several warps take part, call {self._say.barrier} instead.",
        )

    def _in_one_warp(self, clash: Clash) -> bool:
        return len({touch.thread % self._width // WARP_SIZE for touch in (clash.first, clash.second)}) == 1

    def _spins_on(self, loop: Loop, load: Instruction) -> bool:
        inside = [each for block in self._setup.program.code[loop.first : loop.last + 1] for each in block]
        only_reads = not any(isinstance(each, Store | Atomic) for each in inside)
        return loop.reads_memory and not loop.counted and only_reads and load in inside

    def _why_in_a_block(self, clash: Clash) -> str:
        if self._in_one_warp(clash):
            return "The lanes of a warp need not run in lockstep, so either access can come first."
        if any(each.call is WarpCall.SYNC for each in self._flow.all(Collective)):
            return f"Warps run at their own pace, and {self._say.warp_barrier} orders only the lanes of one warp."
        return "Warps run at their own pace, so either access can come first."

    def _gap(self, clash: Clash) -> Gap | None:
        """From the access that ran first to the other, unless only the opposite path is free of barriers."""
        a, b = clash.first.instruction, clash.second.instruction
        if self._in_one_block(clash) and not (a is b and a in self._colliding):
            for start, end in ((a, b), (b, a)):
                if end in self._flow.after(start, past_barriers=False):
                    return Gap(start, end)
        return None

    def _overlap(self, one: Gap, other: Gap) -> Gap | None:
        """The part of both where one barrier would do."""
        place = self._flow.place
        wrapping = [gap for gap in (one, other) if place[gap.start] >= place[gap.end]]
        start, end = max(one.start, other.start, key=place.__getitem__), min(one.end, other.end, key=place.__getitem__)
        if len(wrapping) == 2:
            return Gap(start, end) if start in self._flow.after(end) and end in self._flow.after(start) else None
        apart = place[start] < place[end] and (start.span.line != end.span.line or one == other)
        return Gap(start, end) if not wrapping and apart else None

    def _barriers(self, bug: list[Clash]) -> str:
        gaps: list[Gap] = []
        for gap in filter(None, map(self._gap, bug)):
            for number, other in enumerate(gaps):
                if both := self._overlap(gap, other):
                    gaps[number] = both
                    break
            else:
                gaps.append(gap)
        if not gaps:
            a, b = sorted((bug[0].first.instruction, bug[0].second.instruction), key=self._flow.place.__getitem__)
            return (
                f"{_line(a).capitalize()} and {_line(b)} are on different branches. Finish the one that must come "
                f"first, call {self._say.barrier} {_EVERYONE}, then do the other."
            )
        if any(self._flow.place[start] >= self._flow.place[end] for start, end in gaps):
            gaps = [gap for gap in gaps if not self._within_own_update(gap)]
        gaps.sort(key=lambda gap: self._flow.place[gap.start])
        return " ".join(dict.fromkeys(map(self._barrier_in, gaps)))

    def _within_own_update(self, gap: Gap) -> bool:
        """From reading a cell to writing it back. The cell is the thread's own for that trip of the loop."""
        start, end = gap
        forward = isinstance(start, Load) and self._flow.place[start] < self._flow.place[end]
        later = (store for store in self._flow.all(Store) if self._flow.place[store] >= self._flow.place[end])
        return forward and start in self._flow.after(end) and any(store.span.text == start.span.text for store in later)

    def _barrier_in(self, gap: Gap) -> str:
        start, end = gap
        if _line(start) == _line(end) and self._flow.place[start] < self._flow.place[end]:
            steps = "read into a variable" if isinstance(start, Load) else "make the first access"
            then = "write" if isinstance(end, Store) else "make the second"
            return f"Split {_line(start)}: {steps}, call {self._say.barrier} {_EVERYONE}, then {then}."
        return f"Call {self._say.barrier} {_where(gap)}, {_EVERYONE}."


def _line(instruction: Instruction) -> str:
    return f"line {instruction.span.line}"


def _where(gap: Gap) -> str:
    start, end = gap.start.span, gap.end.span
    if start.source.function != end.source.function:
        return f"between line {start.line} (in {start.source.function}) and line {end.line} (in {end.source.function})"
    if start.line < end.line:
        return f"between line {start.line} and line {end.line}"
    return f"after line {start.line}, before {'it' if start.line == end.line else f'line {end.line}'} runs again"
