"""What several of this chapter's puzzles share."""

import numpy as np

from simt.course.authoring import Case, Output, halves


def starts_of(lengths):
    return np.r_[0, np.cumsum(lengths)].astype(np.int32)


def spec(starts, columns, values, x):
    terms = values * x[columns]
    rows = range(starts.size - 1)
    return np.array([terms[starts[r] : starts[r + 1]].sum() for r in rows])


def sparse_case(rng, lengths, width, grid, block, label=""):
    columns = np.concatenate([np.sort(rng.choice(width, length, replace=False)) for length in lengths])
    # An odd multiple of 0.25 for each term, so that none is 0 and none survives an integer.
    values, x = (np.floor(halves(rng, size, 1, 9)) + np.float32(0.5) for size in (columns.size, width))
    matrix = {"starts": starts_of(lengths), "columns": np.int32(columns), "values": values}
    return Case(grid=grid, block=block, out=Output(len(lengths)), **matrix, x=x, label=label)


def sparse_example(grid, block):
    return Case(
        grid=grid,
        block=block,
        out=Output(4),
        starts=np.int32([0, 2, 2, 5, 6]),
        columns=np.int32([0, 3, 0, 1, 2, 3]),
        values=np.float32([3, 1, 4, 1, 5, 9]),
        x=np.float32([1, 10, 2, 5]),
    )
