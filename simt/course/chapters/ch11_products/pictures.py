"""Chapter 11's pictures."""

import numpy as np

from simt.checks.roofline import plot
from simt.checks.roofline.bounds import Roofline
from simt.course.drawing.examples import Example
from simt.course.drawing.figures import (
    Barrier,
    Box,
    Figure,
    Plot,
    Space,
    arrows,
    beside,
    blank,
    groups,
    numbers,
    row,
    straight,
    tile,
)
from simt.residency import Occupancy


def draw_roofline(example: Example) -> Figure:
    one_step = Roofline({"float32": 64}, bytes_read=160, bytes_written=0, bytes_requested=160, blocks=1)
    return Figure(
        "An H100's roofline. Each step along either axis is a factor of ten.",
        Plot(plot.svg(one_step, "the kernel as given")),
    )


def draw_occupancy(example: Example) -> Figure:
    given = Occupancy(128, 128 * 65 * 4)
    taken = (given.shared_bytes + 1024) / (228 * 1024) * 64
    names = [f"block {number}" for number in range(given.blocks)]
    return Figure(
        "One multiprocessor, with the kernel as given. There is no shared memory for a seventh block.",
        row("shared memory", [*names, Box("", "idle", 64 - given.blocks * taken)], "written", span=taken),
        Space(),
        row("64 warps", [*[4] * given.blocks, Box("40 empty places", "idle", 64 - given.warps)], "thread", span=4),
        column=9,
    )


def draw_register_tiles(example: Example) -> Figure:
    a, b = example.given["a"], example.given["b"]
    terms = tile(np.outer(a[:, 0], b[0]), "idle", written=np.s_[:4])
    return Figure(
        "The first step of the first thread. Its 8 loads give a term for each of 16 sums. Row 4 is the next thread's.",
        *beside({"a": tile(a, read=np.s_[:4, 0]), "b": tile(b, read=np.s_[0]), "the step's terms": terms}),
    )


def draw_two_levels(example: Example) -> Figure:
    side, size, stage = 3, 6, 2
    return Figure(
        "In small: 3 by 3 threads, with 2 by 2 cells each. In step 0, thread (1, 0) reads four cells for its "
        "four sums.",
        *beside(
            {
                "a_tile": tile(blank(size, stage), read=np.s_[::side, 0]),
                "b_tile": tile(blank(stage, size), read=np.s_[0, 1::side]),
                "the block's cells of out": tile(blank(size, size), written=np.s_[::side, 1::side]),
            }
        ),
        column=34,
    )


def draw_split_k(example: Example) -> Figure:
    terms, share = example.given["a"][0] * example.given["b"][:, 0], 2
    middles = [0.5, 2.5, 4.5]
    return Figure(
        "The five terms of one cell, in three splits. Each split is in a different block.",
        groups([f"split {z}" for z in range(len(middles))], share),
        row("terms", terms),
        arrows(read=[(k, middles[k // share]) for k in range(terms.size)]),
        row("partials", np.add.reduceat(terms, range(0, terms.size, share)), "written", span=share),
        Barrier("launch ends"),
        arrows(read=[(middle, 2.5) for middle in middles]),
        row("out", [None, terms.sum()], span=share),
    )


def draw_int8(example: Example) -> Figure:
    x, y = (example.given[name][0, :1].view(np.int8) for name in "ab")
    scales = f"times {example.given['a_scales'][0]:g}, times {example.given['b_scales'][0]:g}"
    return Figure(
        "Two loads bring four terms. The scales are applied to the total.",
        numbers("byte", 4),
        row("a[0, 0]", x, "read"),
        row("b[0, 0]", y, "read"),
        arrows(read=straight(range(4))),
        row("products", x * y, "thread"),
        row("total", [x @ y], "thread", scales, span=4),
        row("out[0, 0]", example.result["out"][0, :1], "written", span=4),
    )


def draw_vector_loads(example: Example) -> Figure:
    vector, tail, head = Box("float4", "read", 4), Box("tail", "waits", 2), Box("head", "waits", 2)
    return Figure(
        "Two rows of 10 cells. A vector may start only at a marked place, so row 0 has a tail and row 1 a head.",
        groups(["row 0", "row 1"], 10),
        row("place in a", range(20), chosen=range(0, 20, 4)),
        row("loads", [vector, vector, tail, head, vector, vector]),
        column=32,
    )
