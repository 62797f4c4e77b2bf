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
    cause is a warp going down a column of a tile whose width is a multiple of 32: the whole column is in one bank, and
    one pass becomes 32. Stores queue just as loads do.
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
    into a tile, with coalesced loads. It turns them on the way in, so that each row of `a` is a column of the tile, and
    then each thread adds up one of those. Remove the bank conflicts and keep the loads coalesced. A very small change
    is enough. Remember that a shared array's shape takes constants, not arithmetic.
    """,
    stub={"TILE_WIDTH": "ROWS"},
    earlier_stub={
        "TILE_WIDTH": "COLUMNS",
        "row_sums": """
        tile = cuda.shared.array((ROWS, TILE_WIDTH), np.float32)
        t, top = cuda.threadIdx.x, cuda.blockIdx.x * ROWS
        for cell in range(t, ROWS * COLUMNS, ROWS):
            row, column = cell // COLUMNS, cell % COLUMNS
            if top + row < a.shape[0]:
                tile[row, column] = a[top + row, column]
        cuda.syncthreads()
        if top + t < out.size:
            total = np.float32(0)
            for column in range(COLUMNS):
                total += tile[t, column]
            out[top + t] = total
        """,
    },
    spec=spec,
    example=case(np.float32([[1] * COLUMNS, [0, 1] * (COLUMNS // 2)])),
    cases=cases,
    limits=[
        Limit("total.bank_conflicts", at_most=0, why="Put the cells that a warp uses at once in different banks."),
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
        "`tile[column, row]` is in bank `(column * TILE_WIDTH + row) % 32`. As a warp fills the tile, its lanes have "
        "the same `row`, and each has another `column`.",
        "Nothing says that every cell of the tile must be used.",
        "With one spare cell in each row of the tile, each starts one bank further on than the one above.",
    ],
    experiments=[
        Text("Two lines use the tile. Only one of them has conflicts: why?"),
        Code('course.costs("bank_conflicts")'),
        Text("""
        Shared memory is far faster than global memory, yet at 32 passes a store it is the tile that an H100 waits for.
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
