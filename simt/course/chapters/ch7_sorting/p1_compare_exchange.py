"""One step of a sorting network."""

import numpy as np

from simt.course.authoring import Case, InPlace, Limit, Puzzle
from simt.course.chapters.ch7_sorting.common import tied_keys


def spec(keys, distance):
    groups = keys.reshape(-1, 2, distance)  # Each group has two halves.
    return np.sort(groups, axis=1).ravel()


def cases(rng):
    for size, distance, grid, block in (
        (2, 1, 1, 32),
        (24, 4, 1, 32),
        (128, 64, 1, 64),
        (70, 1, 2, 32),
        (352, 16, 3, 64),
    ):
        yield Case(grid=grid, block=block, keys=InPlace(tied_keys(rng, size, 20)), distance=distance)


PUZZLE = Puzzle(
    title="Compare and exchange",
    lesson="""
    A network has one move: look at two cells, and swap them if the larger is on the left. One **step** does that to
    many pairs at once, all the same `distance` apart.

    The cells fall into groups of `2 * distance`, and each cell in a group's left half is paired with the one at the
    same place in its right half. No cell is in two pairs. So with one thread for each **pair**, not for each cell,
    nobody touches another thread's cells, and the step needs no barrier and no second array.

    The work is in finding your pair, since the left cells are not evenly spaced.
    """,
    picture="""
    distance = 2
    cell       0   1   2   3 | 4   5   6   7
    thread     0   1   0   1 | 2   3   2   3       the left cells are 0, 1, 4 and 5
    before     5   1   3   8 | 9   7   2   7
    after      3   1   5   8 | 2   7   9   7
    """,
    task="""
    Write `left_of`, which gives the left cell of a pair, counting pairs from 0 as the picture counts threads. Use it in
    a kernel that does one step on `keys`, in place. `distance` is a power of two, and `keys` is a whole number of
    groups. The grid has a thread for each pair, and there may be some to spare.
    """,
    stub={"left_of": "return 0  # Your code here.", "one_step": ""},
    spec=spec,
    example=Case(grid=1, block=4, keys=InPlace(np.float32([5, 1, 3, 8, 9, 7, 2, 7])), distance=2),
    cases=cases,
    tolerance=0,
    limits=[Limit("busiest.global_loads", at_most=6, why="Each thread looks at one pair.")],
    hints=[
        "A group holds `distance` pairs. So a pair is in group `pair // distance`, at place `pair % distance`.",
        "Group g starts at cell `g * 2 * distance`. There are `keys.size // 2` pairs.",
        "`keys[left], keys[right] = keys[right], keys[left]` swaps two cells.",
    ],
)
