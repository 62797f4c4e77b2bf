"""Works out what a race's author meant to write, and so why it is wrong and what is likely to mend it."""

from collections.abc import Sequence
from itertools import permutations, product
from typing import NamedTuple

from simt.checks.races.check import Clash
from simt.ir.dataflow import inputs_by_register, reaching
from simt.ir.geometry import Thread
from simt.ir.instructions import Atomic, Collective, Fence, Indexed, Instruction, Load, Store, Update
from simt.ir.program import Space
from simt.limits import WARP_SIZE
from simt.reports.flow import Flow, is_barrier, is_grid_sync, is_syncwarp
from simt.reports.gaps import Gap, Gaps, line_of, where
from simt.reports.naming import Scene

_SWAPS = (Update.CAS, Update.EXCH)


class Lesson(NamedTuple):
    why: str
    fix: str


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
        self._in_block = Gaps(self._flow, self._colliding, is_barrier, self._say.barrier, "thread of the block")
        self._plain_signals = [clash for clash in clashes if self._plain_signal(clash)]

    def lesson(self, bug: list[Clash]) -> tuple[Clash, Lesson]:
        """The clash that shows the bug best, and the words for it."""
        copying = [
            clash for clash in bug if clash.first.instruction.asynchronous or clash.second.instruction.asynchronous
        ]
        if copying and (self._in_one_block(clash := max(copying, key=lambda each: each.in_flight)) or clash.in_flight):
            return clash, self._beside_a_copy(clash)
        for diagnose in (
            *(self._narrow_scope, self._in_a_cluster, self._overlaid, self.twins),
            *(self._plain_signal, self._behind_a_plain_signal, self._broken_hand_off),
            *(self._lost_update, self._collision, self._beside_atomics, self._across_blocks, self._volatile_warp),
        ):
            for clash in bug:
                if lesson := diagnose(clash):
                    return clash, lesson
        return self._missing_barrier(bug)

    def share_a_barrier(self, one: Clash, other: Clash) -> bool:
        first, second = (self._in_block.of(clash) if self._in_one_block(clash) else None for clash in (one, other))
        return bool(first and second and self._in_block.overlap(first, second))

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
                f"Before {line_of(b)}, wait for the copy of {line_of(a)}: commit its group and wait for that, "
                "counting the later groups, or wait at its cuda::barrier. If another thread started it, "
                f"{self._say.barrier} must follow.",
            )
        if a.asynchronous:
            return Lesson(
                "A wait for a group covers only the copies of the thread that waits.",
                f"Call {self._say.barrier} after the wait and before {line_of(b)}, {self._in_block.everyone}.",
            )
        return Lesson(
            "The buffer is reused too soon: the copy can land while another thread still needs what was there.",
            f"Call {self._say.barrier} {where(Gap(a, b))}, {self._in_block.everyone}; with a cuda::pipeline, "
            "release the stage first.",
        )

    def _in_a_cluster(self, clash: Clash) -> Lesson | None:
        is_shared = any(each.buffer == clash.buffer and each.space is Space.SHARED for each in self._setup.arrays)
        if self._in_one_block(clash) or not is_shared:
            return None
        gap = Gap(clash.first.instruction, clash.second.instruction)
        return Lesson(
            f"The blocks of a cluster run at their own pace, and {self._say.barrier} orders only the threads of one.",
            f"Have every thread of the cluster call cluster.sync() {where(gap)}.",
        )

    def twins(self, clash: Clash) -> Lesson | None:
        """The index comes from a thread's coordinates, but from none of those in which the two threads differ."""
        program, geometry = self._setup.program, self._setup.geometry
        one, other = (_coordinates(geometry.thread(touch.thread)) for touch in (clash.first, clash.second))
        read = {arg for each in program.instructions() for arg in each.args}
        used = {name for name in one if program.specials.get(name) in read}
        differing = [name for name in one if one[name] != other[name]]
        address = reaching(self._inputs, clash.first.instruction.address_args)
        has_other_clues = (
            self._flow.has(lambda each: isinstance(each, Atomic | Collective)) or "laneid" in program.specials
        )
        if has_other_clues or not (differing and used.isdisjoint(differing)):
            return None
        if not any(program.specials[name] in address for name in used):
            return None
        name, axis = differing[0], differing[0][-1]
        return Lesson(
            f"The two differ only in {' and '.join(differing)}, which the kernel never uses, so they do the same work.",
            f"Bring {name} into the index, as in blockIdx.{axis} * blockDim.{axis} + threadIdx.{axis}; or launch with "
            f"a size of 1 along {axis} of the {'grid' if name.startswith('block') else 'block'}.",
        )

    def _overlaid(self, clash: Clash) -> Lesson | None:
        names = {clash.first.instruction.array, clash.second.instruction.array}
        dynamic = {each.name for each in self._setup.program.allocations if each.size is None}
        if len(names) == 1 or not names <= dynamic or not isinstance(clash.first.instruction, Store):
            return None
        return Lesson(
            "All dynamic shared arrays start at the same byte, so these two overlap.",
            f"Slice them so that each has bytes of its own; or, if they are meant to overlap, call {self._say.barrier} "
            f"between {line_of(clash.first.instruction)} and {line_of(clash.second.instruction)}.",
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
        return spins and (atomic.update in _SWAPS or self._only_reads(atomic) or atomic not in self._flow.after(access))

    def _only_reads(self, atomic: Atomic) -> bool:
        return self._setup.program.constants.get(atomic.operands[0]) == 0 and atomic.update is not Update.AND

    def _missing_fence(self, clash: Clash, *gaps: Gap) -> Lesson:
        fences = [self._flow.between(*gap, Fence) for gap in gaps]
        if bare := [gap for gap, found in zip(gaps, fences, strict=True) if not found]:
            return Lesson(
                "An atomic orders only its own cell: other data needs a fence before the signal and after the wait.",
                f"Call {self._say.fence} {', and '.join(map(where, bare))}.",
            )
        narrow = [found[0] for found in fences if not any(fence.device_wide for fence in found)]
        if narrow and not self._in_one_block(clash):
            return Lesson(
                f"{self._say.block_fence} orders accesses only for the threads of one block.",
                f"Call {self._say.fence} instead on {' and '.join(line_of(fence) for fence in narrow)}.",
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
            store in self._colliding and store in self._flow.after(load, is_barrier)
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
            f"The atomic on {line_of(narrow[0])} has a block's scope, so to another block it is not atomic.",
            f"Give it the device's scope, as {self._say.atomic_add} has; or give each block its own cell.",
        )

    def _plain_signal(self, clash: Clash) -> Lesson | None:
        """A lock or a flag that is waited for, or passed on, with a plain access."""
        for one, other in permutations((clash.first.instruction, clash.second.instruction)):
            if self._spins_on(one):
                sets = f", and set it on {line_of(other)} with {self._say.atomic_exchange}" * isinstance(other, Store)
                return Lesson(
                    "A plain load is not a way to wait: the compiler may read the cell only once.",
                    f"Read the flag on {line_of(one)} with an atomic, such as {self._say.atomic_add} of 0{sets}.",
                )
            if isinstance(one, Atomic) and isinstance(other, Store) and self._answers(other, one):
                return Lesson(
                    "A plain store is not ordered with other threads' atomics on the same cell.",
                    f"Store with {self._say.atomic_exchange} on {line_of(other)}, "
                    f"after a {self._say.fence} if it releases a lock or raises a flag.",
                )
        return None

    def _answers(self, store: Store, atomic: Atomic) -> bool:
        """Whether the store is what the atomic looks for. One that only sets the cell up is not."""
        waits = atomic.observes and self._is_a_wait(atomic, store)
        if store in self._flow.after(atomic):
            return waits or atomic.update is Update.CAS
        return waits and self._only_reads(atomic)

    def _behind_a_plain_signal(self, clash: Clash) -> Lesson | None:
        """Data that a lock or a flag would protect, if that did not race itself."""
        flow, data = self._flow, (clash.first.instruction, clash.second.instruction)
        for signal in self._plain_signals:
            ends = signal.first.instruction, signal.second.instruction
            for (wait, post), (before, behind) in product(permutations(ends), permutations(data)):
                gaps = Gap(before, post), Gap(wait, behind)
                is_between = all(flow.place[a] < flow.place[b] and b in flow.after(a) for a, b in gaps)
                if is_between and signal is not clash and not isinstance(wait, Store) and not isinstance(post, Load):
                    plain = post if isinstance(wait, Atomic) else wait
                    bare = [where(gap) for gap in gaps if not flow.between(*gap, Fence)]
                    return Lesson(
                        f"The lock or flag that should order them has a race of its own, on {line_of(plain)}.",
                        "Mend that one first." + f" Also call {self._say.fence} {', and '.join(bare)}." * bool(bare),
                    )
        return None

    def _beside_atomics(self, clash: Clash) -> Lesson | None:
        pair = clash.first.instruction, clash.second.instruction
        atomic = next((each for each in pair if isinstance(each, Atomic)), None)
        plain = pair[0] if atomic is pair[1] else pair[1]
        if atomic and isinstance(plain, Load) and atomic in self._flow.after(plain, is_barrier):
            peeks = self._flow.place[plain] < self._flow.place[atomic] and not self._flow.has(is_barrier)
            if atomic.update in _SWAPS or (peeks and self._same_cell(plain, atomic)):
                return Lesson(
                    "A plain load is not ordered with other threads' atomics on the cell, so its value may be stale.",
                    f"Go by the value that the atomic returns, or read on {line_of(plain)} with an atomic too, such as "
                    f"{self._say.atomic_add} of 0.",
                )
        if atomic and not self._in_one_block(clash) and not self._flow.has(is_grid_sync):
            if isinstance(plain, Store):
                return Lesson(
                    self._blocks_are_free, "Set the cell before the launch, on the host or in another kernel."
                )
            fix = "Read the result after the launch, on the host or in another kernel."
            return Lesson(self._blocks_are_free, fix + self._own_update(clash))
        return None

    def _same_cell(self, one: Indexed, other: Indexed) -> bool:
        """Within one thread, as far as the text shows."""
        constants = self._setup.program.constants
        first, second = (
            [each if each not in constants else (constants[each],) for each in access.address_args]
            for access in (one, other)
        )
        return first == second

    def _own_update(self, clash: Clash) -> str:
        """A thread that reads back the cell that it updated may want a ticket, which no barrier gives it."""
        for atomic, load in permutations((clash.first.instruction, clash.second.instruction)):
            if isinstance(atomic, Atomic) and isinstance(load, Load) and self._same_cell(atomic, load):
                return " For the value that a thread's own atomic found, use what the atomic returns."
        return ""

    def _across_blocks(self, clash: Clash) -> Lesson | None:
        if self._in_one_block(clash) or self._flow.has(is_grid_sync):
            return None
        if all(isinstance(touch.instruction, Store) for touch in (clash.first, clash.second)):
            return Lesson(
                self._blocks_are_free,
                "Let one thread store in each cell (check the indices), or split the work into two launches.",
            )
        return Lesson(
            self._blocks_are_free,
            f"Write to a separate array, or split the work into two launches, or use {self._say.grid_barrier}.",
        )

    def _missing_barrier(self, bug: list[Clash]) -> tuple[Clash, Lesson]:
        """Of the narrowest kind that will do, among those that the kernel uses."""
        flow, say = self._flow, self._say
        if apart := [clash for clash in bug if not self._in_one_block(clash)]:
            gaps = Gaps(flow, self._colliding, is_grid_sync, say.grid_barrier, "thread of the grid")
            return apart[0], Lesson(self._blocks_are_free, gaps.fix(bug))
        if flow.has(is_syncwarp) and not flow.has(is_barrier) and all(map(self._in_one_warp, bug)):
            gaps = Gaps(flow, self._colliding, is_syncwarp, say.warp_barrier, "lane of the warp")
            fix = gaps.fix(bug)
            if not any(map(gaps.of, bug)) and any(map(self._in_block.of, bug)):
                fix = f"A {say.warp_barrier} stands between them, but orders only the lanes in its mask. Name both."
        else:
            fix = self._in_block.fix(bug)
        return bug[0], Lesson(self._why_in_a_block(bug[0]), fix + self._own_update(bug[0]))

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

    def _spins_on(self, load: Indexed) -> bool:
        """Whether a loop does nothing but read one cell until it changes. A search moves on from cell to cell."""
        for loop in self._setup.analysis.loops.values():
            inside = [each for block in self._setup.program.code[loop.first : loop.last + 1] for each in block]
            only_reads = not any(isinstance(each, Store | Atomic) for each in inside)
            is_idle = loop.reads_memory and not loop.counted and only_reads and load in inside
            if is_idle and reaching(inputs_by_register(inside), load.address_args).isdisjoint(loop.state):
                return True
        return False

    def _why_in_a_block(self, clash: Clash) -> str:
        if self._in_one_warp(clash):
            return "The lanes of a warp need not run in lockstep, so either access can come first."
        if self._flow.has(is_syncwarp):
            return f"Warps run at their own pace, and {self._say.warp_barrier} orders only the lanes of one warp."
        return "Warps run at their own pace, so either access can come first."


def _coordinates(thread: Thread) -> dict[str, int]:
    registers = {"blockIdx": thread.block_idx, "threadIdx": thread.thread_idx}
    return {f"{name}.{axis}": i for name, idx in registers.items() for axis, i in zip("xyz", idx, strict=False)}
