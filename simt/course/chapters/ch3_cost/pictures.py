"""Chapter 3's pictures. They show where the cost comes from, and leave the cure to the learner."""

import numpy as np

from simt.course.drawing.examples import Example
from simt.course.drawing.figures import (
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


def draw_introduction() -> Figure:
    return Figure(
        "A block of 64 threads is two warps. Each thread shows its `threadIdx.x`.",
        numbers("lane", 32),
        row("warp 0", range(32), "thread"),
        row("warp 1", range(32, 64), "thread"),
        column=22,
    )


def draw_divergence(example: Example) -> Figure:
    even, odd = range(0, 32, 2), range(1, 32, 2)
    return Figure(
        "A split warp runs `squares` (E) and then `cubes` (O), with half its lanes idle each time.",
        groups(["as given: every warp takes two turns"], 32),
        row("first", ["E", ""] * 16, "thread", idle=odd),
        row("then", ["", "O"] * 16, "shuffled", idle=even),
        Space(),
        groups(["wanted: every warp takes one"], 32),
        row("one warp", "E" * 32, "thread"),
        row("another", "O" * 32, "shuffled"),
        column=22,
    )


def draw_coalescing(example: Example) -> Figure:
    def touched(label: str, cells: range) -> Row:
        """Each cell shows the lane that wants it. The rest of its sector is fetched for nothing."""
        lanes = [cells.index(cell) if cell in cells else "" for cell in range(32)]
        fetched = [cell for cell in range(32) if cell // 8 in {wanted // 8 for wanted in cells}]
        return row(label, lanes, fault=fetched, read=cells)

    return Figure(
        """Memory that holds an array with 8 columns. A number is the lane that wants that cell. Along a row, 8 lanes
        share one sector. Down a column each lane needs its own, and the empty red cells are fetched for nothing.""",
        groups([f"sector {sector}" for sector in range(4)], 8),
        touched("along a row", range(8)),
        Space(6),
        touched("down a column", range(0, 32, 8)),
        column=21,
    )


def draw_structs(example: Example) -> Figure:
    fields = "xyzuvwmq"
    return Figure(
        """Four lanes each read the `x` of a particle. The red cells are fetched with them, for nothing. In a struct of
        arrays with 8 particles or more, whole sectors hold nothing but `x`.""",
        groups([f"particle {particle}" for particle in range(4)], 8),
        row("array of structs", fields * 4, "fault", read=range(0, 32, 8)),
        Space(),
        row("struct of arrays", [field for field in fields for _ in range(4)], read=range(4), fault=range(4, 8)),
        row("", [f"sector {sector}" for sector in range(4)], "words", span=8),
        column=20,
    )


def draw_transpose(example: Example) -> Figure:
    a = np.arange(16).reshape(4, 4)
    return Figure(
        """A square of 4 by 4, to keep it short. One warp reads a row of `a`. After the barrier, the same warp reads
        a column of the tile, and writes it as a row of `out`.""",
        *beside(
            {
                "a": tile(a, read=np.s_[1]),
                "into the tile": tile(a, written=np.s_[1]),
                "out of the tile": tile(a, read=np.s_[:, 1]),
                "out": tile(a.T, written=np.s_[1]),
            }
        ),
        column=32,
    )


def draw_bank_conflicts(example: Example) -> Figure:
    columns: list[int | str] = [0, 1, 2, 3, "…", 30, 31, 32, 33, "…", 62, 63]
    banks = [column if isinstance(column, str) else column % 32 for column in columns]
    return Figure(
        """The bank of each cell, in a tile that is 64 wide. A warp stores one row of `a` down a column of the tile, so
        all its lanes queue at one bank.""",
        row("column", columns, "words"),
        *(row(f"row {y}", banks, note=f"lane {y} stores in bank 0", fault=[0]) for y in range(3)),
        row("…", ["…"] * len(columns), "words"),
        row("row 31", banks, note="lane 31 stores in bank 0", fault=[0]),
        column=36,
    )


def draw_coarsening(example: Example) -> Figure:
    shops = [(f"shop {shop}", "read", 1) for shop in (0, 1)]
    return Figure(
        "One thread's loads from `shops`, with four homes and two shops.",
        groups([f"for home {home}" for home in range(4)], 2),
        timeline("as given", *shops * 4),
        Space(),
        timeline("wanted", 1.5, shops[0], 3, shops[1]),
        arrows(read=[(1.5 + home // 4 * 4, home) for home in range(8)]),
        row("", [f"home {home % 4}" for home in range(8)], "thread"),
        column=66,
    )


def draw_float64(example: Example) -> Figure:
    return Figure(
        "`out[i] = x * 0.1 + y`. One Python float widens all that follows it, until the store hides it.",
        row("", ["x: float32", "0.1: float64"], fault=[1]),
        arrows(plain=[(0, 0.5), (1, 0.5)]),
        timeline("", 0.5, ("*  float64", "fault", 1), 0.5, ("y: float32", "cell", 1)),
        arrows(plain=[(0.5, 1.25), (2, 1.25)]),
        timeline("", 1.25, ("+  float64", "fault", 1)),
        arrows(write=[(1.25, 1.25)]),
        timeline("", 1.25, ("out: float32", "cell", 1)),
        column=120,
    )
