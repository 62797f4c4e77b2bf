"""A loss and its gradient, with no probabilities stored."""

import numpy as np

from simt.course.authoring import NO_ATOMICS, Case, Limit, Output, Puzzle, constant, halves, reals
from simt.course.chapters.ch12_networks.common import trips, warps_for

IGNORED = constant(__file__, "IGNORED")


def spec(scores, labels):
    shifted = scores - scores.max(axis=1, keepdims=True)
    logs = shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True))
    is_label = np.arange(scores.shape[1]) == labels[:, None]
    losses, gradient = np.where(is_label, -logs, 0).sum(axis=1), np.exp(logs) - is_label
    losses[labels == IGNORED] = gradient[labels == IGNORED] = 0
    return losses, gradient


def case(scores, labels, label=""):
    outputs = {"losses": Output(len(labels)), "gradient": Output(np.shape(scores))}
    return Case(**warps_for(scores), **outputs, scores=np.float32(scores), labels=np.int32(labels), label=label)


def cases(rng):
    yield case(halves(rng, (1, 3), -2, 2) + np.array([100, -900, 100]), [1], "a label that is all but impossible")
    yield case(reals(rng, (3, 33), -3, 3), [0, IGNORED, 32])
    yield case(reals(rng, (4, 150), -3, 3), [IGNORED, 149, *rng.integers(32, 149, 2)])


PUZZLE = Puzzle(
    title="Cross entropy",
    lesson="""
    A classifier gives each class a score, and softmax turns a row of scores into probabilities. The **label** is the
    class that was right. The **cross entropy** loss is `-log` of the probability that the label got. Its gradient is
    simple: the probabilities themselves, less 1 at the label.

    One kernel can give both, and never store the probabilities. That matters when a row has a score for every word of a
    language.

    Do not take the logarithm of the probability, though. For a bad guess that rounds to 0, and the loss comes out
    infinite. Take it by algebra: `-log(exp(score - peak) / total)` is `log(total) + (peak - score)`.
    """,
    picture="""
    scores           1     3     2     4      the label is 1
    probability   0.03  0.24  0.09  0.64      loss = -log(0.24)
    gradient      0.03 -0.76  0.09  0.64
    """,
    task="""
    With a warp for each row of `scores`, store the row's loss in `losses` and its gradient in `gradient`. A row whose
    label is `IGNORED` is padding: store 0 for its loss, and in all its gradient. Scores may be far apart. `summarise`
    is given, and takes a row: `summarise(scores[row])`.
    """,
    stub={"loss_and_gradient": ""},
    spec=spec,
    example=case([[1, 3, 2, 4], [5, 9, 2, 6]], [1, IGNORED]),
    cases=cases,
    tolerance=1e-4,
    limits=[
        Limit(
            "busiest.global_loads",
            at_most=lambda scores: 4 * trips(scores) + 4,
            why="The lanes share two passes over the row.",
        ),
        NO_ATOMICS,
    ],
    hints=[
        "Deal with `IGNORED` first. It is -1, so as an index it would quietly give the last class.",
        "The lane that has column `label` subtracts the 1 before it stores. If another lane did it after, they "
        "would race.",
        "One lane stores the loss: `math.log(total) + (peak - scores[row, label])`.",
    ],
)
