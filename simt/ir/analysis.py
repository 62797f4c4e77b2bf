"""Facts about a program that hold on every path: live registers, loops, and which memory it may touch."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from simt.ir.instructions import (
    Atomic,
    Barrier,
    Branch,
    Collective,
    Compute,
    Fence,
    Indexed,
    Instruction,
    Load,
    Move,
    Register,
    Select,
    Store,
)
from simt.ir.program import Block, Program


def live_registers(blocks: list[Block]) -> list[frozenset[Register]]:
    """For each block, the registers that may be read, from its start on, before they are written."""
    reads: list[set[Register]] = []
    writes: list[set[Register]] = []
    for block in blocks:
        read: set[Register] = set()
        written: set[Register] = set()
        for instruction in block:
            read.update(arg for arg in instruction.args if arg not in written)
            written.update(instruction.results)
        reads.append(read)
        writes.append(written)
    changed = True
    while changed:
        changed = False
        for number in reversed(range(len(blocks))):
            before = len(reads[number])
            for target in blocks[number].end.targets:
                reads[number] |= reads[target] - writes[number]
            changed |= len(reads[number]) != before
    return [frozenset(read) for read in reads]


def inputs_by_register(instructions: Iterable[Instruction]) -> dict[Register, list[Register]]:
    """What each register is computed from."""
    inputs: dict[Register, list[Register]] = defaultdict(list)
    for instruction in instructions:
        if isinstance(instruction, Move):
            for result, arg in zip(instruction.results, instruction.args, strict=True):
                inputs[result].append(arg)
        else:
            for result in instruction.results:
                inputs[result] += instruction.args
    return inputs


def reaching(inputs: dict[Register, list[Register]], wanted: Iterable[Register]) -> set[Register]:
    """The wanted registers and all that they depend on."""
    found = set(wanted)
    pending = list(found)
    while pending:
        for register in inputs.get(pending.pop(), ()):
            if register not in found:
                found.add(register)
                pending.append(register)
    return found


@dataclass(frozen=True)
class Loop:
    """The blocks `first` to `last`. `state` holds the registers that decide whether it ever ends."""

    first: int
    last: int
    state: tuple[Register, ...]
    counted: bool
    reads_memory: bool  # Memory decides too.
    polls: bool  # It may be waiting for another thread's atomic.


class Analysis:
    def __init__(self, program: Program) -> None:
        self.program = program
        self._instructions = list(program.instructions())
        self.live = live_registers(program.blocks)
        self.has_fences = any(isinstance(each, Fence) for each in self._instructions)
        self.syncs_grid = any(isinstance(each, Barrier) and each.whole_grid for each in self._instructions)
        self.loops = self._find_loops()
        self.polls = any(loop.polls and not loop.counted for loop in self.loops.values())

    def _find_loops(self) -> dict[int, Loop]:
        last_blocks = {
            target: number
            for number, block in enumerate(self.program.blocks)
            for target in block.end.targets
            if target <= number
        }
        return {first: self._describe_loop(first, last) for first, last in last_blocks.items()}

    def _describe_loop(self, first: int, last: int) -> Loop:
        inside = [instruction for block in self.program.blocks[first : last + 1] for instruction in block]
        inputs = inputs_by_register(inside)
        deciding = reaching(inputs, (each.args[0] for each in inside if isinstance(each, Branch | Collective)))
        reads = [each for each in inside if isinstance(each, Load | Atomic) and deciding.intersection(each.results)]
        if reads:
            stored = (arg for each in inside if isinstance(each, Store | Atomic) for arg in each.args)
            deciding |= reaching(inputs, stored)
        state = tuple(sorted(deciding & self.live[first] & inputs.keys()))
        counted = getattr(self.program.blocks[last].end, "counted", False)
        return Loop(first, last, state, counted, bool(reads), any(isinstance(each, Atomic) for each in reads))

    @cached_property
    def _copies(self) -> dict[Register, list[Register]]:
        def keeps_value(each: Instruction) -> bool:
            return isinstance(each, Move | Select) or (isinstance(each, Compute) and each.operation.name == "cast")

        return inputs_by_register(filter(keeps_value, self._instructions))

    @cached_property
    def uses(self) -> dict[Register, set[type[Indexed]]]:
        """For each array parameter and allocation, by its register, the kinds of access that may reach it."""
        roots = {*self.program.array_parameters, *(allocation.register for allocation in self.program.allocations)}
        uses: dict[Register, set[type[Indexed]]] = {root: set() for root in roots}
        for each in self._instructions:
            if isinstance(each, Load | Store | Atomic):
                # A buffer number that went through memory, as in recursion, could be any of them.
                for root in reaching(self._copies, each.args[:1]) & roots or roots:
                    uses[root].add(type(each))
        return uses

    @cached_property
    def guesses(self) -> set[Instruction]:
        """Loads whose value a compare-and-swap on the same array goes on to verify. A stale value does no harm."""
        guesses: set[Instruction] = set()
        for swap in self._instructions:
            if isinstance(swap, Atomic) and swap.name == "cas":
                expected = reaching(self._copies, swap.operands[:1])
                guesses.update(
                    each
                    for each in self._instructions
                    if isinstance(each, Load) and each.results[0] in expected and each.args[0] == swap.args[0]
                )
        return guesses
