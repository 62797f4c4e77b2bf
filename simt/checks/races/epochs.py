"""Sorts a log's accesses into rounds for the sieve. An epoch is the stretch between two barriers of one block."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import pairwise

import numpy as np

from simt.checks.races import sieve
from simt.checks.races.conflicts import changes
from simt.checks.races.ordering import Clock, last_barrier
from simt.checks.races.series import Piece
from simt.checks.races.sieve import Visit
from simt.ir.patterns import any_of
from simt.machine.lanes import Lanes

_FEW_IN_AN_EPOCH = 1 << 13  # Accesses.
_MOST_STAMPS = 1 << 20  # Of a sieve that has layers.
_UNLIKE = -1


def beginnings(pieces: Sequence[Piece]) -> list[np.ndarray]:
    """Of the epoch of each turn."""
    began = cache(_began)
    return [np.array([*map(began, piece.series.clocks, piece.series.lanes)]) for piece in pieces]


def are_out_of_step(began: Sequence[np.ndarray]) -> bool:
    """Whether in most turns the blocks last passed different barriers, which makes rounds costly."""
    unlike = np.concatenate(began) == _UNLIKE
    return 2 * np.count_nonzero(unlike) > unlike.size


def rounds(
    pieces: Sequence[Piece], began: Sequence[np.ndarray], size: int, since: int
) -> tuple[list[list[Visit]], int]:
    """Where epochs are short, several make one round, each with a layer of cells to itself. Also gives how many.

    The first layer of the first round has all the epochs that began by the time `since`.
    """
    starts = [np.maximum(_starts(piece, each), since) for piece, each in zip(pieces, began, strict=True)]
    epochs = np.unique(np.concatenate(starts, axis=None))
    is_short = sum(piece.cells.size for piece in pieces) < _FEW_IN_AN_EPOCH * epochs.size
    layers = max(1, min(epochs.size, _MOST_STAMPS // size) * is_short)
    found: list[list[Visit]] = [[] for _ in range(0, epochs.size, layers)]
    for piece, its_starts in zip(pieces, starts, strict=True):
        divide = _by_turn if its_starts.ndim == 1 else _by_block
        numbers, layer = np.divmod(epochs.searchsorted(its_starts), layers)
        for number, visit in divide(piece, numbers, layer, size * (layers > 1)):
            found[number].append(visit)
    return found, layers


def _began(clock: Clock, lanes: Lanes) -> int:
    """When the lanes' epoch did, unless their blocks last passed different barriers."""
    if not clock.block.ndim:
        return int(clock.block)
    times = clock.block.ravel()[lanes.block]
    return _UNLIKE if any_of(times != times.item(0)) else times.item(0)


def _starts(piece: Piece, of_turns: np.ndarray) -> np.ndarray:
    """For each turn, and if need be each block of the batch."""
    if not any_of(of_turns == _UNLIKE):
        return of_turns
    turns, blocks = np.ogrid[: of_turns.size, : piece.series.lanes[0].height]
    return last_barrier(piece.series.clocks, turns, blocks)


def _by_turn(piece: Piece, numbers: np.ndarray, layer: np.ndarray, size: int) -> Iterator[tuple[int, Visit]]:
    series, cells, who = piece.series, piece.cells, sieve.stamps(piece.stack.threads, piece.series.first_thread)
    if size:
        cells = cells + ((layer * size).repeat(piece.stack.counts) if series.is_flat else layer[:, None, None] * size)
    lasts = np.append(numbers[1:] != numbers[:-1], True).nonzero()[0]
    ends = np.cumsum(piece.stack.counts)[lasts] if series.is_flat else lasts + 1
    for number, bounds in zip(numbers[lasts].tolist(), pairwise([0, *ends.tolist()]), strict=True):
        part = slice(*bounds)
        yield number, Visit(cells[part], who[part] if series.is_flat else who, series.sieved_as)


def _by_block(piece: Piece, numbers: np.ndarray, layer: np.ndarray, size: int) -> Iterator[tuple[int, Visit]]:
    """Each turn's lanes come block by block, so they fall into stretches that are sorted whole."""
    series, stack, (turns, height) = piece.series, piece.stack, numbers.shape
    threads = np.broadcast_to(stack.threads, piece.cells.shape).ravel()
    which = np.arange(0, turns * height, height).repeat(stack.counts) + threads // series.lanes[0].width
    firsts = changes(which).nonzero()[0]
    order = numbers.take(which[firsts]).argsort(kind="stable")
    firsts, lengths = firsts[order], np.diff(firsts, append=which.size)[order]
    which, ends = which[firsts], lengths.cumsum()
    places = np.arange(ends[-1]) + (firsts - ends + lengths).repeat(lengths)
    cells = piece.cells.take(places, mode="wrap") + (layer.take(which) * size).repeat(lengths)
    who, numbers = sieve.stamps(threads.take(places, mode="wrap"), series.first_thread), numbers.take(which)
    lasts = np.append(numbers[1:] != numbers[:-1], True).nonzero()[0]
    for number, bounds in zip(numbers[lasts].tolist(), pairwise([0, *ends[lasts].tolist()]), strict=True):
        yield number, Visit(cells[slice(*bounds)], who[slice(*bounds)], series.sieved_as)
