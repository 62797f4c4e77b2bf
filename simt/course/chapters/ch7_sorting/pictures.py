"""Chapter 7's pictures. In a network, each arrow joins a pair and points to where the larger key goes."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from simt.course.drawing.examples import Example
from simt.course.drawing.figures import Band, Comparisons, Figure, Row, Space, arrows, boxes, gap, groups, numbers, row


def step(size: int, distance: int, run: int) -> Comparisons:
    lefts = [cell for cell in range(size) if not cell & distance]
    pairs = [(left + distance, left) if left & run else (left, left + distance) for left in lefts]
    return Comparisons(f"distance {distance}", pairs)


def distances(run: int) -> list[int]:
    return [run >> shift for shift in range(1, run.bit_length())]


def keys_in_runs(label: str, keys: Sequence[Any], run: int) -> Row:
    return row(label, keys, "thread", shuffled=[cell for cell in range(len(keys)) if cell & run])


def draw_compare_exchange(example: Example) -> Figure:
    keys, distance = example.given["keys"], example.given["distance"]
    return Figure(
        "One step. Each arrow is one thread's pair, and points to where the larger key goes.",
        groups(["a group", "a group"], 2 * distance),
        numbers("cell", keys.size),
        row("thread", [thread for _, thread in sorted(set(example.reads("keys")))], "thread"),
        row("before", keys),
        step(keys.size, distance, keys.size),
        row("after", example.result["keys"], written=[cell for _, cell in example.writes("keys")]),
    )


def draw_bitonic_merge(example: Example) -> Figure:
    (_, start), *steps = example.phases("keys")
    bands: list[Band] = [groups(["rises", "falls"], 4), row("bitonic", start)]
    for pairs, keys in steps:
        distance = pairs[0][1] - pairs[0][0]
        bands.append(Comparisons(f"distance {distance}", [(left, right) for left, right in pairs]))
        bands.append(row("", keys, thread=[cell for cell in range(len(keys)) if cell & distance]))
    return Figure("Each step halves the stretches. No key in one is larger than any in the next.", *bands)


def draw_warp_sort(example: Example) -> Figure:
    after_each_step = iter(example.shuffles("key"))
    bands: list[Band] = [numbers("lane", 16), row("keys", example.given["a"][:16])]
    for run in (2, 4, 8):
        for distance in distances(run):
            bands.append(step(16, distance, run))
            _, keys = next(after_each_step)
        bands.append(keys_in_runs(f"runs of {run}", keys[:16], run))
    return Figure(
        "The first 16 lanes and three merges. An arrow points to the larger key's place. Purple runs go backwards.",
        *bands,
        column=36,
    )


def draw_block_sort(example: Example) -> Figure:
    keys, order = example.given["a"][0], example.result["order"][0]
    return Figure(
        "Each index travels with its key. Equal keys end in the order of their indices.",
        row("keys", keys),
        row("indices", range(keys.size), "thread"),
        arrows(plain=[(start, end) for end, start in enumerate(order.tolist())]),
        row("keys", example.result["out"][0]),
        row("indices", order, "thread"),
        column=56,
    )


def draw_pad_and_sort(example: Example) -> Figure:
    dummies = range(5, 8)
    moves = [(start, end) for end, start in enumerate(example.result["order"][0].tolist())]
    return Figure(
        "Five keys in a tile of 8. The real `inf` must end up before the three dummies.",
        row("tile", [*example.given["a"][0], *"???"], idle=dummies),
        arrows(plain=moves, keep=zip(dummies, dummies, strict=True)),
        row("sorted", [*example.result["out"][0], *"???"], idle=dummies),
        Row("", boxes(["copied out"], "words", 5)),
        column=50,
    )


def draw_strided_slices(example: Example) -> Figure:
    memory, shape, strides = (example.given[name] for name in ("memory", "shape", "strides"))
    cells = np.tensordot(strides, np.indices(shape), 1).reshape(-1, shape[-1])
    marked = cells[4].tolist()
    return Figure(
        """Shape (2, 3, 2) and strides (6, 1, 3) make six rows of 2. Row 4 is at `4 % 3 = 1` on axis 1 and
        `4 // 3 = 1` on axis 0, so it starts at cell `1 * 6 + 1 * 1 = 7`. Its keys lie 3 apart.""",
        numbers("cell", memory.size),
        row("in row", np.argsort(cells.ravel()) // shape[-1], chosen=marked),
        row("memory", memory, chosen=marked),
        arrows(read=[(cell, 8 + place) for place, cell in enumerate(marked)]),
        row("row 4", [gap(8), *memory[marked]], "chosen"),
    )


def draw_beyond_a_block(example: Example) -> Figure:
    size, tile = 16, 4
    across, within = ([step(size, each, size) for each in some] for some in ((8, 4), (2, 1)))
    bands: list[Band] = [groups([f"tile {number}" for number in range(size // tile)], tile), numbers("cell", size)]
    for each in across:
        bands += [row("", ["a launch of step_across_tiles"], "written", span=size), each, Space(6)]
    bands += [row("", ["one launch of finish_in_tiles"], "thread", span=size), *within]
    return Figure("The last merge of 16 keys. Its first two steps cross the tiles' edges.", *bands, column=36)
