"""Chapter 14's pictures."""

import numpy as np

from simt.course.drawing.examples import Example
from simt.course.drawing.figures import (
    Barrier,
    Box,
    Figure,
    Row,
    Space,
    arrows,
    beside,
    blank,
    groups,
    numbers,
    row,
    straight,
    tile,
    timeline,
)


def draw_cooperative_groups(example: Example) -> Figure:
    team, teams = 8, 3
    a = example.given["a"]
    sums = [cells[rank::team].sum() for cells in a for rank in range(team)]
    return Figure(
        "The first three teams of the example. Each has a row of 10 cells, and the third, with none, has left.",
        groups([f"meta_group_rank {number}" for number in range(teams)], team),
        numbers("threadIdx.x", team * teams),
        row("thread_rank", list(range(team)) * teams, "thread", idle=range(len(sums), team * teams)),
        Space(),
        row("own sum", sums),
        row("cg::reduce", a.sum(axis=1), "shuffled", span=team),
        column=27,
    )


def draw_half2(example: Example) -> Figure:
    a, out = example.given["a"], example.result["out"]
    whole = a.size // 2
    middles = [(2 * i + 0.5, 2 * i + 0.5) for i in range(whole)] + straight([a.size - 1])
    return Figure(
        "Seven cells are three pairs, and one over. Each arrow is one access. `b` is read as `a` is.",
        groups([f"pair {i}" for i in range(whole)], 2),
        row("a", [*map(float, a), Box("", "idle")], chosen=[a.size - 1], note="no such cell"),
        arrows(read=middles),
        row("i", range(whole + 1), "thread", span=2),
        arrows(write=middles),
        row("out", map(float, out), chosen=[a.size - 1]),
    )


def draw_async_copy(example: Example) -> Figure:
    return Figure(
        "Time runs to the right. Thread 0 is done waiting while thread 1's cells are still on their way.",
        timeline("thread 0", ("start", "thread", 1), ("commit", "thread", 1), ("wait", "waits", 2)),
        timeline("its copy", 1, ("a[0..3] to tile[0..3]", "written", 3)),
        Space(),
        timeline("thread 1", 1, ("start", "thread", 1), ("commit", "thread", 1), ("wait", "waits", 4)),
        timeline("its copy", 2, ("a[4..7] to tile[4..7]", "written", 5)),
        Space(),
        timeline("tile[4..7]", 2, ("a race to touch", "fault", 5), ("arrived", "cell", 2)),
        column=58,
    )


def draw_double_buffering(example: Example) -> Figure:
    def copy(k: int) -> tuple[str, str, float]:
        return f"copy {k}", "written", 1

    def read(k: int) -> tuple[str, str, float]:
        return f"read {k}", "read", 1

    return Figure(
        "Four tiles, with time running to the right. With two buffers, all copies but the first are hidden.",
        timeline("one buffer", *(step(k) for k in range(4) for step in (copy, read))),
        Space(20),
        timeline("buffer 0", copy(0), read(0), copy(2), read(2)),
        timeline("buffer 1", 1, copy(1), read(1), copy(3), read(3)),
        column=70,
    )


def draw_wmma(example: Example) -> Figure:
    a, w, out = blank(2, 3).astype(object), blank(4, 3).astype(object), blank(2, 4).astype(object)
    a[1], w[2], out[1, 2] = ["A0", "A1", "A2"], ["B0", "B1", "B2"], "C"
    return Figure(
        "Each box is 16 by 16 cells. The warp with `top` 16 and `left` 32 adds up three products, one for each step "
        "along the depth. Its tiles of `w` are read transposed.",
        *beside({"a": tile(a, read=np.s_[1]), "w": tile(w, read=np.s_[2]), "out": tile(out, written=np.s_[1, 2])}),
    )


def draw_mma_layouts(example: Example) -> Figure:
    lane, quarter = 6, np.arange(32).reshape(8, 4)  # The holders of 8 by 8 cells, with a pair to a box.

    def holders(repeats: tuple[int, int], look: str, *registers: str) -> list[list[Box]]:
        lanes = np.tile(quarter, repeats)
        texts = lanes.astype(object)
        texts.T[lane == lanes.T] = registers
        return tile(texts, **{look: lanes == lane})

    tiles = {
        "A": holders((2, 2), "read", "A[0]", "A[1]", "A[2]", "A[3]"),
        "B, transposed": holders((1, 2), "read", "B[0]", "B[1]"),
        "D": holders((2, 1), "written", "0, 1", "2, 3"),
    }
    return Figure(
        f"Each box is a pair of cells, with the lane that holds it. Lane {lane}, whose `g` is 1 and `p` is 4, shows "
        "its registers instead. B is drawn as it lies in `w`.",
        *beside(tiles, list(map(str, range(16))), apart=0.5),
        column=35,
    )


def draw_swizzling(example: Example) -> Figure:
    rows, places = np.indices((8, 8))
    swizzled = places ^ rows
    return Figure(
        "Rows of 8 chunks, with each chunk's number. Each column is one of the 8 places in the banks. `ldmatrix` wants "
        "chunk 2 of every row: in 8 passes on the left, and in one on the right.",
        *beside(
            {"in order": tile(places, fault=places == 2), "swizzled": tile(swizzled, read=swizzled == 2)},
            [f"row {number}" for number in range(8)],
        ),
        column=32,
    )


def draw_clusters(example: Example) -> Figure:
    peaks = [3, 8, 5, 2]
    return Figure(
        "One cluster. Each block finds the peak of its part of the row. The arrows are block 1's reads, and the other "
        "blocks do the same.",
        groups([f"rank {rank}" for rank in range(len(peaks))], 1),
        row("in shared memory", peaks, "written"),
        Barrier("cluster.sync()"),
        arrows(read=[(rank, 1) for rank in range(len(peaks))]),
        Row("the row's peak", [Box(str(max(peaks)), "thread")] * len(peaks)),
        column=90,
    )
