"""A sort that takes many launches."""

import numpy as np

from simt.course.authoring import Case, InPlace, Limit, Puzzle
from simt.course.chapters.ch7_sorting.common import tied_keys


def spec(keys):
    return np.sort(keys)


def sort_long(kernels, keys, tile):
    # A block for each tile, and a thread for each pair.
    blocks, threads = keys.size // tile, tile // 2
    run = 2
    while run <= keys.size:
        distance = run // 2
        while distance >= tile:
            kernels.step_across_tiles[blocks, threads](keys, run, distance)
            distance //= 2
        kernels.finish_in_tiles[blocks, threads](keys, run, distance)
        run *= 2


def cases(rng):
    for size, tile in ((4, 2), (16, 16), (64, 8), (1024, 512)):
        yield Case(keys=InPlace(tied_keys(rng, size, size)), tile=tile)


PUZZLE = Puzzle(
    title="Beyond one block",
    lesson="""
    A long row does not fit in one block's shared memory. The network stays the same, but we cut the row into tiles, one
    for each block, and its steps are now of two kinds.

    A step whose distance is a tile or more pairs cells of different tiles. It works in global memory, and gets a launch
    to itself, because the **end of a launch** is a barrier for all blocks. Once the distance is less than a tile, no
    pair crosses a tile's edge again in that merge. So one launch can do all its remaining steps, in shared memory.

    Whether a pair goes backwards still depends on where it is in the **whole row**, not in its tile.
    """,
    picture="""
    16 keys in tiles of 4        distances
    run 2                               [1]
    run 4                            [2  1]         [ ]: one launch of finish_in_tiles
    run 8                       (4)  [2  1]         ( ): one launch of step_across_tiles
    run 16                 (8)  (4)  [2  1]
    """,
    task="""
    Write the two kernels that sort `keys` in place. Its length and the tile's are powers of two, and a tile is
    `2 * cuda.blockDim.x` cells, at most `MAX_TILE`.

    - `step_across_tiles` takes the one step at `distance`, of the merge into runs of `run`.
    - `finish_in_tiles` takes the steps at `distance`, half of it, and so on down to 1, of the same merge.

    `order_keys` needs `True` or `False` for `backwards`: write `i & run != 0`, since the number `i & run` will not do.
    """,
    stub={
        "step_across_tiles": "",
        "finish_in_tiles": "tile = cuda.shared.array(MAX_TILE, np.float32)\n# Your code here.",
    },
    spec=spec,
    driver=sort_long,
    example=Case(keys=InPlace(np.float32([5, 1, 3, 8, 9, 7, 2, 6])), tile=4),
    cases=cases,
    tolerance=0,
    limits=[
        Limit(
            "busiest.global_loads",
            at_most=4,
            why="In each launch a thread fetches two keys, however many steps follow.",
        ),
        Limit(
            "busiest.shared_loads",
            at_most=lambda block: 6 * block.bit_length() + 4,
            why="Each thread orders one pair at each distance.",
            kernel="finish_in_tiles",
        ),
    ],
    hints=[
        "`step_across_tiles` is puzzle 7.1 with a direction. Pair `cuda.grid(1)` goes backwards if `left & run != 0`.",
        "`finish_in_tiles` is puzzle 7.2 on the cells from `start = cuda.blockIdx.x * 2 * cuda.blockDim.x` on.",
        "There `left` counts from the start of the tile, so the pair goes backwards if `(start + left) & run != 0`.",
    ],
)
