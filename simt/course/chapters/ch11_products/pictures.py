"""Chapter 11's pictures."""

import numpy as np

from simt.course.drawing.examples import Example
from simt.course.drawing.figures import Barrier, Figure, arrows, beside, blank, groups, numbers, row, straight, tile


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
    terms, share = example.given["a"][0] * example.given["b"][:, 0], 3
    middles = [1, 4, 7]
    return Figure(
        "The seven terms of one cell, in three splits. Each split is in a different block.",
        groups([f"split {z}" for z in range(len(middles))], share),
        row("terms", terms),
        arrows(read=[(k, middles[k // share]) for k in range(terms.size)]),
        row("partials", np.add.reduceat(terms, range(0, terms.size, share)), "written", span=share),
        Barrier("launch ends"),
        arrows(read=[(middle, 4) for middle in middles]),
        row("out", [None] * 4 + [terms.sum()]),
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
