"""Global memory is served in sectors."""

import numpy as np

from simt.course.authoring import ONE_STORE_EACH, Case, Code, Limit, Output, Puzzle, Text, fractions


def spec(a, b):
    return a + b


def cases(rng):
    for shape, block in (((1, 33), 32), ((40, 1), 64), ((32, 16), 128), (rng.integers((33, 50), (48, 64)), 256)):
        a, b = fractions(rng, shape), fractions(rng, shape)
        yield Case(grid=(a.size + block - 1) // block, block=block, out=Output(a.shape), a=a, b=b)


PUZZLE = Puzzle(
    title="Coalescing",
    lesson="""
    Global memory does not hand out single cells. It hands out **sectors** of 32 bytes, which is 8 float32 cells. When a
    warp loads or stores, the cells that its lanes want make one **request**, and the cost is the number of different
    sectors that they touch.

    With 32 lanes on 32 adjacent cells, that is 4 sectors, and every byte is used: the access is **coalesced**. With
    lanes far apart it is 32 sectors, and seven eighths of each is wasted.

    A 2-D array lies in memory row after row. So `a[r, c + 1]` is next to `a[r, c]`, and `a[r + 1, c]` is a whole row
    away.
    """,
    picture="""
    memory, in sectors     |........|........|........|........|........|........|
    lanes along a row      |xxxxxxxx|xxxxxxxx|        |        |        |        |     16 lanes, 2 sectors
    lanes down a column    |x       |        |x       |        |x       |        |     a sector for each lane
    """,
    task="""
    Add the matrices `a` and `b` with coalesced loads and stores. The launch is 1-D, with at least one thread for each
    cell.
    """,
    stub={
        "add_matrices": """
        i = cuda.grid(1)
        if i < out.size:
            row, column = i % out.shape[0], i // out.shape[0]
            out[row, column] = a[row, column] + b[row, column]
        """
    },
    spec=spec,
    example=Case(
        grid=1,
        block=8,
        out=Output((2, 3)),
        a=np.float32([[1, 2, 3], [4, 5, 6]]),
        b=np.float32([[10, 10, 10], [20, 20, 20]]),
    ),
    cases=cases,
    limits=[
        Limit(
            "total.sectors",
            at_most=lambda a: 5 * ((a.size + 7) // 8),
            why="That is 5 for every 8 cells of `out`, where three coalesced arrays need 3.",
        ),
        ONE_STORE_EACH,
    ],
    hints=[
        "Which cells do threads 0, 1 and 2 get? How far apart are those in memory?",
        "From one thread to the next it should be the column that changes, not the row.",
        "`row, column = i // out.shape[1], i % out.shape[1]`.",
    ],
    experiments=[
        Text("Look at *sectors/request*. For a full warp of float32 cells, 4 is the best and 32 the worst."),
        Code('course.costs("coalescing")'),
        Text("On NVIDIA's H100, no other change in this chapter gains as much."),
        Code('course.measured("coalescing")'),
        Text("How far apart must the lanes be to reach the worst? And does their order matter?"),
        Code("""
        @cuda.jit
        def touch(a, first, step):
            a[first + step * cuda.threadIdx.x] = 1


        for first, step in ((0, 1), (31, -1), (1, 1), (0, 2), (0, 4), (0, 8), (0, 100)):
            costs = simt.costs(touch[1, 32], np.zeros(3200, np.float32), first, step)
            print(f"from cell {first:>2} in steps of {step:>3}: {costs.total.sectors:>2} sectors")
        """),
    ],
)
