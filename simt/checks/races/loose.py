"""A short log, whose accesses are kept as they came. Most are shown to be free of races without a closer look."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from simt.checks.races import sieve
from simt.checks.races.conflicts import KINDS, READ, STORE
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
_Visit = tuple[LaneValues, Lanes, int]  # Positions, who came to them, and the kind of access.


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
    visits: list[_Visit] = []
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
    size = first.buffer.size // unit
    if len(visits) == 1 and first.run:
        return True
    visits = _without_idle_reads(visits, size)
    if len(visits) == 1 and is_rising(*visits[0][:2], is_shared):
        return True
    return sieve.contested([_stamped(visits, is_shared)], size) is None


def _without_idle_reads(visits: list[_Visit], size: int) -> list[_Visit]:
    """Leaves out the reads if none is of a changed cell, as when one half of an array is made of the other."""
    reads, changes = [each[0] for each in visits if each[2] == READ], [each for each in visits if each[2] != READ]
    if not reads:
        return visits
    cells, has_changed = np.concatenate(reads, axis=None), np.empty(size, np.bool_)
    has_changed[cells] = False
    for position, _, _ in changes:
        has_changed[position] = True
    return visits if any_of(has_changed[cells]) else changes


def _stamped(visits: list[_Visit], is_shared: bool) -> list[sieve.Visit]:
    """Those of one kind by flat lists of lanes become one."""
    stamped, lists = [], defaultdict(list)
    for position, lanes, kind in visits:
        if lanes.is_flat and len(visits) > 2:
            lists[kind].append((lanes.flat(position), lanes.thread if is_shared else lanes.ids))
        else:
            stamped.append(sieve.visit(position, lanes, is_shared, kind))
    for kind, pairs in lists.items():
        cells, numbers = map(np.concatenate, zip(*pairs, strict=True))
        stamped.append(sieve.Visit(cells, sieve.stamps(numbers), kind))
    return stamped


def is_rising(position: LaneValues, lanes: Lanes, is_shared: bool) -> bool:
    """Whether each lane has a cell above its neighbour's."""
    flat, in_each_row = position.ravel(), is_shared and position.ndim == 1 and not lanes.is_flat
    return flat.size == (lanes.thread.size if in_each_row else lanes.count) and not any_of(flat[1:] <= flat[:-1])
