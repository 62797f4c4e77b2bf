"""Shared memory as a place to turn data round."""

import numpy as np

from simt.course.authoring import ONE_STORE_EACH, Case, Code, Limit, Output, Puzzle, Text, constant, fractions

TILE = constant(__file__, "TILE")


def spec(a):
    return a.T


def case(a):
    rows, columns = a.shape
    grid = ((columns + TILE - 1) // TILE, (rows + TILE - 1) // TILE)
    return Case(grid=grid, block=(TILE, TILE), out=Output((columns, rows)), a=a)


def cases(rng):
    for shape in ((1, 33), (33, 2), (32, 32), rng.integers((40, 70), (64, 90)) | 1, (64, 96)):
        yield case(fractions(rng, shape))


PUZZLE = Puzzle(
    title="Transpose",
    lesson="""
    A **transpose** turns rows into columns: `out[column, row]` is `a[row, column]`. A warp that reads along a row of
    `a` must write down a column of `out`. Swap the roles of `x` and `y`, and the stores are coalesced but the loads are
    not. As long as each thread stores the value that it loaded, one side suffers.

    So let it store a different one. Shared memory has no sectors, and a block can turn a square round there: read rows
    of `a` into a tile, wait, then write rows of `out` from the *columns* of the tile. Nothing is reused here. The tile
    is only a way for the threads to trade values.
    """,
    picture="""
            a                      tile                 out
    +-----+-----+-----+                            +-----+-----+
    |     |     | --> |           | | |            |     |     |      -->  one warp, in global memory
    +-----+-----+-----+           v v v            +-----+-----+
    |     |     |     |       in by rows,          |     |     |      The square at (top, left) of a
    +-----+-----+-----+       out by columns       +-----+-----+      goes to (left, top) of out.
                                                   | --> |     |
                                                   +-----+-----+
    """,
    task="""
    Transpose `a` with both the loads and the stores coalesced. Blocks are `TILE` by `TILE` threads, so a warp is the 32
    threads that share a `threadIdx.y`. The grid covers `a`, with `x` along its rows, and may overhang.
    """,
    stub={
        "transpose": """
        column, row = cuda.grid(2)
        if row < a.shape[0] and column < a.shape[1]:
            value = a[row, column]
            out[column, row] = value
        """
    },
    spec=spec,
    example=case(np.float32([[1, 2, 3], [4, 5, 6]])),
    cases=cases,
    limits=[
        Limit(
            "total.sectors",
            at_most=lambda a: a.size // 2 if a.size >= TILE * TILE else None,
            why="The limit is 4 for every 8 cells of `a`, where coalesced loads and stores need 2 or a little more.",
        ),
        ONE_STORE_EACH,
    ],
    hints=[
        "With `top = cuda.blockIdx.y * TILE` and `left = cuda.blockIdx.x * TILE`, load `a[top + ty, left + tx]` into "
        "`tile[ty, tx]`.",
        "For a coalesced store, `tx` must be in the *last* index of `out` too: `out[left + ty, top + tx]`. Which cell "
        "of the tile belongs there?",
        "It is `tile[tx, ty]`. The load and the store are of different cells, so each needs its own guard.",
    ],
    experiments=[
        Text("""
        Compare *sectors/request* for the load and for the store. Once you have solved this, a column of *bank
        conflicts* will probably appear. That is the next puzzle.
        """),
        Code('course.costs("transpose")'),
        Text("The tile and its barrier are not free, so expect the time to fall by less than the sectors do."),
        Code('course.measured("transpose")'),
    ],
)
