"""A short log, whose accesses are kept as they came. Most are shown to be free of races without a closer look."""

from collections.abc import Sequence

from simt.checks.races import sieve
from simt.checks.races.conflicts import KINDS, STORE
from simt.checks.races.ordering import Clock
from simt.ir.analysis import Analysis
from simt.ir.instructions import Load
from simt.ir.patterns import any_of
from simt.ir.program import Space
from simt.ir.values import LaneValues
from simt.limits import MAX_BLOCK_THREADS
from simt.machine.events import Access
from simt.machine.lanes import Lanes

Entry = tuple[Access, Clock, int]  # The last is the time since which the access may be a repeat.


def lightened(access: Access, analysis: Analysis) -> Access:
    """An access by more lanes than a block has. A load drops its values.

    If all the lanes read one global cell, the first and the last stand for them. They are in different blocks, so
    without hand-offs no write is ordered with both and not with the rest.
    """
    lanes, load, buffer, at = access.lanes, access.instruction, access.buffer, access.position
    if analysis.acts_as[load] is not Load:
        return access
    if buffer.space is Space.GLOBAL and not (at.ndim or analysis.has_fences or analysis.has_gates):
        lanes = Lanes(lanes.height, lanes.width, lanes.ids[[0, -1]])
    return Access(access.batch, lanes, load, access.time, buffer, access.number, at, access.unit, access.run)


def are_apart(entries: Sequence[Entry], analysis: Analysis) -> bool:
    """Whether no thread touched a cell that another changed. In shared memory, all blocks are laid over each other."""
    first, clock, _ = entries[0]
    # With gates, a cell may be a neighbour's. Across a barrier, threads probably do share cells.
    if clock.vectors or entries[-1][1].epoch != clock.epoch or analysis.has_block_atomics:
        return False
    batch, unit, is_shared, kinds = first.batch, first.unit, first.buffer.space is Space.SHARED, set()
    visits: list[tuple[LaneValues, Lanes, int]] = []
    for access, _, _ in entries:
        # Waves of one shape share their sets of lanes, so only those of one batch can be told apart.
        if access.batch is not batch or not access.unit == access.instruction.dtype.itemsize == unit:
            return False
        if is_shared and access.position.ndim == 2 and access.position.size > MAX_BLOCK_THREADS:
            return False  # The cells depend on the block, so they would probably seem contested.
        kinds.add(kind := KINDS[analysis.acts_as[access.instruction]])
        if visits and visits[-1][0] is access.position and visits[-1][1] is access.lanes:
            kind = kind if visits.pop()[2] == kind else STORE
        visits.append((access.position, access.lanes, kind))
    if len(kinds) == 1 and STORE not in kinds:
        return True
    if len(visits) == 1 and (first.run or is_rising(first.position, first.lanes, is_shared)):
        return True
    found = [sieve.visit(position, lanes, is_shared, kind) for position, lanes, kind in visits]
    return sieve.contested([found], first.buffer.size // unit) is None


def is_rising(position: LaneValues, lanes: Lanes, is_shared: bool) -> bool:
    """Whether each lane has a cell above its neighbour's."""
    flat, in_each_row = position.ravel(), is_shared and position.ndim == 1 and not lanes.is_flat
    return flat.size == (lanes.thread.size if in_each_row else lanes.count) and not any_of(flat[1:] <= flat[:-1])
