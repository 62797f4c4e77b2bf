"""Runs a launch again in hostile orders, if its first run may have been right only by luck.

A barrier orders threads in every run. A hand-off orders them only as its atomics happened to come, and a wait that
asks for too little is satisfied anyway if the other side happens to be ahead. So for such pairs of accesses the
earlier side is held back, and everyone else runs as far ahead as they can.
"""

from collections.abc import Iterable

from simt.checks.checker import Checker
from simt.ir.instructions import Atomic
from simt.ir.program import Space
from simt.limits import WARP_SIZE
from simt.machine.events import Access, Batch, Observer, Setup
from simt.machine.memory import Buffer
from simt.machine.schedules import Lagging
from simt.runtime.exact_waits import Signals
from simt.runtime.last_block import LastBlock

MOST_RERUNS = 4
_LARGE_LAUNCH = 1 << 16  # Threads. Above this a launch is run again only once.


class Waits(Observer):
    """No block needs the last if that began after they had all ended, or if none waited on a later block's change."""

    merges_trips = True

    def begin(self, setup: Setup) -> None:
        self._uses, self._analysis = setup.uses, setup.analysis
        self._polls = setup.analysis.reading_polls or set()
        self._latest_writer: dict[Buffer, int] = {}
        self._reads_later_block = setup.analysis.reading_polls is None
        self._unfinished, self._last_came_last = 0, False

    @property
    def may_need_last_block(self) -> bool:
        return self._reads_later_block and not self._last_came_last

    def begin_batch(self, batch: Batch) -> None:
        self._last_came_last = batch.first_block > 0 and batch.lanes.height == 1 and not self._unfinished
        self._unfinished += 1

    def end_batch(self, batch: Batch) -> None:
        self._unfinished -= 1

    def watches(self, buffer: Buffer, number: int, atomics: bool) -> bool:
        return atomics or bool(self._analysis.volatile_flags) or Atomic in self._uses.get(number, (Atomic,))

    def access(self, access: Access) -> None:
        lanes, first = access.lanes, access.batch.first_block
        if access.instruction in self._polls:
            is_its_own = access.buffer.space is Space.SHARED and not self._analysis.maps
            if not is_its_own and self._latest_writer.get(access.buffer, 0) > first + lanes.first[0]:
                self._reads_later_block = True
        elif access.instruction.writes:
            block = first + lanes.ends[1] // lanes.width
            self._latest_writer[access.buffer] = max(block, self._latest_writer.get(access.buffer, 0))


def hostile_orders(
    checker: Checker, waits: Waits | None, signals: Signals | None, last_block: LastBlock | None
) -> list[Lagging]:
    if last_block and last_block.could_be_any:
        return []
    analysis, geometry = checker.setup.analysis, checker.setup.geometry
    pairs = [each for both in zip(*checker.race_check.lucky.values(), strict=True) for each in both]
    if pairs and analysis.takes_tickets:  # Holding the first back changes everyone's ticket.
        pairs = [min(pairs)]
    orders = list(_laggards(pairs, geometry.threads))
    if waits and waits.may_need_last_block:
        orders.insert(0, Lagging(geometry.blocks - 1, range(geometry.threads)))  # Does any block wait for the last?
    if orders and signals and not checker.races() and signals.suffice(checker.race_check.reliance):
        if waits and (place := signals.waiting_for_later_block()):
            checker.waits_for_later_block(place)
        return []
    is_large = geometry.blocks * geometry.threads > _LARGE_LAUNCH
    return list(dict.fromkeys(orders))[: 1 if is_large else MOST_RERUNS]


def _laggards(pairs: Iterable[tuple[int, int]], width: int) -> Iterable[Lagging]:
    """The largest of a block, a warp and a lane that holds the earlier thread and not the later one."""
    for earlier, later in pairs:
        block, thread = divmod(earlier, width)
        warp = range(thread - thread % WARP_SIZE, min(width, thread - thread % WARP_SIZE + WARP_SIZE))
        if later // width != block:
            yield Lagging(block, range(width))
        else:
            yield Lagging(block, range(thread, thread + 1) if later % width in warp else warp)
