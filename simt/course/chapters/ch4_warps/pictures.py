"""Chapter 4's pictures. Their shuffles are those of the example's own run."""

from collections.abc import Iterable

import numpy as np

from simt.course.drawing.examples import Example
from simt.course.drawing.figures import Band, Barrier, Figure, Row, Space, arrows, numbers, row, straight

NARROW = 21  # A whole warp has to fit across the page.


def bits(label: str, flags: Iterable[int]) -> Row:
    ones = np.array(list(flags), int)
    return row(label, ones, "idle", shuffled=np.flatnonzero(ones).tolist())


def draw_introduction() -> Figure:
    return Figure(
        """A **mask** is a number with a bit for each lane: lanes 0, 1, 2 and 3 count 1, 2, 4 and 8, and so on. In
        hexadecimal, which is written with `0x`, each digit stands for four lanes, and the last digit is lanes 0
        to 3.""",
        numbers("lane", 32),
        *(bits(f"0x{mask:08X}", (mask >> lane & 1 for lane in range(32))) for mask in (0xFFFFFFFF, 0xFF, 5)),
        column=NARROW,
    )


def draw_warp_broadcast(example: Example) -> Figure:
    a, source = example.given["a"], example.given["source"]
    return Figure(
        f"`source` is {source}. Every lane offers its value, and all get that lane's.",
        numbers("lane", 32),
        row("mine", a, "thread", shuffled=[source]),
        arrows(shuffle=[(source, lane) for lane in range(32)]),
        row("theirs", [a[source]] * 32, "thread"),
        column=NARROW,
    )


def draw_neighbours(example: Example) -> Figure:
    a = example.given["a"]
    bands: list[Band] = [numbers("lane", 32)]
    for name, step, end in (("up by 1", -1, 0), ("down by 1", 1, 31)):
        senders = np.clip(np.arange(32) + step, 0, 31)
        moves = arrows(shuffle=zip(senders.tolist(), range(32), strict=True))
        bands += [row("value", a, "thread"), moves, row(name, a[senders], "thread", fault=[end]), Space()]
    return Figure("The red lane has no neighbour on that side, and gets its own value back.", *bands, column=NARROW)


def draw_warp_sum(example: Example) -> Figure:
    bands: list[Band] = [numbers("lane", 32), row("total", example.given["a"], "thread")]
    for moves, totals in example.shuffles("total"):
        distance = moves[0][0]
        needed = [*totals[:distance], *[""] * (32 - distance)]
        bands += [arrows(shuffle=moves[:distance]), row(f"fold {distance}", needed, "idle", thread=range(distance))]
    return Figure("Only the values that reach lane 0 are drawn. The dashed lanes shuffle too.", *bands, column=22)


def draw_butterfly(example: Example) -> Figure:
    bands: list[Band] = [numbers("lane", 12), row("value", example.given["a"][:12], "thread")]
    for moves, peaks in example.shuffles("peak"):
        bands += [arrows(shuffle=moves[:12]), row(f"max with lane ^ {moves[0][0]}", peaks[:12], "thread")]
    return Figure("The first 12 lanes, in groups of 4. After two swaps each lane knows its group's largest.", *bands)


def draw_warp_scan(example: Example) -> Figure:
    bands: list[Band] = [numbers("lane", 8), row("total", example.given["a"][:8], "thread")]
    for distance, (moves, totals) in zip((1, 2, 4), example.shuffles("total"), strict=False):
        added = arrows(keep=straight(range(8)), shuffle=moves[distance:8])
        bands += [added, row(f"+ up by {distance}", totals[:8], "thread", idle=range(distance))]
    return Figure("The first 8 lanes, and the first three steps. A dashed lane shuffles, but adds nothing.", *bands)


def draw_ballot(example: Example) -> Figure:
    a, lane = example.given["a"][:12], 8
    votes, below = a > 0, np.arange(12) < lane
    kept = np.flatnonzero(votes).tolist()
    place = kept.index(lane)
    return Figure(
        f"The first 12 lanes. Lane {lane} counts {place} votes below its own, so its value goes to place {place}.",
        numbers("lane", 12),
        bits("ballot", votes),
        bits(f"lanes below lane {lane}", below),
        bits("both", votes & below),
        Space(),
        row("value", a, "idle", thread=kept, chosen=[lane]),
        arrows(write=[(each, place) for place, each in enumerate(kept)]),
        row("out[0]", example.result["out"][0, : len(kept)], chosen=[place]),
    )


def draw_partial_mask(example: Example) -> Figure:
    a = example.given["a"][:12]
    inside = np.flatnonzero(a).tolist()
    return Figure(
        f"The first 12 lanes. Only those with a reading enter the `if`, and the first of them is lane {inside[0]}.",
        numbers("lane", 12),
        bits("mask", a != 0),
        row("value", a, "idle", thread=inside),
        arrows(shuffle=[(inside[0], lane) for lane in inside]),
        row("first reading", [a[inside[0]] if value else None for value in a], "thread"),
        row("change", example.result["out"][:12]),
    )


def draw_match(example: Example) -> Figure:
    a, out = example.given["a"], example.result["out"]
    return Figure(
        "Lanes that hold the same value get the same mask. The lowest lane of each group is its leader.",
        numbers("lane", 32),
        row("value", a, "thread"),
        Space(),
        *(bits(f"peers of a {value}", a == value) for value in (3, 1, 9)),
        Space(),
        row("out", out, written=np.flatnonzero(out).tolist()),
        column=NARROW,
    )


def draw_syncwarp(example: Example) -> Figure:
    a, seats = np.array([3, 1, 4, 9]), [2, 0, 3, 1]
    table = a[np.argsort(seats)]
    return Figure(
        "One row, for a warp of 4 to keep it short. Each lane reads seats that other lanes wrote.",
        row("seats", seats),
        row("a", a, "thread"),
        arrows(write=enumerate(seats)),
        row("table", table),
        Barrier("syncwarp"),
        arrows(read=[((lane + step) % 4, lane) for lane in range(4) for step in (0, 1)]),
        row("out", table + np.roll(table, -1), "thread"),
        column=60,
    )
