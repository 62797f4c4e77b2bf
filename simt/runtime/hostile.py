"""Runs a launch again in hostile orders, if its first run may have been right only by luck.

A barrier orders threads in every run. A hand-off orders them only as its atomics happened to come, and a wait that
asks for too little is satisfied anyway if the other side happens to be ahead. So for such pairs of accesses the
earlier side is held back, and everyone else runs as far ahead as they can.
"""

from collections.abc import Iterable

from simt.checks.checker import Checker
from simt.limits import WARP_SIZE
from simt.machine.schedules import Lagging

MOST_RERUNS = 4
_LARGE_LAUNCH = 1 << 16  # Threads. Above this a launch is run again only once.


def hostile_orders(checker: Checker) -> list[Lagging]:
    analysis, geometry = checker.setup.analysis, checker.setup.geometry
    pairs = [each for both in zip(*checker.race_check.lucky.values(), strict=True) for each in both]
    orders = list(_laggards(pairs, geometry.threads))
    if analysis.waits and geometry.blocks > 1 and not analysis.syncs_grid:
        orders.insert(0, Lagging(geometry.blocks - 1, range(geometry.threads)))  # Does any block wait for the last?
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
