"""What the puzzles on tensor cores share."""

import numpy as np

from simt.course.authoring import Limit, halves

ON_TENSOR_CORES = Limit(
    "total.tensor_operations",
    at_least=lambda out, a: 2 * out.size * a.shape[1],
    why="That is a multiplication and an addition for each term: do them all on the tensor cores.",
)


def factors(rng, rows, columns, depth):
    """Their sums are exact in a float32, even as a tensor core rounds, and most do not fit in a half."""
    return {
        name: halves(rng, (count, depth), -40, 40).astype(np.float16) for name, count in (("a", rows), ("w", columns))
    }


def example_factors(columns, depth):
    """`a` counts along its rows, and row c of `w` picks cell c + 1. So a result says which cell of `a` it came from."""
    a = 100 * np.arange(16)[:, None] + np.arange(depth)
    return {"a": a.astype(np.float16), "w": np.roll(np.eye(columns, depth, dtype=np.float16), 1, axis=1)}
