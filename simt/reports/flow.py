"""Which instructions of a program can follow which, for working out where synchronisation is missing."""

from collections.abc import Callable, Iterator
from typing import TypeVar

from simt.ir.instructions import Barrier, Collective, Instruction, Terminator, WarpCall
from simt.ir.program import Program

_Kind = TypeVar("_Kind", bound=Instruction)
Stop = Callable[[Instruction], bool]


def is_barrier(instruction: Instruction) -> bool:
    return isinstance(instruction, Barrier)


def is_grid_sync(instruction: Instruction) -> bool:
    return isinstance(instruction, Barrier) and instruction.whole_grid


def is_syncwarp(instruction: Instruction) -> bool:
    return isinstance(instruction, Collective) and instruction.call is WarpCall.SYNC


class Flow:
    def __init__(self, program: Program) -> None:
        self._program = program
        self._instructions = list(program.instructions())
        self.place = {instruction: place for place, instruction in enumerate(self._instructions)}  # In source order.
        self._after: dict[tuple[Instruction, Stop | None], set[Instruction]] = {}

    def all(self, kind: type[_Kind]) -> list[_Kind]:
        return [each for each in self._instructions if isinstance(each, kind)]

    def has(self, kind: Stop) -> bool:
        return any(map(kind, self._instructions))

    def after(self, start: Instruction, until: Stop | None = None) -> set[Instruction]:
        """Everything that a thread may run later. That includes `start` if it is in a loop."""
        if (start, until) not in self._after:
            found = self._after[start, until] = set()
            pending = [start]
            while pending:
                fresh = [each for each in self._next(pending.pop()) if each not in found]
                found.update(fresh)
                pending += [each for each in fresh if not (until and until(each))]
        return self._after[start, until]

    def between(self, first: Instruction, last: Instruction, kind: type[_Kind]) -> list[_Kind]:
        """Those on a path from one to the other; without going round a loop, if `first` stands before `last`."""
        low, high = self.place[first], self.place[last]
        found = [each for each in self.all(kind) if each in self.after(first) and last in self.after(each)]
        return [each for each in found if low < self.place[each] < high or high <= low]

    def _next(self, instruction: Instruction) -> Iterator[Instruction]:
        if isinstance(instruction, Terminator):
            yield from (next(iter(self._program.code[target])) for target in instruction.targets)
        else:
            yield self._instructions[self.place[instruction] + 1]
