"""Chapter 5's pictures. Most are timelines, since its subject is what comes before what."""

import numpy as np

from simt.course.drawing.examples import Example
from simt.course.drawing.figures import (
    Band,
    Barrier,
    Figure,
    Row,
    Space,
    arrows,
    boxes,
    gap,
    groups,
    numbers,
    row,
    timeline,
)

FENCE = ("fence", "waits", 1)


def draw_histogram(example: Example) -> Figure:
    return Figure(
        "Two threads count in a cell that holds 5. Time runs to the right. With `+=`, one count is lost.",
        groups(["counts[k] += 1"], 4),
        timeline("thread A", ("reads 5", "read", 1), 1, ("writes 6", "written", 1)),
        timeline("thread B", 1, ("reads 5", "read", 1), 1, ("writes 6", "fault", 1)),
        Space(),
        groups(["cuda.atomic.add(counts, k, 1)"], 4),
        timeline("thread A", ("reads 5, writes 6", "written", 2)),
        timeline("thread B", 2, ("reads 6, writes 7", "written", 2)),
        column=90,
    )


def draw_privatise(example: Example) -> Figure:
    a, counts = example.given["a"], example.result["counts"]
    shares = [[a[cell] for cell, thread in sorted(example.reads("a")) if thread // 2 == block] for block in (0, 1)]
    starts = (0, 7)
    private = [np.bincount(share, minlength=counts.size) for share in shares]
    counted = [(start + i, start + k) for start, share in zip(starts, shares, strict=True) for i, k in enumerate(share)]
    return Figure(
        "Each block counts its own values in its own bins. Only the last arrows are atomics on global memory.",
        Row("", [*boxes(["block 0"], "group", 6), gap(), *boxes(["block 1"], "group", 4)]),
        row("values", [*shares[0], None, *shares[1]], "thread"),
        arrows(write=counted),
        row("private", [*private[0], None, None, None, *private[1]]),
        arrows(write=[(start + k, 3.5 + k) for start in starts for k in range(counts.size)]),
        row("counts", [gap(3.5), *counts]),
    )


def draw_tickets(example: Example) -> Figure:
    a = example.given["a"]
    tickets = dict(zip(np.flatnonzero(a > 0).tolist(), (1, 2, 0), strict=True))
    return Figure(
        "One of the possible runs: the thread with the 9 came first. `count[0]` ends as 3.",
        row("a", a),
        row("ticket", [tickets.get(i, "") for i in range(a.size)], "idle", thread=tickets),
        arrows(write=tickets.items()),
        row("out", a[sorted(tickets, key=tickets.__getitem__)]),
    )


def draw_aggregate(example: Example) -> Figure:
    a, start = example.given["a"], 20
    kept = np.flatnonzero(a > 0).tolist()
    ranks = [kept.index(lane) if lane in kept else None for lane in range(a.size)]
    return Figure(
        f"Other warps have taken {start} tickets already. This one takes {len(kept)} with a single atomic.",
        numbers("lane", a.size),
        row("value", a, "idle", thread=kept),
        row("the atomic finds", [start], "written", f"count: {start} → {start + len(kept)}"),
        arrows(shuffle=[(0, lane) for lane in range(a.size)]),
        row("start", [start] * a.size, "thread"),
        row("rank", ranks),
        row("place", [None if rank is None else start + rank for rank in ranks], "written"),
    )


def draw_compare_and_swap(example: Example) -> Figure:
    return Figure(
        "Both threads guess that the cell holds 1. B loses, learns the new value, and tries again.",
        groups(["time →"], 3),
        timeline("thread A, times 3", ("1 → 3? Finds 1: done", "written", 1)),
        timeline(
            "thread B, times 5", 1, ("1 → 5? Finds 3: again", "fault", 1), ("3 → 15? Finds 3: done", "written", 1)
        ),
        Space(6),
        row("the cell, after", [3, 3, 15]),
        column=180,
    )


def draw_lock(example: Example) -> Figure:
    acquiring = ("finds 1, and tries again", "idle", 5), ("lock: 0 → 1", "thread", 2)
    return Figure(
        "A hand-over. Only with both fences does A's write of the data come before B's read.",
        groups(["time →"], 10),
        timeline("thread A", ("writes the data", "written", 2), FENCE, ("lock: 1 → 0", "thread", 2)),
        arrows(order=[(3.5, 5.5)]),
        timeline("thread B", *acquiring, FENCE, ("reads the data", "read", 2)),
        column=66,
    )


def draw_last_block(example: Example) -> Figure:
    def finishing(ticket: int) -> list[tuple[str, str, float]]:
        return [("its sum", "written", 1.4), FENCE, (f"ticket {ticket}", "thread", 1.4)]

    return Figure(
        "Blocks end in any order, and none waits. The one that gets the last ticket reads all three sums.",
        groups(["time →"], 10.4),
        timeline("block 2", *finishing(0)),
        arrows(order=[(2.6, 4.1)]),
        timeline("block 0", 1.5, *finishing(1)),
        arrows(order=[(4.1, 5.6)]),
        timeline("block 1", 3, *finishing(2), FENCE, ("reads all three", "read", 2.6)),
        column=56,
    )


def draw_grid_sync(example: Example) -> Figure:
    ring = example.given["ring"]
    bands: list[Band] = [groups(["block 0", "block 1"], 4), row("ring", ring, thread=np.flatnonzero(ring).tolist())]
    for number in (1, 2):
        spreading = [(cell, (cell + step) % ring.size) for cell in np.flatnonzero(ring).tolist() for step in (-1, 1)]
        ring = np.roll(ring, 1) ^ np.roll(ring, -1)
        bands += [Barrier("all blocks wait")] * (number > 1)
        bands += [arrows(read=spreading), row(f"round {number}", ring, thread=np.flatnonzero(ring).tolist())]
    return Figure("Only the reads of a 1 are drawn. At a block's edge, a thread reads another block's cell.", *bands)
