"""What the puzzle on divergence measures, so that one formula for both sides of its branch fails."""

import numpy as np

from simt.checks.traffic import Requests
from simt.ir import instructions as ir
from simt.ir.program import Space
from simt.machine.events import Access, Exchanged, Observer


class MixedRequests(Observer):
    """Counts the loads and stores of global memory in which a warp has both even and odd cells."""

    def __init__(self) -> None:
        self._count, self._trades = 0, False

    def needless(self) -> int:
        """Threads that trade their cells may fetch and store them in any order."""
        return 0 if self._trades else self._count

    def access(self, access: Access) -> None:
        if access.buffer.space is Space.SHARED:
            self._trades |= not isinstance(access.instruction, ir.Store)
        elif access.buffer.space is Space.GLOBAL and not isinstance(access.instruction, ir.Atomic):
            requests = Requests.of(access)
            used, odd = requests.addresses >= 0, requests.addresses // requests.width % 2 == 1
            self._count += (
                int(np.count_nonzero((used & odd).any(axis=1) & (used & ~odd).any(axis=1))) * requests.repeats
            )

    def collective(self, event: Exchanged) -> None:
        self._trades |= event.source is not None
