"""Which instructions of a program can follow which, for working out where synchronisation is missing."""

from collections.abc import Iterator
from typing import TypeVar

from simt.ir.instructions import Barrier, Instruction, Terminator
from simt.ir.program import Program

_Kind = TypeVar("_Kind", bound=Instruction)


class Flow:
    def __init__(self, program: Program) -> None:
        self._program = program
        self._instructions = list(program.instructions())
        self.place = {instruction: place for place, instruction in enumerate(self._instructions)}  # In source order.
        self._after: dict[tuple[Instruction, bool], set[Instruction]] = {}

    def all(self, kind: type[_Kind]) -> list[_Kind]:
        return [each for each in self._instructions if isinstance(each, kind)]

    def after(self, start: Instruction, past_barriers: bool = True) -> set[Instruction]:
        """Everything that a thread may run later. That includes `start` if it is in a loop."""
        if (start, past_barriers) not in self._after:
            found = self._after[start, past_barriers] = set()
            pending = [start]
            while pending:
                fresh = [each for each in self._next(pending.pop()) if each not in found]
                found.update(fresh)
                pending += [each for each in fresh if past_barriers or not isinstance(each, Barrier)]
        return self._after[start, past_barriers]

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
