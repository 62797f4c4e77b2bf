"""What the puzzle on looking back measures, so that a block that keeps its total to itself fails."""

from collections import defaultdict

from simt.ir import instructions as ir
from simt.machine.events import Access, Observer, Setup


class SilentWaiters(Observer):
    """Finds the threads that wait on an array before they have given a signal in it."""

    def __init__(self) -> None:
        self._polls: set[ir.Indexed] = set()
        self._signallers: dict[int, set[int]] = defaultdict(set)  # By buffer.
        self._silent: set[int] = set()

    def count(self) -> int:
        return len(self._silent)

    def begin(self, setup: Setup) -> None:
        self._polls = {poll for loop in setup.analysis.loops.values() for poll in loop.polls}

    def access(self, access: Access) -> None:
        instruction = access.instruction
        if instruction in self._polls:
            self._silent |= set(access.threads.tolist()) - self._signallers[access.number]
        elif isinstance(instruction, ir.Atomic) or (isinstance(instruction, ir.Store) and instruction.volatile):
            self._signallers[access.number].update(access.threads.tolist())
