"""Sorts a log's accesses into rounds for the sieve. An epoch is the stretch between two barriers of one block."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import pairwise

import numpy as np

from simt.checks.races import sieve
from simt.checks.races.ordering import Clock, last_barrier
from simt.checks.races.series import Piece
from simt.checks.races.sieve import Visit
from simt.ir.gates import by_key
from simt.ir.patterns import any_of
from simt.ir.values import FALSE
from simt.ir.warps import warp_of
from simt.machine.lanes import Lanes

_FEW_IN_AN_EPOCH = 1 << 13  # Accesses.
_MOST_STAMPS = 1 << 20  # Of a sieve that has layers.
_UNLIKE = -1


def rounds(pieces: Sequence[Piece], size: int, since: int) -> tuple[list[list[Visit]], int]:
    """Where epochs are short, several make one round, each with a layer of cells to itself. Also gives how many.

    The first layer of the first round has all the epochs that began by the time `since`.
    """
    began = cache(_began)
    starts = [_starts(piece, np.array([*map(began, piece.series.clocks, piece.series.lanes)])) for piece in pieces]
    starts = [np.maximum(each, since) for each in starts]
    epochs = np.unique(np.concatenate(starts, axis=None))
    is_short = sum(piece.cells.size for piece in pieces) < _FEW_IN_AN_EPOCH * epochs.size
    layers = max(1, min(epochs.size, _MOST_STAMPS // size) * is_short)
    found: list[list[Visit]] = [[] for _ in range(0, epochs.size, layers)]
    for piece, its_starts in zip(pieces, starts, strict=True):
        divide = _by_turn if its_starts.ndim == 1 else _by_lane
        for number, visit in divide(piece, *np.divmod(epochs.searchsorted(its_starts), layers), size * (layers > 1)):
            found[number].append(visit)
    return found, layers


def left_open(piece: Piece, barrier: Clock) -> np.ndarray:
    """Flags the accesses of blocks that have passed no barrier since."""
    if not barrier.block.ndim:
        return FALSE
    threads = np.broadcast_to(piece.stack.threads + piece.series.first_thread, piece.cells.shape).ravel()
    return barrier.leaves_open(threads, np.array(piece.series.times).repeat(piece.stack.counts))


def _began(clock: Clock, lanes: Lanes) -> int:
    """When the lanes' epoch did, unless their blocks last passed different barriers."""
    if not clock.block.ndim:
        return int(clock.block)
    times = clock.block.ravel()[lanes.block]
    return _UNLIKE if any_of(times != times.item(0)) else times.item(0)


def _starts(piece: Piece, of_turns: np.ndarray) -> np.ndarray:
    """For each turn, or if need be in one row for each of the piece's cells."""
    if not any_of(of_turns == _UNLIKE):
        return of_turns
    blocks = np.broadcast_to(piece.stack.threads // piece.series.lanes[0].width, piece.cells.shape).ravel()
    return last_barrier(piece.series.clocks, np.arange(of_turns.size).repeat(piece.stack.counts), blocks)[None]


def _by_turn(piece: Piece, numbers: np.ndarray, layer: np.ndarray, size: int) -> Iterator[tuple[int, Visit]]:
    series, cells, who = piece.series, piece.cells, sieve.stamps(piece.stack.threads, piece.series.first_thread)
    if size:
        cells = cells + ((layer * size).repeat(piece.stack.counts) if series.is_flat else layer[:, None, None] * size)
    lasts = np.append(numbers[1:] != numbers[:-1], True).nonzero()[0]
    ends = np.cumsum(piece.stack.counts)[lasts] if series.is_flat else lasts + 1
    for number, bounds in zip(numbers[lasts].tolist(), pairwise([0, *ends.tolist()]), strict=True):
        part = slice(*bounds)
        yield number, Visit(cells[part], who[part] if series.is_flat else who, series.sieved_as)


def _by_lane(piece: Piece, numbers: np.ndarray, layer: np.ndarray, size: int) -> Iterator[tuple[int, Visit]]:
    cells = piece.cells.ravel() + layer.ravel() * size
    who = np.broadcast_to(sieve.stamps(piece.stack.threads, piece.series.first_thread), piece.cells.shape).ravel()
    for number, places in by_key(numbers.ravel()):
        yield number, Visit(cells[places], who[places], piece.series.sieved_as)


def needed_of_many(piece: Piece, last: np.ndarray, scratch: np.ndarray, hands_over: bool) -> np.ndarray:
    """Of reads or atomics, those that stand for all together with the `last` to each cell.

    What follows one from another warp too has passed a barrier since, and nothing follows those of two blocks.
    """
    series, cells, width = piece.series, piece.cells.reshape(-1), piece.series.lanes[0].width
    threads, warps, blocks = (
        np.broadcast_to(each.astype(np.int32), piece.cells.shape).reshape(-1)
        for each in (piece.stack.threads, warp_of(piece.stack.threads, width), piece.stack.threads // width)
    )
    needed: np.ndarray = threads.take(last, mode="wrap") != threads
    if hands_over or not any_of(needed):
        return needed
    earlier = sum(
        count
        for count, clock in zip(piece.stack.counts, series.clocks, strict=True)
        if clock.block is not series.clocks[-1].block
    )
    in_another_warp, in_another_block = (sieve.latest_unlike(cells, each, last, scratch) for each in (warps, blocks))
    needed &= (in_another_warp < earlier) & (in_another_block < 0)
    needed[in_another_warp] = needed[in_another_block] = True
    return needed
