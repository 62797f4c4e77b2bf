"""A loss and its gradient, with no probabilities stored."""

import numpy as np

from simt.course.authoring import NO_ATOMICS, Case, Limit, Output, Puzzle, constant, halves, reals
from simt.course.chapters.ch12_networks.common import trips, warps_for

IGNORED = constant(__file__, "IGNORED")


def spec(scores, labels):
    losses, gradient = np.zeros(len(labels)), np.zeros(scores.shape)
    for row, label in enumerate(labels):
        if label != IGNORED:
            shifted = scores[row] - scores[row].max()
            total = np.exp(shifted).sum()
            losses[row] = np.log(total) - shifted[label]
            gradient[row] = np.exp(shifted) / total
            gradient[row, label] -= 1
    return losses, gradient


def case(scores, labels, label=""):
    outputs = {"losses": Output(len(labels)), "gradient": Output(np.shape(scores))}
    return Case(**warps_for(scores), **outputs, scores=np.float32(scores), labels=np.int32(labels), label=label)


def cases(rng):
    yield case(halves(rng, (1, 3), -2, 2) + np.array([100, -900, 100]), [1], "a label that is all but impossible")
    yield case(np.array([[1, 0, 1, 1]]) + 10_000_000, [1], "scores near 10,000,000")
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

    Do not take the logarithm of the probability, though. For a bad guess the probability rounds to 0, and the loss
    comes out infinite. Take it by algebra: `-log(exp(score - peak) / total)` is `log(total) + (peak - score)`. Keep the
    brackets: added to a huge peak, the small logarithm would be rounded away.
    """,
    picture="""
    scores           1     3     2     4      the label is 1
    probability   0.03  0.24  0.09  0.64      loss = -log(0.24)
    gradient      0.03 -0.76  0.09  0.64
    """,
    task="""
    For each row of `scores`, store its loss in `losses` and its gradient in `gradient`. There is a warp for every row,
    and there may be some to spare. Let the lane that stores the label's cell be the one to subtract the 1. A row whose
    label is `IGNORED`, which is -1, is padding: store 0 for its loss, and in all its gradient. `summarise` is given,
    from the last puzzle: `peak, total = summarise(scores[row])`.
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
        "Each lane stores the probabilities of its columns, less 1 where the column is `label`. If another lane "
        "subtracted afterwards, the two would race.",
        "One lane stores the loss: `math.log(total) + (peak - scores[row, label])`.",
    ],
)
