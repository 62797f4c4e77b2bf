"""Attention over any number of keys, with no scores stored."""

import numpy as np

from simt.course.authoring import Case, Limit, Output, Puzzle, constant, halves, reals, shared_bytes
from simt.course.chapters.ch12_networks.common import local_bytes

TILE, WIDTH = constant(__file__, "TILE"), constant(__file__, "WIDTH")


def spec(queries, keys, values):
    scores = queries.astype(float) @ keys.T / np.sqrt(WIDTH)
    weights = np.exp(scores - scores.max(axis=1, keepdims=True))
    return weights @ values / weights.sum(axis=1, keepdims=True)


def case(queries, keys, values, label=""):
    arrays = {"queries": np.float32(queries), "keys": np.float32(keys), "values": np.float32(values)}
    return Case(grid=-(-len(queries) // TILE), block=TILE, out=Output(np.shape(queries)), **arrays, label=label)


def cases(rng):
    far, keys = np.outer([20, -20], np.ones(WIDTH)), halves(rng, (9, WIDTH), 20, 21)
    keys[-1] = 6
    yield case(far, keys, reals(rng, keys.shape, 1, 9), "scores far from 0")
    for rows, count in ((8, 8), (19, 35)):
        queries, keys = reals(rng, (rows, WIDTH), -3, 3), reals(rng, (count, WIDTH), -3, 3)
        yield case(queries, keys, reals(rng, keys.shape, 1, 99))


PUZZLE = Puzzle(
    title="Flash attention",
    lesson="""
    The last kernel has two faults. Its row of scores must fit in shared memory, which limits the number of words. And
    every query fetches all the keys and values for itself.

    **Flash attention** cures both. A block takes several queries, and they share tiles of keys and values, as in a
    matrix product. No score is kept: online softmax uses each at once. Besides the `peak` and `total` of puzzle 12.4, a
    query carries `mixed`, the weighted sum of the values so far. When the peak rises, `mixed` shrinks by the same
    factor as `total`. The peak starts at `-inf`, and the other two at 0. A score is as before: the dot product, divided
    by the square root of `WIDTH`. For each key:

    ```py
    higher = max(peak, score)
    shrink, weight = math.exp(peak - higher), math.exp(score - higher)
    total = total * shrink + weight
    for column in range(WIDTH):
        mixed[column] = mixed[column] * shrink + weight * value[column]
    peak = higher
    ```

    After the last key, the result is `mixed / total`. It is no approximation: only the rounding differs.

    Padding the last tile with zeros will not do here, since a key of zeros still gets a weight. Stop at the last real
    key.
    """,
    picture="""
    keys and values     tile 0          tile 1          tile 2
    each query          peak, total, mixed  ->  updated  ->  updated  ->  mixed / total
    """,
    task="""
    Store each query's attention over **all** the keys in its row of `out`: this one is not causal. Rows are `WIDTH`
    wide. A block has `TILE` threads, one for each query, and takes the keys and values `TILE` rows at a time. The
    numbers of queries and of keys may differ, and neither need be a multiple of `TILE`. A thread with no query must
    still help to fetch, and come to the barriers. Scores may be so far from 0 that their `exp` overflows or is 0.
    """,
    stub={
        "attend_in_tiles": """
        key_tile = cuda.shared.array((TILE, WIDTH), np.float32)
        value_tile = cuda.shared.array((TILE, WIDTH), np.float32)
        query = cuda.local.array(WIDTH, np.float32)
        mixed = cuda.local.array(WIDTH, np.float32)
        row, t = cuda.grid(1), cuda.threadIdx.x
        # Your code here.
        """
    },
    spec=spec,
    example=case([[2, 0, 0, 0]], np.outer([1, 3, 2, 4], [1, 0, 0, 0]), np.diag([10, 10, 10, 10])),
    cases=cases,
    tolerance=1e-4,
    limits=[
        Limit(
            "busiest.global_loads",
            at_most=lambda keys: 2 * WIDTH * (1 + -(-len(keys) // TILE)),
            why="A thread fetches its query once, and one key and one value for each tile.",
        ),
        Limit("busiest.global_stores", at_most=WIDTH, why="Store each result once, at the end."),
        shared_bytes(16 * TILE * WIDTH, "Use the tiles again, and keep no row of scores."),
        local_bytes(4 * (3 * WIDTH + 2 * TILE), "That is room for `query` and `mixed`, but not for a row of scores."),
    ],
    hints=[
        "First copy your query to `query`, and set `mixed` to 0. A thread with no query must stay to help with "
        "the tiles.",
        "For each tile: thread `t` fetches row `start + t` if there is one, all wait, each goes through the "
        "tile, all wait.",
        "Go through only `min(TILE, keys.shape[0] - start)` keys. Padding with zeros will not do, since exp(0) "
        "is not 0.",
    ],
)
