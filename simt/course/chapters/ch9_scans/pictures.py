"""Chapter 9's pictures. Most follow one small array through count, scan and place."""

import numpy as np

from simt.course.drawing.examples import Example
from simt.course.drawing.figures import (
    Band,
    Barrier,
    Figure,
    Row,
    arrows,
    gap,
    groups,
    numbers,
    row,
    straight,
    timeline,
)

TILE = 4


def tiles(count: int) -> Row:
    return groups([f"tile {number}" for number in range(count)], TILE)


def draw_many_blocks(example: Example) -> Figure:
    out = example.result["out"]
    offsets, totals = out[::TILE], np.add.reduceat(example.given["a"], np.arange(0, out.size, TILE))
    return Figure(
        "Each tile is scanned alone. The scan of the totals is what each tile lacks.",
        tiles(3),
        row("a", example.given["a"]),
        row("out, at first", out - np.repeat(offsets, TILE)[: out.size], "written"),
        row("totals", totals, "written", span=TILE),
        Barrier("launch ends"),
        row("offsets", offsets, "read", span=TILE),
        arrows(write=[(cell // TILE * TILE + 1.5, cell) for cell in range(out.size)]),
        row("out", out),
    )


def draw_look_back(example: Example) -> Figure:
    totals = np.add.reduceat(example.given["a"], np.arange(0, example.given["a"].size, TILE))
    return Figure(
        "One possible moment. Tile 2 need not wait for tile 1 to finish: it adds that tile's total and tile 0's "
        "prefix.",
        numbers("tile", 3),
        row("flags", ["HAS_PREFIX", "HAS_TOTAL", "HAS_TOTAL"]),
        row("totals", totals, read=[1]),
        row("prefixes", [totals[0], "", ""], read=[0], idle=[1, 2]),
        row("offset", [gap(2), f"{totals[1]} + {totals[0]}"], "thread"),
        column=110,
    )


def draw_segmented_scan(example: Example) -> Figure:
    sums, closed = example.given["a"][0].copy(), example.given["heads"][0].copy()
    bands: list[Band] = [row("heads", closed), row("a", sums, "thread", written=np.flatnonzero(closed).tolist())]
    for distance in (1, 2):
        takers = np.flatnonzero(closed == 0)
        sums[takers], closed[takers] = sums[takers] + sums[takers - distance], closed[takers - distance]
        bands += [
            arrows(read=[(t - distance, t) for t in takers.tolist()]),
            row(f"distance {distance}", sums, "thread", written=np.flatnonzero(closed).tolist()),
        ]
    return Figure("A sum that reaches back to a head changes colour, and takes nothing more.", *bands)


def draw_compaction(example: Example) -> Figure:
    a = example.given["a"]
    kept = np.flatnonzero(a % 2 == 0).tolist()
    return Figure(
        "A kept value goes to its tile's offset, plus the number kept before it in the tile.",
        tiles(3),
        row("offsets", np.searchsorted(kept, range(0, a.size, TILE)), span=TILE),
        row("a", a, "idle", thread=kept),
        arrows(write=[(cell, place) for place, cell in enumerate(kept)]),
        row("out", example.result["out"]),
    )


def draw_run_lengths(example: Example) -> Figure:
    a, lengths = example.given["a"], example.result["lengths"]
    starts = (lengths.cumsum() - lengths).tolist()
    return Figure(
        "Only the first cell of each run is noted. The run of 2s crosses a tile's edge, which changes nothing.",
        tiles(3),
        row("a", a, "idle", thread=starts),
        arrows(write=[(cell, run) for run, cell in enumerate(starts)]),
        row("starts", starts),
        arrows(read=[*straight(range(len(starts))), *((run + 1, run) for run in range(len(starts) - 1))]),
        row("lengths", lengths),
    )


def draw_radix_sort(example: Example) -> Figure:
    keys = example.given["keys"]
    digits = keys & 3
    order = np.argsort(digits, kind="stable")
    ranks = [np.count_nonzero(digits[i // TILE * TILE : i] == digit) for i, digit in enumerate(digits)]
    return Figure(
        "The first pass. Keys are grouped by digit, and within a digit they keep their order.",
        tiles(2),
        row("keys", keys),
        row("digit", digits, "thread"),
        row("rank", ranks, "thread"),
        arrows(write=[(cell, place) for place, cell in enumerate(order.tolist())]),
        row("moved", keys[order]),
        row("its digit", digits[order], "words"),
    )


def draw_merge_path(example: Example) -> Figure:
    a, b, origins = example.given["a"], example.given["b"], example.result["origins"].tolist()
    return Figure(
        "Thread 0 takes four keys of each array. Thread 1 finds that out by a search, and starts at the 8 and the 7.",
        groups(["a", "b"], a.size),
        row("keys", [*a, *b], read=origins[8:]),
        arrows(write=[(cell, place) for place, cell in enumerate(origins)]),
        row("out", example.result["out"], written=range(8, 12)),
        timeline("made by", ("thread 0", "thread", 8), ("thread 1", "thread", 4)),
    )
