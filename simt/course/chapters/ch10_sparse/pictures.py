"""Chapter 10's pictures."""

import numpy as np

from simt.course.drawing.examples import Example
from simt.course.drawing.figures import (
    Box,
    Figure,
    Row,
    Space,
    arrows,
    beside,
    groups,
    numbers,
    row,
    tile,
    timeline,
)


def draw_sparse_rows(example: Example) -> Figure:
    starts, columns, values, x = (example.given[name] for name in ("starts", "columns", "values", "x"))
    lengths = np.diff(starts).tolist()
    matrix = np.full((len(lengths), x.size), "", object)
    matrix[np.repeat(range(len(lengths)), lengths), columns] = values
    return Figure(
        "Only the six entries are stored. Row 1 has none, so it starts where row 2 does.",
        *beside({"the matrix": tile(matrix, "idle", cell=matrix != "")}, [f"row {r}" for r in range(len(lengths))]),
        Space(),
        row("starts", starts),
        Space(),
        Row("", [Box(f"row {r}", "group", length) for r, length in enumerate(lengths) if length]),
        row("values", values),
        row("columns", columns),
    )


def draw_sparse_warps(example: Example) -> Figure:
    lanes, length = 4, 10
    return Figure(
        "A row of ten entries, as if a warp had four lanes. The entries of each trip are neighbours in memory.",
        groups(["trip 1", "trip 2", "trip 3"], lanes),
        row("entry", range(length), read=range(lanes)),
        arrows(read=[(entry, entry % lanes) for entry in range(length)]),
        row("lane", range(lanes), "thread"),
        arrows(shuffle=[(lane, 0) for lane in range(lanes)]),
        row("the row's sum", [""], "written"),
    )


def draw_frontier(example: Example) -> Figure:
    before, after = example.given["levels"], example.result["levels"]
    starts, neighbours, frontier = (example.given[name].tolist() for name in ("starts", "neighbours", "frontier"))
    return Figure(
        "Vertices 1 and 2 both reach vertex 3, and only one may claim it. Vertex 0 keeps the level that it has.",
        numbers("vertex", before.size),
        row("levels, before", before, thread=frontier),
        arrows(write=[(v, other) for v in frontier for other in neighbours[starts[v] : starts[v + 1]]]),
        row("levels, after", after, written=np.flatnonzero(before != after).tolist()),
        column=60,
    )


def draw_hash_table(example: Example) -> Figure:
    keys, table = example.given["keys"].tolist(), example.result["table"].tolist()
    return Figure(
        "One possible result. 18 finds its home taken and moves on. So does 15, which goes round to slot 0.",
        row("home", [key % len(table) for key in keys], "words"),
        row("keys", keys, "thread"),
        arrows(write=[(i, table.index(key)) for i, key in enumerate(keys)]),
        row("table", table, idle=[place for place, key in enumerate(table) if key < 0]),
        row("counts", example.result["counts"]),
        numbers("slot", len(table)),
    )


def draw_wavefront(example: Example) -> Figure:
    table = example.result["table"]
    diagonals = np.add(*np.indices(table.shape))
    is_ahead = (diagonals > 4) & np.all(np.indices(table.shape), axis=0)
    is_front = (diagonals == 4) & np.all(np.indices(table.shape), axis=0)
    so_far = np.where(is_ahead, "", table.astype(str))
    looks = {"read": np.isin(diagonals, (2, 3)), "written": is_front, "idle": is_ahead}
    return Figure(
        "The three cells of diagonal 4 are written together. They read only diagonals 2 and 3.",
        *beside({"i + j": tile(diagonals, **looks), "table": tile(so_far, **looks)}, ["i = 0", "1", "2", "3"]),
    )


def draw_work_queue(example: Example) -> Figure:
    long, short, medium = ("job 0", "thread", 5), ("job 1", "thread", 1), ("job 2", "thread", 2)
    return Figure(
        "Time runs to the right. From a queue, job 2 goes to the block that is free.",
        groups(["dealt out in turn"], 7),
        timeline("block 0", long, medium),
        timeline("block 1", short, ("idle", "idle", 6)),
        Space(),
        groups(["taken from a queue"], 7),
        timeline("block 0", long),
        timeline("block 1", short, medium, ("idle", "idle", 2)),
        column=60,
    )
