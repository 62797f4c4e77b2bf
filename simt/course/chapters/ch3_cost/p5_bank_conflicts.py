"""Shared memory is served in banks."""

import numpy as np

from simt.course.authoring import NO_ATOMICS, Case, Code, Limit, Output, Puzzle, Text, constant, fractions

ROWS = constant(__file__, "ROWS")
COLUMNS = constant(__file__, "COLUMNS")


def spec(a):
    return a.sum(axis=1)


def case(a):
    return Case(grid=(len(a) + ROWS - 1) // ROWS, block=ROWS, out=Output(len(a)), a=a)


def cases(rng):
    for rows in (1, 33, ROWS, int(rng.integers(130, 190))):
        yield case(fractions(rng, (rows, COLUMNS)))


PUZZLE = Puzzle(
    title="Bank conflicts",
    lesson="""
    Shared memory is made of 32 **banks**, and its 4-byte cells are dealt out to them in turn: cell `k`, counting row
    after row, is in bank `k % 32`. A bank serves one cell at a time. A warp whose lanes use 32 different banks is
    served in one pass, and lanes that read the very same cell share it for free.

    But lanes that want *different cells of one bank* must queue. Each extra pass is a **bank conflict**. The usual
    cause is a warp reading down a column of a tile that is 32 cells wide: the whole column is in one bank, and one pass
    becomes 32.
    """,
    picture="""
    the bank of each cell    column 0   1   2   3  ...  31
    row 0                           0   1   2   3  ...  31
    row 1                           0   1   2   3  ...  31
    row 2                           0   1   2   3  ...  31
                                    ^ lanes 0, 1, 2, ... all want bank 0
    """,
    task="""
    This kernel adds up each row of `a`, which has `COLUMNS` columns. A block of `ROWS` threads copies that many rows
    into a tile, with coalesced loads, and then each thread adds up one row. Remove the bank conflicts and keep the
    loads coalesced. A very small change is enough. Remember that a shared array's shape takes constants, not
    arithmetic.
    """,
    stub={"TILE_WIDTH": "COLUMNS"},
    spec=spec,
    example=case(np.float32([[1] * COLUMNS, [0, 1] * (COLUMNS // 2)])),
    cases=cases,
    limits=[
        Limit("total.bank_conflicts", at_most=0, why="Put the cells that a warp reads at once in different banks."),
        Limit(
            "total.sectors",
            at_most=lambda a: a.size // 4,
            why="That is 2 for every 8 cells of `a`: keep its loads coalesced.",
        ),
        Limit("total.shared_loads", at_least=lambda a: a.size, why="Add the rows up from the tile."),
        Limit(
            "total.shared_requests",
            at_most=lambda blocks: 4 * ROWS * blocks,
            why="That is twice what whole warps need. Lanes that take turns are as slow as lanes that queue.",
        ),
        NO_ATOMICS,
    ],
    hints=[
        "`tile[t, column]` is in bank `(t * TILE_WIDTH + column) % 32`. In one pass, `t` differs from lane to lane.",
        "Nothing says that every cell of the tile must be used.",
        "With one spare cell in each row, each row starts one bank further on than the row above.",
    ],
    experiments=[
        Text("Two lines use the tile. Only one of them has conflicts: why?"),
        Code('course.costs("bank_conflicts")'),
        Text("""
        An H100 shows almost no difference here. This kernel reads each cell of the tile just once, after fetching it
        from global memory, which is far slower. Conflicts matter more where a tile is read many times.
        """),
        Code('course.measured("bank_conflicts")'),
        Text("Is any padding as good as any other? One warp goes down a column here, in tiles of several widths."),
        Code("""
        @cuda.jit
        def down_a_column(width):
            cells = cuda.shared.array(2048, np.float32)
            cells[cuda.threadIdx.x * width] = 1


        for width in (31, 32, 33, 34, 35, 36, 40, 48, 64):
            print(f"width {width}: {simt.costs(down_a_column[1, 32], width).total.bank_conflicts:>2} conflicts")
        """),
    ],
)
