"""Chooses, without sorting, a few accesses to each uncontested cell that stand for all when a full log is cut down.

Whatever comes later races with one of them, if it does with any.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from simt.checks.races import sieve
from simt.checks.races.conflicts import STORE
from simt.checks.races.ordering import Clock
from simt.checks.races.series import Piece
from simt.ir.patterns import any_of
from simt.ir.values import FALSE
from simt.ir.warps import warp_of


def behind_barrier(pieces: Sequence[Piece], size: int, grain: int, barrier: Clock) -> list[np.ndarray]:
    """Only another block can race with accesses behind a barrier.

    Of each instruction's that leaves one, and one more if it stored another value or read from another block.
    """
    marks = {}
    sites: dict[object, list[int]] = defaultdict(list)
    for number, piece in enumerate(pieces):
        sites[piece.series.instruction, piece.part].append(number)
    for numbers in sites.values():
        cells = [pieces[number].cells.reshape(-1) for number in numbers]
        keys, mixed = zip(*(_keys(pieces[number], grain) for number in numbers), strict=True)
        found = _representatives(zip(cells, keys, strict=True), size)
        for number, chosen, changed in zip(numbers, found, mixed, strict=True):
            marks[number] = chosen | changed
    return [marks[number] | _left_open(piece, barrier) for number, piece in enumerate(pieces)]


def at_any_time(pieces: Sequence[Piece], size: int, grain: int, hands_over: bool) -> list[np.ndarray]:
    """The last access counts, and of stores the last with another value."""
    scratch, marks = np.empty(size, np.int32), []
    for piece in pieces:
        cells = piece.cells.reshape(-1)
        last = _latest(cells, scratch)
        if piece.series.kind == STORE:
            values, needed = _keys(piece, grain)
            needed[_latest_unlike(cells, values, last, scratch)] = True
        else:
            needed = _needed_of_many(piece, last, scratch, hands_over)
        needed[last] = True
        marks.append(needed)
    return marks


def _keys(piece: Piece, grain: int) -> tuple[np.ndarray, np.ndarray]:
    """For each access, the value that it stored and whether it went on to store another; or else its block."""
    series = piece.series
    if series.kind == STORE:
        stored, mixed = series.stored()
        return stored.view(f"u{grain}").reshape(mixed.size, -1)[:, piece.part], mixed
    blocks = sieve.stamps((piece.stack.threads + series.first_thread) // series.lanes[0].width)
    return np.broadcast_to(blocks, piece.cells.shape).reshape(-1), FALSE


def _left_open(piece: Piece, barrier: Clock) -> np.ndarray:
    """Flags the accesses of blocks that have passed no barrier since."""
    if not barrier.block.ndim:
        return FALSE
    threads = np.broadcast_to(piece.stack.threads + piece.series.first_thread, piece.cells.shape).ravel()
    return barrier.leaves_open(threads, np.array(piece.series.times).repeat(piece.stack.counts))


def _needed_of_many(piece: Piece, last: np.ndarray, scratch: np.ndarray, hands_over: bool) -> np.ndarray:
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
    in_another_warp, in_another_block = (_latest_unlike(cells, each, last, scratch) for each in (warps, blocks))
    needed &= (in_another_warp < earlier) & (in_another_block < 0)
    needed[in_another_warp] = needed[in_another_block] = True
    return needed


def _representatives(parts: Iterable[tuple[np.ndarray, np.ndarray]], size: int) -> list[np.ndarray]:
    """Given flat cells and a key for each access, marks for each cell one access, and one with another key if any."""
    parts = list(parts)
    starts = np.cumsum([0, *(cells.size for cells, _ in parts)])
    one, other, key_of_one = np.full(size, -1), np.full(size, -1), np.zeros(size, parts[0][1].dtype)
    for start, (cells, keys) in zip(starts, parts, strict=False):
        one[cells], key_of_one[cells] = np.arange(start, start + cells.size), keys
    for start, (cells, keys) in zip(starts, parts, strict=False):
        rows = (key_of_one.take(cells) != keys).nonzero()[0]
        other[cells[rows]] = rows + start
    marks = np.zeros(starts[-1] + 1, np.bool_)
    marks[one] = marks[other] = True
    return np.split(marks[:-1], starts[1:-1])


def _latest(cells: np.ndarray, scratch: np.ndarray) -> np.ndarray:
    """For each access, the place of the last to its cell. `scratch` has room for every cell."""
    scratch[cells] = np.arange(cells.size, dtype=scratch.dtype)
    return scratch.take(cells, mode="wrap")


def _latest_unlike(cells: np.ndarray, keys: np.ndarray, last: np.ndarray, scratch: np.ndarray) -> np.ndarray:
    """Likewise, the last with another key than the very `last`, or else -1. That place is a `last` one too."""
    places = (keys.take(last, mode="wrap") != keys).nonzero()[0]
    scratch[cells] = -1
    scratch[cells.take(places)] = places
    return scratch.take(cells, mode="wrap")
