"""Facts about a program that hold on every path: live registers, loops, and which memory it may touch."""

from functools import cached_property

from simt.ir.dataflow import inputs_by_register, live_registers, reaching
from simt.ir.instructions import (
    Atomic,
    Barrier,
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
from simt.ir.loops import find_loops
from simt.ir.program import Program


class Analysis:
    def __init__(self, program: Program) -> None:
        self.program = program
        self._instructions = list(program.instructions())
        self.live = live_registers(program.blocks)
        self.has_fences = any(isinstance(each, Fence) for each in self._instructions)
        self.syncs_grid = any(isinstance(each, Barrier) and each.whole_grid for each in self._instructions)
        self.loops = find_loops(program.blocks, self.live)
        self.polls = any(loop.polls and not loop.counted for loop in self.loops.values())

    @cached_property
    def _copies(self) -> dict[Register, list[Register]]:
        def keeps_value(each: Instruction) -> bool:
            return isinstance(each, Move | Select) or (
                isinstance(each, Compute) and each.operation.name in ("cast", "bitcast")
            )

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
