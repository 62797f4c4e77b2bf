"""A mask names lanes; it does not count them."""

import numpy as np

from simt.course.authoring import (
    NO_ATOMICS,
    NO_SHARED_MEMORY,
    Case,
    Code,
    Limit,
    Output,
    Puzzle,
    Text,
    constant,
    fractions,
)

GROUP = constant(__file__, "GROUP")


def spec(a):
    return a.sum(axis=1)


def cases(rng):
    for rows, block in ((2, 32), (3, 64), (8, 64), (2 * int(rng.integers(10, 20)) + 1, 128)):
        grid = (rows * GROUP + block - 1) // block
        yield Case(grid=grid, block=block, out=Output(rows), a=fractions(rng, (rows, GROUP)))


PUZZLE = Puzzle(
    title="Right for one row",
    lesson="""
    The rows here have only 16 cells, so a whole warp for each would leave half its lanes idle. This kernel gives a row
    to each *half* of a warp, and adds it up with a butterfly of shuffles. The arithmetic is sound: `lane ^ 8`,
    `lane ^ 4` and so on never leave a lane's own half.

    A shuffle's mask is a promise about which lanes will be there. A GPU does not check the promise, and if it is broken
    the result is undefined. That can include being right, until another compiler or card.
    """,
    cuda_c={"cuda.shfl_xor_sync(mask, x, distance)": "__shfl_xor_sync(mask, x, distance)"},
    task="""
    `out[row]` must be the sum of that row of `a`, which has `GROUP` columns. There is a thread for each cell, in blocks
    of whole warps, and the number of rows may be odd. Mend the kernel.
    """,
    stub={
        "short_row_sums": """
        row, column = cuda.grid(1) // GROUP, cuda.grid(1) % GROUP
        if row < a.shape[0]:
            mask = (1 << GROUP) - 1  # The 16 lanes that share a row.
            total = a[row, column]
            for distance in (8, 4, 2, 1):
                total += cuda.shfl_xor_sync(mask, total, distance)
            if column == 0:
                out[row] = total
        """
    },
    spec=spec,
    example=Case(grid=1, block=32, out=Output(1), a=np.arange(GROUP, dtype=np.float32).reshape(1, GROUP)),
    cases=cases,
    limits=[
        Limit("busiest.global_loads", at_most=1, why="Each thread fetches its own cell."),
        NO_SHARED_MEMORY,
        NO_ATOMICS,
    ],
    hints=[
        "Write the mask in binary. Which lanes does it name? Which lanes have row 1?",
        "Bit `k` of a mask stands for lane `k` of the warp, and every lane must be in the mask that it passes.",
        "The upper half needs the same 16 bits, moved up by 16. `cuda.laneid // GROUP` says which half a lane is in.",
    ],
    experiments=[
        Text("One warp, with one row and with two:"),
        Code("""
        with course.experiment("bad_mask") as yours:
            for rows in (1, 2):
                try:
                    yours.short_row_sums[1, 32](np.zeros(rows, np.float32), np.ones((rows, 16), np.float32))
                    print(f"rows = {rows}: no fault")
                except simt.KernelFault as fault:
                    print(f"rows = {rows}: {fault.findings[0].summary}")
        """),
    ],
)
