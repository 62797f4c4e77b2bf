"""The race in MindSpore's block reduction: cells are reset for the next row while warp 0 still reads them."""

import numpy as np

from simt.course.authoring import (
    NO_ATOMICS,
    Case,
    Code,
    Limit,
    Output,
    Puzzle,
    Text,
    constant,
    fractions,
    lowest_rows,
    peak_in_each,
    shared_bytes,
)

THREADS = 32 * constant(__file__, "WARPS")


def spec(a):
    return a.max(axis=1)


def cases(rng):
    for shape, grid in (((2, 33), 3), ((2, 100), 1), ((3, 128), 2), ((7, int(rng.integers(260, 380))), 3)):
        yield Case(grid=grid, block=THREADS, out=Output(shape[0]), a=fractions(rng, shape, -999, 999))
    yield Case(grid=2, block=THREADS, label="all negative", out=Output(5), a=fractions(rng, (5, 70), -999, -1))
    yield Case(grid=1, block=THREADS, label="-inf and the lowest float32", out=Output(3), a=lowest_rows(rng, 40))
    yield Case(grid=7, block=THREADS, label="a peak in each column", out=Output(129), a=peak_in_each(rng, 129))


PUZZLE = Puzzle(
    title="Right for a few rows",
    lesson="""
    This block reduction follows one in MindSpore, a deep-learning framework. Each warp finds the maximum of its share
    of a row and leaves it in shared memory, and warp 0 combines those. It has two barriers, and every thread reaches
    both.

    The original has a race, which NVIDIA's compute-sanitizer confirmed on an H100. It needs more rows than blocks. To
    find a bug like this, write the loop's body out twice, and read across the join.
    """,
    cuda_c={"cuda.shfl_down_sync(mask, x, distance)": "__shfl_down_sync(mask, x, distance)"},
    task="""
    `out[row]` must be the maximum of that row of `a`. A block has `WARPS` whole warps, and there may be any number of
    blocks. Mend the kernel.
    """,
    stub={
        "row_maxima": """
        partial = cuda.shared.array(WARPS, np.float32)
        t, warp, lane = cuda.threadIdx.x, cuda.threadIdx.x // 32, cuda.laneid
        nothing = np.float32(-np.inf)
        for row in range(cuda.blockIdx.x, a.shape[0], cuda.gridDim.x):
            if lane == 0:
                partial[warp] = nothing
            cuda.syncthreads()
            best = nothing
            for column in range(t, a.shape[1], cuda.blockDim.x):
                best = max(best, a[row, column])
            best = largest_in_warp(best)
            if lane == 0:
                partial[warp] = best
            cuda.syncthreads()
            if warp == 0:
                best = largest_in_warp(partial[lane] if lane < WARPS else nothing)
                if lane == 0:
                    out[row] = best
        """
    },
    spec=spec,
    example=Case(grid=2, block=THREADS, out=Output(2), a=np.float32([[3, 1, 4, 1], [-5, -9, -2, -6]])),
    cases=cases,
    limits=[
        Limit(
            "busiest.global_loads",
            at_most=lambda a, blocks: 2 * -(-a.shape[0] // blocks) * -(-a.shape[1] // THREADS),
            why="That is twice an even share: the blocks divide the rows, and a block's threads divide a row.",
        ),
        shared_bytes(256, "There can be any number of rows, so cells for each row are no cure."),
        NO_ATOMICS,
    ],
    hints=[
        "After the second barrier, warp 0 has work to do. What do the other warps do meanwhile?",
        "Between warp 0's read of `partial[1]` and warp 1's next write to it, is there a barrier?",
        "A third barrier would mend it. Better: does anything ever read what the reset writes?",
    ],
    experiments=[
        Text("Two rows, with a block each and with one block for both:"),
        Code("""
        with course.experiment("second_row") as yours:
            a = np.arange(256, dtype=np.float32).reshape(2, 128)
            for blocks in (2, 1):
                found = simt.witness(yours.row_maxima[blocks, 128], np.zeros(2, np.float32), a, tries=6)
                print(f"blocks = {blocks}: {found}")
        """),
    ],
)
