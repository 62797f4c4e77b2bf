"""The rows, spec and limit that this chapter's argmax puzzles share."""

import numpy as np

from simt.course.authoring import Case, Limit, Output, fractions, lowest_rows, whole


def spec(a):
    return a.max(axis=1), a.argmax(axis=1)  # On a tie, argmax gives the first.


def awkward_rows(rng, rows, length):
    """Negative values with many ties. Of the first rows, one has its peak at the very end and one is all -inf."""
    a = whole(rng, (rows, length), -3 - length // 4, -2) + np.float32(0.1)
    a[:1, -1] = -1
    a[1:2] = -np.inf
    # A peak that comes twice, anywhere in the row.
    for row in a[2::2]:
        row[rng.integers(length, size=2)] = rng.integers(1, 99)
    return a


def extreme_rows(rng, length):
    """Rows on which a start, a tolerance, a rounding or a tie-break that is nearly right goes wrong."""
    a = fractions(rng, (5, length), 1, 9)
    a[0, 0], a[0, -1] = 10, np.nextafter(np.float32(10), np.float32(11))
    a[1] = np.arange(length) * np.float32(1e-30)
    a[2, [0, 1, -1]] = np.finfo(np.float32).max, np.inf, np.inf
    a[3, [1, 1 << (length - 1).bit_length() - 1]] = 10  # The later one of the tie is in a lower lane's share.
    a[4] = 0
    return np.concatenate([lowest_rows(rng, length), a])


def rows_case(grid, block, a, label=""):
    return Case(grid=grid, block=block, label=label, values=Output(len(a)), indices=Output(len(a), np.int32), a=a)


EXTREMES = "infinities, near ties and the lowest float32"


def shared_by(team, why):
    """A row's loads are shared among a team of this size, or among a block if it is None."""

    def most_loads(a, block, threads):
        members = team or block
        rounds = -(-len(a) * members // threads)
        return rounds * (2 * -(-a.shape[1] // members) + 2)

    return Limit("busiest.global_loads", at_most=most_loads, why=why)


WIDE_POSTS = Limit(
    "shared stores of 16 bits",
    measure=lambda costs: costs.narrow_shared_stores,
    at_most=0,
    why="A row can have millions of columns, so an index needs all of its 32 bits.",
)
A_FEW_CELLS_A_WARP = Limit(
    "total.shared_stores",
    at_most=lambda a, blocks, block: (len(a) + blocks) * block // 4,
    why="Reduce each warp by shuffles first. Only its winner goes through shared memory.",
)
