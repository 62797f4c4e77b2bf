"""A sort that never compares two keys."""

import numpy as np

from simt.course.authoring import NO_GRID_SYNC, Case, InPlace, Puzzle, Scratch, whole
from simt.course.chapters.ch9_scans.common import OWN_CELLS, SCAN_IN_STEPS


def spec(keys):
    return np.sort(keys)


def radix_sort(kernels, keys, spare, bits, tile):
    blocks = (keys.size + tile - 1) // tile
    for shift in range(0, bits, 2):
        counts = np.full((4, blocks), -1, np.int32)
        kernels.count_digits[blocks, tile](counts, keys, shift)
        # One scan of all four rows, end to end.
        offsets = counts.cumsum(dtype=np.int32).reshape(counts.shape) - counts
        kernels.place_by_digit[blocks, tile](spare, offsets, keys, shift)
        keys, spare = spare, keys  # After an even number of passes, they are back.


def case(keys, bits, tile, label=""):
    spare = Scratch(np.full(len(keys), -1, np.int32))
    return Case(keys=InPlace(np.int32(keys)), spare=spare, bits=bits, tile=tile, label=label)


def cases(rng):
    yield case(rng.permutation(256)[:21], 8, 8)
    full = np.r_[np.full(64, 15), np.zeros(64), whole(rng, 5, 0, 15)]
    yield case(full, 4, 64, "whole tiles of one digit")
    yield case(rng.permutation(np.arange(150) % 16), 4, 64)


PUZZLE = Puzzle(
    title="Radix sort",
    lesson="""
    Sort integers by their lowest digit, then by the next, and so on. If each pass is **stable**, so that keys with the
    same digit keep their order, the last pass leaves them sorted. Our digits have two bits: `(key >> shift) & 3`.

    A pass is four compactions at once, one for each digit. Each tile counts its keys of each digit. One scan of all the
    counts, digit by digit, says where each tile's keys of each digit begin. A key goes there, plus its **rank**: the
    number of keys before it in its tile that have the same digit.

    `scan_block` may be called only once, since a second call would overwrite cells that are still being read. But four
    counts need only one scan. An int32 has room for four counters of 8 bits, and a tile has at most 64 keys. A thread
    offers `1 << (8 * digit)`, and counter `d` of any such `total` is `(total >> (8 * d)) & 255`.
    """,
    picture="""
    keys      6 1 14 3 | 9 2 4 13         counts   digit 0: 0 1   offsets  0 0
    digit     2 1  2 3 | 1 2 0  1                  digit 1: 1 2            1 2
    rank      0 0  1 0 | 0 0 0  1                  digit 2: 2 1            4 6
    moved     4 1  9 13  6 14 2 3                  digit 3: 1 0            7 8
    """,
    task="""
    Write the two kernels of a pass. Keys are not negative. A block has 4 threads or more, and the last tile may be
    short.

    - `count_digits` stores in `counts[d, cuda.blockIdx.x]` how many of the tile's keys have the digit `d`, even if
      none. `counts` does not start as 0.
    - `place_by_digit` stores each key in `moved`. The tile's first with digit `d` goes at
      `offsets[d, cuda.blockIdx.x]`, and the others follow in their order.
    """,
    stub={"count_digits": "", "place_by_digit": ""},
    spec=spec,
    driver=radix_sort,
    example=case([6, 1, 14, 3, 9, 2, 4, 13], 4, 4),
    cases=cases,
    limits=[OWN_CELLS, SCAN_IN_STEPS, NO_GRID_SYNC],
    forbidden_advice=["skipped-barrier"],
    hints=[
        "Both kernels call `scan_block(1 << (8 * digit))`. When counting, a thread past the end must pass 0.",
        "The total holds all four counts. Let threads 0 to 3 unpack and store one each.",
        "A key's rank is its own digit's counter in the sum before it: `(before >> (8 * digit)) & 255`.",
    ],
)
