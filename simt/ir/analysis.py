"""Facts about a program that hold on every path: live registers, loops, and which memory it may touch."""

from collections import Counter, defaultdict
from functools import cached_property

from simt.ir.dataflow import inputs_by_register, live_registers, reaching
from simt.ir.instructions import (
    NOWHERE,
    Arrive,
    Atomic,
    Await,
    Barrier,
    Compute,
    Fence,
    Indexed,
    Instruction,
    Load,
    Locate,
    MapRank,
    Move,
    Register,
    Resolve,
    Select,
    Store,
    Unset,
    Update,
)
from simt.ir.loops import MEETINGS, Loop, find_loops
from simt.ir.opcodes import Op
from simt.ir.program import Program, Space


class Analysis:
    def __init__(self, program: Program) -> None:
        self.program = program
        self._instructions = list(program.instructions())
        self.live = live_registers(program.code)
        self.has_fences = any(isinstance(each, Fence) for each in self._instructions)
        self.syncs_grid = any(isinstance(each, Barrier) and each.whole_grid for each in self._instructions)
        self.maps = any(isinstance(each, MapRank) for each in self._instructions)  # It may use a neighbour's memory.
        self.has_gates = self.maps or any(isinstance(each, Arrive | Await) for each in self._instructions)
        self.has_copies = any(isinstance(each, Indexed) and each.asynchronous for each in self._instructions)
        self.has_block_atomics = any(isinstance(each, Atomic) and not each.device_wide for each in self._instructions)
        self.alignment = max((each.alignment for each in self._instructions if isinstance(each, Indexed)), default=1)
        self.loops = find_loops(program.code, self.live)
        self.polls = any(loop.polls and not loop.counted for loop in self.loops.values())
        self.waits = any(loop.waits for loop in self.loops.values())
        has_polls = any(loop.polls for loop in self.loops.values())
        self.meets = has_polls or any(isinstance(each, MEETINGS) for each in self._instructions)  # Lanes may wait.

    @cached_property
    def fixed(self) -> set[Register]:
        """The registers that have one value for a whole launch."""
        program = self.program
        return {*program.constants, *program.parameters, *(each.register for each in program.allocations)}

    @cached_property
    def steady(self) -> set[Register]:
        """The registers that depend on nothing but coordinates, arguments and constants, so are often as they were."""
        program, writes = self.program, Counter(result for each in self._instructions for result in each.results)
        steady = {*self.fixed, *program.specials.values()}
        for each in self._instructions:
            is_pure = isinstance(each, Compute | Select | Locate) or type(each) is Move
            if is_pure and steady.issuperset(each.args) and all(writes[result] == 1 for result in each.results):
                steady.update(each.results)
        return steady

    @cached_property
    def signals(self) -> set[int]:
        """The basic blocks with an atomic that is no poll, and so may be what others wait for."""
        polls = {each for loop in self.loops.values() for each in loop.polls}
        signals = {each for each in self._instructions if isinstance(each, Atomic)}.union(self.volatile_flags) - polls
        return {pc for pc, block in enumerate(self.program.code) if not signals.isdisjoint(block)}

    @cached_property
    def next_signals(self) -> list[int]:
        """For each basic block, the lowest of the `signals` that lanes there may yet come to. Past the last if none."""
        end = len(self.program.code)
        return [min((each for each in self.signals if each >= self._lowest_from(pc)), default=end) for pc in range(end)]

    @cached_property
    def first_contact(self) -> int:
        """Until lanes come to this basic block, none can learn of another but at a barrier."""
        touching = (
            pc
            for pc, block in enumerate(self.program.code)
            if any(
                isinstance(each, Atomic | Arrive | Await) or (isinstance(each, Indexed) and each.volatile)
                for each in block
            )
        )
        return self._lowest_from(next(touching, 0))

    @cached_property
    def can_signal(self) -> bool:
        return any(kind is Atomic for kind in self.acts_as.values()) or self.has_gates

    def _lowest_from(self, pc: int) -> int:
        for loop in sorted(self.loops.values(), key=lambda loop: -loop.first):
            pc = loop.first if loop.first <= pc <= loop.last else pc
        return pc

    @cached_property
    def _copies(self) -> dict[Register, list[Register]]:
        """For each register that only passes values on, the registers that it may have them from."""
        copies = inputs_by_register(each for each in self._instructions if isinstance(each, Move))
        for each in self._instructions:
            if isinstance(each, Select):
                copies[each.results[0]] += each.args[1:]
            elif isinstance(each, Compute) and each.operation.op in (Op.CONVERT, Op.BITCAST):
                copies[each.results[0]] += each.args
        return copies

    @cached_property
    def targets(self) -> dict[Indexed, set[Register | None]]:
        """For each access, the registers of the array parameters and allocations that it may reach.

        None stands for all other memory. If the buffer's number came from memory or an address, it may be any at all.
        """
        program = self.program
        roots: set[Register | None] = {*program.array_parameters, *(each.register for each in program.allocations)}
        passed_on = self._copies.keys() - {
            result for each in self._instructions if isinstance(each, Load | Resolve) for result in each.results
        }
        unset = {each.results[0] for each in self._instructions if isinstance(each, Unset)}
        harmless = unset | {register for register, value in program.constants.items() if value == NOWHERE}
        targets: dict[Indexed, set[Register | None]] = {}
        for each in self._instructions:
            if isinstance(each, Load | Store | Atomic):
                sources = reaching(self._copies, each.args[:1]) - passed_on - harmless
                targets[each] = {*sources} if sources <= roots else {*roots, None}
        return targets

    @cached_property
    def uses(self) -> dict[Register | None, set[type[Indexed]]]:
        """The kinds of access that may reach each of the `targets`."""
        uses: dict[Register | None, set[type[Indexed]]] = {None: set()}
        for instruction, targets in self.targets.items():
            for target in targets:
                uses.setdefault(target, set()).add(type(instruction))
        return uses

    @cached_property
    def written(self) -> set[Register | None]:
        return {target for target, kinds in self.uses.items() if kinds - {Load}}

    @cached_property
    def volatile_flags(self) -> set[Indexed]:
        """Volatile loads that a loop waits on, and volatile stores that may be their signal. They act as atomics."""
        waits = {
            each for loop in self.loops.values() if not loop.counted for each in loop.polls if isinstance(each, Load)
        }
        flags = {target for each in waits for target in self.targets[each]}
        stores = (each for each in self.targets if isinstance(each, Store) and each.volatile)
        return {*waits, *(each for each in stores if not flags.isdisjoint(self.targets[each]))}

    @cached_property
    def acts_as(self) -> dict[Instruction, type[Indexed]]:
        """The kind of each access, for a race."""
        return {
            each: Atomic if each in self.volatile_flags or each in self.guesses else type(each) for each in self.targets
        }

    @cached_property
    def takes_tickets(self) -> bool:
        """Whether it waits, and only ever for a cell to come to a number that the thread has drawn."""
        atomics = [each for each in self._instructions if isinstance(each, Atomic) and each.results]
        tickets = {each.results[0] for each in atomics if each.update is Update.ADD and self.adds(each) == 1}

        def is_for_a_ticket(loop: Loop) -> bool:
            lap = [each for block in self.program.code[loop.first : loop.last + 1] for each in block]
            tests = [each for each in lap if isinstance(each, Compute) and each.operation.op is not Op.CONVERT]
            if loop.question is None or len(tests) != 1:
                return False
            others = reaching(self._copies, tests[0].args) - self._copies.keys() - {*loop.question.results}
            return bool(others) and others <= tickets

        return self.waits and all(is_for_a_ticket(loop) for loop in self.loops.values() if loop.polls)

    @cached_property
    def reading_polls(self) -> set[Indexed] | None:
        """The polls that only read, if each of the others takes the next number of a count, and so waits for nobody."""
        polls = [(loop, each) for loop in self.loops.values() for each in loop.polls]
        reading = {each for loop, each in polls if loop.waits and self.only_reads(each)}
        counting = {
            each for _, each in polls if isinstance(each, Atomic) and each.update is Update.ADD and self.adds(each)
        }
        return reading if all(each in reading or each in counting for _, each in polls) else None

    def only_reads(self, poll: Indexed) -> bool:
        return not poll.writes or self.adds(poll) == 0

    def adds(self, each: Indexed) -> object:
        is_sum = isinstance(each, Atomic) and each.update in (Update.ADD, Update.OR)
        return self.program.constants.get(each.operands[0]) if is_sum else None

    @cached_property
    def _same_bits(self) -> dict[Register, list[Register]]:
        """Like `_copies`, but a value may also be packed into a wider word, or wait in local memory."""
        sources = defaultdict(list, {register: list(inputs) for register, inputs in self._copies.items()})
        local = {each.register for each in self.program.allocations if each.space is Space.LOCAL}
        for each in self._instructions:
            if isinstance(each, Compute) and each.operation.op in (Op.OR, Op.SHIFT_LEFT):
                sources[each.results[0]] += each.args if each.operation.op is Op.OR else each.args[:1]
            elif isinstance(each, Load) and each.args[0] in local:
                sources[each.results[0]].append(each.args[0])
            elif isinstance(each, Store) and each.args[0] in local:
                sources[each.args[0]] += each.operands
        return sources

    @cached_property
    def guesses(self) -> set[Instruction]:
        """Loads whose value a compare-and-swap on the same array goes on to verify. A stale value does no harm."""
        guesses: set[Instruction] = set()
        for swap in self._instructions:
            if isinstance(swap, Atomic) and swap.update is Update.CAS:
                expected = reaching(self._same_bits, swap.operands[:1])
                guesses.update(
                    each
                    for each in self._instructions
                    if isinstance(each, Load) and each.results[0] in expected and each.args[0] == swap.args[0]
                )
        return guesses
