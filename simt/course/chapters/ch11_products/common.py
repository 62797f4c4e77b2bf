"""What several of this chapter's puzzles share."""

import numpy as np

from simt.course.authoring import Case, Output, fractions, halves

EXAMPLE = np.float32([[3, 1], [4, 1], [5, 9], [2, 6], [5, 3]]), np.float32([[1, 0, 2, 1], [0, 1, 1, -1]])


def spec(a, b):
    return a @ b


def factors(rng, rows, depth, columns, fine="a"):
    """Their sums are exact in any order. The `fine` one does not survive a float16."""
    if fine == "b":
        return halves(rng, (rows, depth), -2, 2), fractions(rng, (depth, columns))
    return fractions(rng, (rows, depth)), halves(rng, (depth, columns), -2, 2)


def tiled_case(a, b, block, each, label=""):
    """Enough blocks for each thread to have `each` by `each` cells."""
    grid = -(-b.shape[1] // (block[0] * each)), -(-len(a) // (block[1] * each))
    return Case(grid=grid, block=block, out=Output((len(a), b.shape[1])), a=a, b=b, label=label)
