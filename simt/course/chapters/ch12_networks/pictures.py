"""Chapter 12's pictures."""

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
    straight,
    tile,
    timeline,
)


def summaries(name: str, scores: np.ndarray) -> list[Row]:
    """The pair of online softmax after each score."""
    peaks = np.maximum.accumulate(scores)
    totals = [np.exp(scores[: i + 1] - peak).sum().round(2) for i, peak in enumerate(peaks)]
    rises = np.flatnonzero(np.diff(peaks, prepend=peaks[0])).tolist()
    shrinks = np.exp(-np.diff(peaks)).round(2)
    return [
        row("peak", peaks, "thread", written=rises),
        row("shrink", [None, *shrinks], "thread", "exp(old peak - new peak)", written=rises),
        row("total", totals, "thread", f"old total * shrink + exp({name} - peak)"),
    ]


def draw_fusion(example: Example) -> Figure:
    load, store = ("load", "read", 1), ("store", "written", 1)
    bias, silu, residual = (("+ bias", "thread", 1), ("SiLU", "thread", 1), ("add", "thread", 1))
    return Figure(
        "What happens to one cell. The loads of `bias`, which is small, are left out.",
        timeline("launch 1", load, bias, store),
        timeline("launch 2", 3, load, silu, store),
        timeline("launch 3", 6, load, load, residual, store),
        Space(),
        timeline("fused", load, bias, silu, load, residual, store),
        column=60,
    )


def draw_layer_norm(example: Example) -> Figure:
    x = example.given["x"][0]
    return Figure(
        "Each pass needs a sum of the whole row from the pass before it.",
        row("x", x, note=f"mean {x.mean():g}"),
        arrows(read=straight(range(x.size))),
        row("differences", x - x.mean(), "thread", f"variance {x.var():g}"),
        row("normalised", (x - x.mean()) / x.std(), "thread", f"divided by its root, {x.std():g}"),
        row("times gain", example.given["gain"]),
        row("plus bias", example.given["bias"]),
        arrows(write=straight(range(x.size))),
        row("out", example.result["out"][0].round(2)),
    )


def draw_norm_backward(example: Example) -> Figure:
    rows, columns = np.indices((4, 6))
    tiles = {
        "for d_x: the warp": tile(rows, read=np.s_[1]),
        "for d_gain: the thread": tile(columns, read=np.s_[:, 2]),
    }
    return Figure(
        """Who reads each cell of `d_out`, and in green the cells of one sum. In both kernels, neighbouring threads read
        neighbouring cells of a row.""",
        *beside(tiles, [f"row {y}" for y in range(4)]),
        column=36,
    )


def draw_online_softmax(example: Example) -> Figure:
    cells = example.given["a"][0]
    return Figure(
        "As if one lane took the cells in turn. Where the peak rises, in orange, the old total shrinks.",
        row("cell", cells),
        arrows(read=straight(range(cells.size))),
        *summaries("cell", cells),
        column=56,
    )


def draw_cross_entropy(example: Example) -> Figure:
    gradient, label = example.result["gradient"][0], int(example.given["labels"][0])
    probabilities = gradient + (np.arange(gradient.size) == label)
    return Figure(
        f"The label is class {label}, so that is where 1 is taken off. The probabilities are only ever in registers.",
        numbers("class", gradient.size),
        row("scores", example.given["scores"][0], read=[label]),
        row("probability", probabilities.round(2), "thread", f"loss {example.result['losses'][0]:.2f}"),
        arrows(write=straight(range(gradient.size))),
        row("gradient", gradient.round(2), written=[label]),
        column=56,
    )


def draw_top_k(example: Example) -> Figure:
    scores, winners = example.given["scores"][0], example.result["columns"][0].tolist()
    return Figure(
        "The dashed cells do not come after the last winner, so the round passes over them.",
        numbers("column", scores.size),
        *(
            row(f"round {n}", scores, note=f"{scores[column]:g}, column {column}", idle=winners[:n], written=[column])
            for n, column in enumerate(winners)
        ),
    )


def draw_attention(example: Example) -> Figure:
    queries, keys, values = (example.given[name] for name in ("queries", "keys", "values"))
    terms = np.tril(np.exp(queries @ keys.T / np.sqrt(keys.shape[1])))
    weights = (terms / terms.sum(axis=1, keepdims=True)).round(2)
    tiles = {
        "weights, by key": tile(weights, idle=terms == 0, thread=np.s_[1, :2]),
        "values": tile(values, read=np.s_[:2]),
        "out": tile(example.result["out"].round(2), written=np.s_[1]),
    }
    return Figure(
        "Block 1 weighs values 0 and 1 equally, and never looks at word 2. It keeps only its own row of weights.",
        *beside(tiles, ["row 0", "row 1", "row 2"]),
        column=52,
    )


def draw_flash_attention(example: Example) -> Figure:
    queries, keys, values = (example.given[name] for name in ("queries", "keys", "values"))
    scores = keys @ queries[0] / 2
    mixed = [np.exp(scores[: i + 1] - scores[: i + 1].max()) @ values[: i + 1, 0] for i in range(scores.size)]
    return Figure(
        "One query and one column, as if a tile held two keys. `mixed` shrinks with `total` whenever the peak rises.",
        groups(["tile 0", "tile 1"], 2),
        row("score", scores, "read"),
        row("value", values[:, 0], "read"),
        arrows(read=straight(range(scores.size))),
        *summaries("score", scores),
        row("mixed", np.round(mixed, 2), "thread", "old mixed * shrink + exp(score - peak) * value"),
        arrows(write=[(scores.size - 1, scores.size - 1)]),
        row("out", [None] * (scores.size - 1) + [example.result["out"][0, 0].round(2)], note="mixed / total"),
        column=56,
    )
