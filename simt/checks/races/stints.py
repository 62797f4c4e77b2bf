"""Shows that cells which each belong to one warp are free of races, without a table of their accesses.

A stint is the stretch between two meetings of a whole warp. Its accesses are ordered with all others of that warp.
"""

from collections.abc import Sequence

import numpy as np

from simt.checks.races import sieve
from simt.checks.races.conflicts import READ, STORE
from simt.checks.races.ordering import last_meeting
from simt.checks.races.series import Piece
from simt.ir.patterns import any_of
from simt.ir.values import ZERO
from simt.ir.warps import warp_of
from simt.limits import WARP_SIZE

_MOST_ACCESSES = 1 << 22  # More would take too much memory at once.
_READS, _STINT_BIT = WARP_SIZE, 6  # An access's key has its cell, its stint, whether it reads, and its lane.


def are_apart(pieces: Sequence[Piece], size: int) -> bool:
    """Whether no warp touched a cell that another changed, and no thread did within one stint."""
    clocks = [clock for series, *_ in pieces for clock in series.clocks]
    if all(clock.warp is ZERO for clock in clocks) or any(clock.met for clock in clocks):
        return False
    time_bits = max(max(series.times) for series, *_ in pieces).bit_length()
    if sum(piece[-1].size for piece in pieces) > _MOST_ACCESSES or size >> 63 - _STINT_BIT - time_bits:
        return False
    if sieve.contested([[*map(_visit_of_warps, pieces)]], size) is not None:
        return False
    keys = np.concatenate([_keys(piece, time_bits) for piece in pieces], axis=None)
    keys.sort()
    keys = keys.compress(np.append(True, keys[1:] != keys[:-1]))
    # Changes come first, and one of the next two is another lane's, if any is.
    changes = (keys & _READS == 0).nonzero()[0]
    for ahead in (1, 2):
        apart = keys.take(changes + ahead, mode="clip") ^ keys.take(changes)
        if any_of((apart >> _STINT_BIT == 0) & (apart & WARP_SIZE - 1 != 0)):
            return False
    return True


def _visit_of_warps(piece: Piece) -> sieve.Visit:
    series, stack, _, cells = piece
    warps = warp_of(stack.threads + series.first_thread, series.lanes[0].width)
    return sieve.Visit(cells, sieve.stamps(warps), READ if series.kind == READ else STORE)


def _keys(piece: Piece, time_bits: int) -> np.ndarray:
    series, stack, _, cells = piece
    turn, width = np.arange(len(stack.counts)), series.lanes[0].width
    turn = turn.repeat(stack.counts) if cells.ndim == 1 else turn.reshape(-1, *(1,) * (cells.ndim - 1))
    thread = stack.threads - (block := stack.threads // width) * width
    stint = last_meeting(series.clocks, turn, block, thread)
    return (cells << time_bits | stint) << _STINT_BIT | (thread & WARP_SIZE - 1 | _READS * (series.kind == READ))
