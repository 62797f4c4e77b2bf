"""Chapter 2's pictures."""

import numpy as np

from simt.course.drawing.examples import Example
from simt.course.drawing.figures import (
    Band,
    Barrier,
    Figure,
    Row,
    Space,
    arrows,
    beside,
    blank,
    boxes,
    gap,
    groups,
    row,
    straight,
    tile,
)


def draw_introduction() -> Figure:
    two_blocks = [0, 1, 2, 3, 5, 6, 7, 8]
    return Figure(
        "All threads can reach global memory. Only a block's own threads can reach its shared memory.",
        row("global memory", [""], span=9, note="large and slow"),
        arrows(read=straight(two_blocks)),
        Row("", [*boxes(["block 0"], "group", 4), gap(), *boxes(["block 1"], "group", 4)]),
        row("threads", [0, 1, 2, 3, None, 0, 1, 2, 3], "thread"),
        arrows(write=straight(two_blocks)),
        Row("shared memory", [*boxes([""], span=4), gap(), *boxes([""], span=4)], "small and fast"),
    )


def draw_reversal(example: Example) -> Figure:
    def in_first_block(pairs: list[tuple[int, int]]) -> list[tuple[int, int]]:
        return [pair for pair in pairs if max(pair) < 4]

    return Figure(
        "One block. Each thread leaves its own cell in the tile, and after the barrier takes another thread's.",
        row("a[row]", example.given["a"][0], "thread", "a thread for each cell"),
        arrows(write=in_first_block(example.writes("tile"))),
        row("tile", example.given["a"][0]),
        Barrier("syncthreads"),
        arrows(read=in_first_block(example.reads("tile"))),
        row("a[row], after", example.result["a"][0], "thread"),
    )


def draw_pooling(example: Example) -> Figure:
    return Figure(
        "Windows of 3. Thread 5 reads a whole one, and thread 1's is cut short by the edge. Nothing wrote a `?` cell.",
        row("tile", [*example.given["a"][0], "?", "?"], idle=[6, 7], read=[0, 1, 3, 4, 5]),
        arrows(read=[(cell, thread) for cell, thread in example.reads("tile") if thread in (1, 5)]),
        row("threadIdx.x", range(8), "thread", idle=[6, 7]),
        arrows(write=example.writes("out")),
        row("out", example.result["out"][0]),
    )


def draw_dot_product(example: Example) -> Figure:
    (_, products), *rounds = example.phases("tile")
    bands: list[Band] = [row("tile", products)]
    for reads, cells in rounds:
        additions = arrows(read=[(cell, min(pair)) for pair in reads for cell in pair])
        bands += [Barrier(), additions, row(f"stride {len(reads)}", cells, "idle", written=range(len(reads)))]
    return Figure("Eight products become one sum in three rounds. A dashed cell is no longer needed.", *bands)


def draw_convolution(example: Example) -> Figure:
    a = example.given["a"]
    return Figure(
        """Blocks of 4 threads, and 3 taps, so `out[0]` is `1 * 100 + 2 * 10 + 3 * 1`. Block 0's halo is the start of
        block 1's body. Dashed cells lie past the end of `a`.""",
        row("a", a),
        arrows(read=straight(range(a.size))),
        row("block 0's tile", a, read=[4, 5]),
        Row("", [*boxes(["body"], "words", 4), *boxes(["halo"], "words", 2)]),
        Space(6),
        row("block 1's tile", [*[None] * 4, *a[4:], 0, 0, 0, 0], idle=range(6, 10)),
        Row("", [gap(4), *boxes(["body"], "words", 4), *boxes(["halo"], "words", 2)]),
        Space(),
        row("taps", example.given["taps"]),
    )


def draw_stencil(example: Example) -> Figure:
    ringed = tile(blank(10, 10), "read", thread=np.s_[1:9, 1:9])
    window = tile(blank(10, 10), "cell", chosen=np.s_[0:3, 0:3])
    window[1][1] = boxes(["•"], "chosen")[0]
    return Figure(
        """`tile[y, x]` holds `a[top + y - 1, left + x - 1]`, where `a[top, left]` is the block's first cell.
        So the block's own cells begin at `tile[1, 1]`.""",
        *beside({"8 by 8 cells, ringed by a halo": ringed, "what thread (0, 0) adds up": window}, apart=2),
        column=26,
    )


def draw_block_scan(example: Example) -> Figure:
    totals = example.given["a"][0]
    bands: list[Band] = [row("tile", totals)]
    for distance in (1, 2, 4):
        moved = range(distance, totals.size)
        totals = totals + np.concatenate([np.zeros(distance), totals[:-distance]])
        bands.append(arrows(keep=straight(range(totals.size)), read=[(t - distance, t) for t in moved]))
        bands.append(row(f"distance {distance}", totals, written=moved))
    return Figure("In each round a cell adds what another held in the round before.", *bands)


def draw_matmul(example: Example) -> Figure:
    a, b, out = blank(2, 3).astype(object), blank(3, 2).astype(object), blank(2, 2).astype(object)
    a[1], b[:, 1], out[1, 1] = ["A0", "A1", "A2"], ["B0", "B1", "B2"], "C"
    return Figure(
        "Each square is 8 by 8 cells. One block works out `C = A0 @ B0 + A1 @ B1 + A2 @ B2`, in three stages.",
        *beside({"a": tile(a, read=np.s_[1]), "b": tile(b, read=np.s_[:, 1]), "out": tile(out, written=np.s_[1, 1])}),
        Space(),
        groups(["stage 0", "stage 1", "stage 2"], 3),
        row("the two tiles", [name for stage in range(3) for name in (f"A{stage}", f"B{stage}")], "read", span=1.5),
    )
