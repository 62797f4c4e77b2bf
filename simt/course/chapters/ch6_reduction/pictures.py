"""Chapter 6's pictures. A candidate is drawn as (value, index)."""

from collections.abc import Iterable, Sequence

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
    groups,
    numbers,
    row,
    straight,
    timeline,
)

Candidate = tuple[float, int]


def named(candidates: Iterable[Candidate]) -> list[str]:
    return [f"({value:g}, {index})" for value, index in candidates]


def best(candidates: Iterable[Candidate]) -> Candidate:
    return max(candidates, key=lambda each: (each[0], -each[1]))


def folds(candidates: Sequence[Candidate]) -> list[Band]:
    bands: list[Band] = []
    while half := len(candidates) // 2:
        candidates = [best(candidates[lane::half]) for lane in range(half)]
        bands.append(arrows(keep=straight(range(half)), shuffle=[(lane + half, lane) for lane in range(half)]))
        bands.append(row(f"fold by {half}", named(candidates), "thread"))
    return bands


def draw_tie_break(example: Example) -> Figure:
    candidates = [(value, index) for index, value in enumerate((5.0, 9.0, 9.0, 2.0))]
    return Figure(
        "After one fold, the left candidate has the higher index. Only comparing the indices finds the first 9.",
        row("(value, index)", named(candidates), "thread"),
        *folds(candidates),
        column=76,
    )


def draw_thread_argmax(example: Example) -> Figure:
    cells = example.given["a"][-1]
    return Figure(
        "A row of `-inf`. Starting from `NOBODY` ends at a real cell. Starting from the lowest float never does.",
        row("the row", [None, *cells]),
        arrows(read=straight(range(1, 4))),
        row("best", ["NOBODY", *named([(cells[0], 0)] * 3)], "thread", idle=[0]),
        Space(),
        row("a bad start", ["(-3.4e38, -1)"] * 4, "fault"),
        column=110,
    )


def draw_warp_argmax(example: Example) -> Figure:
    cells = [(value, column) for column, value in enumerate(example.given["a"][0])]
    shares = [best(cells[lane::4]) for lane in range(4)]
    return Figure(
        "A warp of 4, to keep it short. Each lane takes the best of its share, and then the warp folds.",
        numbers("column", len(cells)),
        row("a[0]", example.given["a"][0]),
        arrows(read=[(column, column % 4) for column in range(len(cells))]),
        row("best of a share", named(shares), "thread"),
        *folds(shares),
        column=70,
    )


def draw_team_argmax(example: Example) -> Figure:
    return Figure(
        "A block of four teams, with two rows left to do. All 16 warps come to the barrier.",
        groups(["team 0: row 0", "team 1: row 1", "team 2: no row", "team 3: no row"], 4),
        row("warp", range(16), "thread", idle=range(8, 16)),
        arrows(write=straight(range(8))),
        row("posts", [""] * 16, "idle", written=range(8)),
        Barrier("syncthreads"),
        arrows(read=[(warp, warp // 4 * 4) for warp in range(8)]),
        row("thread", [0, None, None, None, 128], "thread"),
        column=40,
    )


def draw_block_argmax(example: Example) -> Figure:
    start = ("reads a row", "read", 2), ("posts", "written", 1), ("barrier", "waits", 1.3)
    return Figure(
        "The race to prevent. Warp 0 is slow, and warp 1 overwrites a post that has not been picked up.",
        groups(["time →"], 11),
        timeline("warp 0", *start, ("", "idle", 4), ("picks up the posts", "fault", 2.7)),
        timeline("warp 1", *start, ("reads the next row", "read", 2.7), ("posts", "fault", 1)),
        column=58,
    )


def draw_any_axis(example: Example) -> Figure:
    a = example.given["a"]
    slab, index, inner = (each.ravel() for each in np.indices(a.shape))
    rows = slab * a.shape[2] + inner
    marked = np.flatnonzero(rows == 3).tolist()
    return Figure(
        f"Axis 1 of shape {a.shape}: `outer` is 2, `length` is 3 and `inner` is 2. Row 3 is marked.",
        groups(["slab 0", "slab 1"], 6),
        row("a, flattened", a.ravel(), chosen=marked),
        numbers("flat index", a.size),
        Space(6),
        row("row", rows, chosen=marked),
        row("index in the row", index, chosen=marked),
    )


def draw_nan_wins(example: Example) -> Figure:
    ranked = [(-np.inf, 3), (2, 5), (2, 1), (np.inf, 0), (np.nan, 4), (np.nan, 2)]
    return Figure(
        "The ranking: each candidate beats all those to its left.",
        Row("", [*boxes(["worst"], "words"), *boxes([None], span=5), *boxes(["best"], "words")]),
        row("", ["NOBODY", *named(ranked)], "thread", idle=[0], chosen=[5, 6]),
        column=86,
    )


def draw_softmax(example: Example) -> Figure:
    a = example.given["a"][0].astype(float)
    weights = np.exp(a - a.max())
    everyone = arrows(shuffle=[(sender, lane) for sender in range(3) for lane in range(3)])
    return Figure(
        "Three passes over a row. After each of the first two, every lane holds the result.",
        row("a", a),
        everyone,
        row("the maximum", [a.max()] * 3, "thread", "pass 1"),
        row("exp(a - maximum)", [f"{weight:.2f}" for weight in weights]),
        everyone,
        row("the sum", [f"{weights.sum():.2f}"] * 3, "thread", "pass 2"),
        row("out", [f"{share:.2f}" for share in example.result["out"][0]], "written", "pass 3"),
        column=70,
    )
