"""Causal attention, with a row of scores in shared memory."""

import numpy as np

from simt.course.authoring import NO_ATOMICS, Case, Limit, Output, Puzzle, halves, reals
from simt.course.chapters.ch12_networks.common import trips


def spec(queries, keys, values):
    scores = queries.astype(float) @ keys.T / np.sqrt(queries.shape[1])
    scores[np.triu_indices(len(keys), 1)] = -np.inf  # No row sees a later key.
    weights = np.exp(scores - scores.max(axis=1, keepdims=True))
    return weights @ values / weights.sum(axis=1, keepdims=True)


def case(queries, keys, values, label=""):
    arrays = {"queries": np.float32(queries), "keys": np.float32(keys), "values": np.float32(values)}
    return Case(grid=len(queries), block=32, out=Output(np.shape(values)), **arrays, label=label)


def cases(rng):
    far = np.outer([1, 20, -20], np.ones(4))
    yield case(far, halves(rng, (3, 4), 20, 21), reals(rng, (3, 4), 1, 9), "scores far from 0")
    for shape in ((4, 35), (37, 5)):
        yield case(reals(rng, shape, -2, 2), reals(rng, shape, -2, 2), reals(rng, shape, 1, 99))


PUZZLE = Puzzle(
    title="Attention",
    lesson="""
    In a transformer, each word of a text has three rows of numbers: a **query**, a **key** and a **value**. These are
    only their names: nothing is sorted or looked up. A word's **score** for another is its query's dot product with
    that word's key, divided by the square root of the rows' width. Softmax turns its scores into weights, and its
    result is the weighted sum of the values. In **causal** attention a word sees only itself and the words before it.

    As three launches, that would write and read a score for every pair of words. But a word needs only its own row of
    scores, which a block can keep in shared memory.

    The threads change jobs half way. While they make the weights, each takes some of the *keys*. While they add up the
    values, each takes some of the *columns*, and needs every weight, so there must be a barrier in between, even in a
    block of one warp.
    """,
    picture="""
    weights     key 0   key 1   key 2
    row 0       1       .       .
    row 1       0.5     0.5     .          each row sums to 1
    row 2       0.06    0.47    0.47
    """,
    task="""
    Block `row` is one warp, and makes `out[row]` from `queries[row]` and the keys and values 0 to `row` inclusive. All
    four arrays have the same shape, with at most `MAX_KEYS` rows, of any width. Scores may be so far from 0 that their
    `exp` overflows or is 0. `warp_max` and `warp_sum` are given.
    """,
    stub={
        "attend": """
        weights = cuda.shared.array(MAX_KEYS, np.float32)
        row, lane, width = cuda.blockIdx.x, cuda.threadIdx.x, queries.shape[1]
        # Your code here.
        """
    },
    spec=spec,
    example=case([[1, 0], [1, 1], [0, 3]], [[1, 0], [0, 1], [1, 1]], [[2, 8], [4, 2], [6, 4]]),
    cases=cases,
    tolerance=1e-4,
    limits=[
        Limit(
            "busiest.global_loads",
            at_most=lambda keys: 3 * keys.shape[1] * trips(keys.T) + 3 * len(keys) * trips(keys),
            why="Work out each score once, and share both the keys and the columns among the lanes.",
        ),
        NO_ATOMICS,
    ],
    hints=[
        "For `key in range(lane, row + 1, 32)`, put the score in `weights[key]`. Find their peak with `warp_max`.",
        "Replace each by `math.exp(score - peak)`, and find their total. Then a barrier: a shuffle does not "
        "order memory.",
        "For `column in range(lane, width, 32)`, add up `weights[key] * values[key, column]`, and divide by the total.",
    ],
)
