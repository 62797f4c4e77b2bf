"""Facts about a program that hold on every path: live registers, loops, and which memory it may touch."""

from functools import cached_property

from simt.ir.dataflow import inputs_by_register, live_registers, reaching
from simt.ir.instructions import (
    NOWHERE,
    Atomic,
    Barrier,
    Compute,
    Fence,
    Indexed,
    Instruction,
    Load,
    Move,
    Register,
    Resolve,
    Select,
    Store,
    Unset,
    Update,
)
from simt.ir.loops import find_loops
from simt.ir.opcodes import Op
from simt.ir.program import Program


class Analysis:
    def __init__(self, program: Program) -> None:
        self.program = program
        self._instructions = list(program.instructions())
        self.live = live_registers(program.code)
        self.has_fences = any(isinstance(each, Fence) for each in self._instructions)
        self.syncs_grid = any(isinstance(each, Barrier) and each.whole_grid for each in self._instructions)
        self.alignment = max((each.alignment for each in self._instructions if isinstance(each, Indexed)), default=1)
        self.loops = find_loops(program.code, self.live)
        self.polls = any(loop.polls and not loop.counted for loop in self.loops.values())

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
    def uses(self) -> dict[Register | None, set[type[Indexed]]]:
        """For each array parameter and allocation, by its register, the kinds of access that may reach it.

        Under None are those whose buffer's number came from memory or from an address, and so may be any at all.
        """
        program = self.program
        roots = {*program.array_parameters, *(allocation.register for allocation in program.allocations)}
        passed_on = self._copies.keys() - {
            result for each in self._instructions if isinstance(each, Load | Resolve) for result in each.results
        }
        unset = {each.results[0] for each in self._instructions if isinstance(each, Unset)}
        harmless = unset | {register for register, value in program.constants.items() if value == NOWHERE}
        uses: dict[Register | None, set[type[Indexed]]] = {root: set() for root in (*roots, None)}
        for each in self._instructions:
            if isinstance(each, Load | Store | Atomic):
                sources = reaching(self._copies, each.args[:1]) - passed_on - harmless
                for root in sources if sources <= roots else uses:
                    uses[root].add(type(each))
        return uses

    @cached_property
    def guesses(self) -> set[Instruction]:
        """Loads whose value a compare-and-swap on the same array goes on to verify. A stale value does no harm."""
        guesses: set[Instruction] = set()
        for swap in self._instructions:
            if isinstance(swap, Atomic) and swap.update is Update.CAS:
                expected = reaching(self._copies, swap.operands[:1])
                guesses.update(
                    each
                    for each in self._instructions
                    if isinstance(each, Load) and each.results[0] in expected and each.args[0] == swap.args[0]
                )
        return guesses
