"""An atomic load gets along with plain reads and with atomic updates, though those two conflict.

Runs need conflict to be all or nothing between kinds, so a table with such loads is examined in parts.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from simt.checks.races.conflicts import ATOMIC, STORE, Table
from simt.checks.races.history import is_for_one_block
from simt.ir.instructions import Indexed

_LOADED = np.iinfo(np.uint64).max  # In place of a value, so that loads make runs of their own.


class Part(NamedTuple):
    rows: np.ndarray | slice
    table: Table
    counts: Callable[[np.ndarray, np.ndarray], np.ndarray | slice]  # Picks the unordered pairs that are this part's.


def parts(table: Table, sites: Sequence[Indexed], mixes_scopes: bool) -> Iterator[Part]:
    loads = table.kind == ATOMIC
    if loads.any():
        loads &= ~np.array([site.writes for site in sites])[table.site]
    if not loads.any():
        yield Part(slice(None), table, lambda a, b: slice(None))
        return

    def against(others: np.ndarray, exposed: np.ndarray) -> Part:
        rows = (loads | others).nonzero()[0]
        part, is_load, is_exposed = table[rows], loads[rows], exposed[rows]
        part.value[is_load] = _LOADED
        return Part(rows, part, lambda a, b: (is_load[a] != is_load[b]) & (is_exposed[a] | is_exposed[b]))

    if (rest := (~loads).nonzero()[0]).size:
        yield Part(rest, table[rest], lambda a, b: slice(None))
    yield against(table.kind >= STORE, loads)
    if mixes_scopes:  # To another block, an atomic in a block's scope is a plain access.
        yield against(table.kind == ATOMIC, np.array([*map(is_for_one_block, sites)])[table.site])
