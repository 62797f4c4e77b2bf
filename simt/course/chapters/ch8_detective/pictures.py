"""Chapter 8's pictures. Each shows what the kernel's author had in mind, or the symptom, and never the cure."""

import numpy as np

from simt.course.drawing.examples import Example
from simt.course.drawing.figures import (
    Band,
    Barrier,
    Comparisons,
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


def draw_reused_tile(example: Example) -> Figure:
    rivals = example.given["rivals"]
    return Figure(
        "The design. The rivals pass through the tile a stage at a time, and every thread reads the whole tile.",
        groups(["first stage", "second stage"], 4),
        row("rivals", [*rivals, *["…"] * 4], idle=range(4, 8)),
        arrows(write=straight(range(4))),
        row("tile", rivals),
        Barrier(),
        arrows(read=[(cell, thread) for cell in range(4) for thread in range(3)]),
        row("score", example.given["scores"], "thread"),
        row("out", example.result["out"]),
        column=52,
    )


def draw_guarded_barrier(example: Example) -> Figure:
    cells = np.array([3, 1, 4, 1, 5, 9, -np.inf, -np.inf])
    bands: list[Band] = [
        Row("", [*boxes(["threads with a cell"], "group", 6), *boxes(["spare"], "group", 2)]),
        row("tile", cells, idle=[6, 7]),
    ]
    for stride in (4, 2, 1):
        cells = np.maximum(cells[:stride], cells[stride:])
        bands += [arrows(read=[(cell, cell % stride) for cell in range(2 * stride)]), row(f"stride {stride}", cells)]
    return Figure("The design, for a row of 6 and a block of 8. The spare threads pad the tile.", *bands)


def draw_bad_mask(example: Example) -> Figure:
    return Figure(
        "The design. One warp has two rows, and no shuffle leaves its own half. This is the first of four.",
        groups(["row 0", "row 1"], 16),
        row("lane", range(32), "thread"),
        arrows(shuffle=[(lane ^ 8, lane) for lane in range(32)]),
        row("lane", range(32), "thread"),
        column=22,
    )


def draw_between_blocks(example: Example) -> Figure:
    cells = range(60, 68)
    return Figure(
        "The symptom. Each cell of `out` comes from two slopes, and only the red one is ever wrong.",
        row("cell of slopes", cells),
        arrows(read=[(place + step, place) for place in range(7) for step in (0, 1)]),
        row("cell of out", cells[:-1], fault=[3]),
    )


def draw_lockstep(example: Example) -> Figure:
    bands: list[Band] = [numbers("cell", 8)]
    for distance in (4, 2, 1):
        pairs = [(left, left + distance) for left in range(8) if not left & distance]
        lanes = {cell: lane for lane, pair in enumerate(pairs) for cell in pair}
        bands.append(row("its lane", [lanes[cell] for cell in range(8)], "thread"))
        bands += [Comparisons(f"distance {distance}", pairs), Space(4)]
    return Figure("The design: the last merge of a row of 8, by four lanes. Each arrow is one lane's pair.", *bands)


def draw_second_row(example: Example) -> Figure:
    barrier = ("barrier", "waits", 1.3)
    both = ("resets", "written", 1.2), barrier, ("reads its share", "read", 2.5), ("posts", "written", 1.1), barrier
    return Figure(
        "The design: one trip round the loop. Time runs to the right.",
        groups(["one row"], 10.4),
        timeline("warp 0", *both, ("combines the posts", "read", 3)),
        timeline("warp 1", *both),
        timeline("warp 2", *both),
        column=56,
    )


def draw_start_value(example: Example) -> Figure:
    def answered(label: str, cells: list[str], index: int) -> Row:
        verdict = boxes([index], "fault" if index < 0 else "written")
        return Row(label, [*boxes(cells, read=[index]), *boxes([None], span=0.5), *verdict])

    return Figure(
        "The symptom, in the original. For the last two rows the answer should be 0.",
        Row("", [*boxes(["a row"], "group", 3), *boxes([None], span=0.5), *boxes(["index"], "group")]),
        answered("ordinary", ["1", "7", "3"], 1),
        answered("ruled out", ["-inf"] * 3, -1),
        answered("ruled out", ["-3.4e38"] * 3, -1),
        column=70,
    )
