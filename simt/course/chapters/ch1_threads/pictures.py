"""Chapter 1's pictures. Their arrows are the reads and writes of the example's own run."""

import numpy as np

from simt.course.drawing.examples import Example
from simt.course.drawing.figures import (
    Figure,
    Row,
    Space,
    arrows,
    beside,
    boxes,
    groups,
    numbers,
    row,
    straight,
    tile,
    timeline,
)


def draw_introduction() -> Figure:
    turns = [(f"cell {i}", "thread", 1) for i in range(4)]
    return Figure(
        "The same work on four cells: by a loop, one after another, and by four threads at once.",
        groups(["time →"], 4),
        timeline("a loop", *turns),
        Space(),
        *(timeline(f"thread {i}", turn) for i, turn in enumerate(turns)),
        column=80,
    )


def draw_map(example: Example) -> Figure:
    return Figure(
        "Four threads run the same line. Each reads one cell of `a` and writes one cell of `out`.",
        row("a", example.given["a"]),
        arrows(read=example.reads("a")),
        row("threadIdx.x", range(4), "thread", "four threads"),
        arrows(write=example.writes("out")),
        row("out", example.result["out"]),
    )


def draw_zip(example: Example) -> Figure:
    return Figure(
        "Each thread keeps to its own column, so no cell is used by two.",
        row("x", example.given["x"], note=f"scale = {example.given['scale']:g}"),
        row("y, before", example.given["y"]),
        arrows(read=example.reads("y")),
        row("threadIdx.x", range(4), "thread"),
        arrows(write=example.writes("y")),
        row("y, after", example.result["y"]),
    )


def draw_guard(example: Example) -> Figure:
    return Figure(
        "Eight threads, and four cells to write. The dashed threads must do nothing.",
        row("a", example.given["a"]),
        arrows(read=example.reads("a")),
        row("threadIdx.x", range(8), "thread", idle=range(4, 8)),
        arrows(write=example.writes("out")),
        row("out", example.result["out"]),
    )


def draw_two_d(example: Example) -> Figure:
    rows, columns = example.given["image"].shape
    cells = [[f"[{y}, {x}]" if y < rows and x < columns else "" for x in range(4)] for y in range(3)]
    threads = tile(cells, "idle", thread=np.s_[:rows, :columns])
    return Figure(
        "A (4, 3) block over an array of shape (2, 3). Each thread shows its cell. The dashed ones have none.",
        row("threadIdx", [f"x = {x}" for x in range(4)], "words"),
        *(Row(f"y = {y}", line) for y, line in enumerate(threads)),
        column=66,
    )


def draw_broadcast(example: Example) -> Figure:
    a, b, out = example.given["a"], example.given["b"], example.result["out"]
    results = tile(out, written=np.s_[1, 2])
    return Figure(
        "The thread for `out[1, 2]` reads the `a` of its row and the `b` of its column. Other threads read them too.",
        row("", [None, None, *boxes(b, read=[2])], note="b"),
        Space(),
        *beside({"a": tile(a[:, None], read=np.s_[1]), "out": results}),
    )


def draw_blocks(example: Example) -> Figure:
    return Figure(
        "Three blocks over ten cells. `blockDim.x` is 4, and the last block has two threads to spare.",
        groups([f"blockIdx.x = {block}" for block in range(3)], 4),
        row("threadIdx.x", [0, 1, 2, 3] * 3, "thread", idle=[10, 11]),
        arrows(write=example.writes("out")),
        row("cell of out", range(example.result["out"].size)),
    )


def draw_grid_stride(example: Example) -> Figure:
    readers = [thread for _, thread in sorted(example.reads("a"))]
    rounds = [*boxes(["first round", "second round"], "group", 4), *boxes(["third"], "group", 2)]
    return Figure(
        "Two blocks of two threads make a grid of four, so the stride is 4. Thread 1's cells are marked.",
        Row("", rounds),
        row("a", example.given["a"]),
        arrows(read=straight(range(len(readers)))),
        row("thread of the grid", readers, "thread", chosen=[i for i, thread in enumerate(readers) if thread == 1]),
        arrows(write=straight(range(len(readers)))),
        row("out", example.result["out"]),
        numbers("cell", len(readers)),
    )
