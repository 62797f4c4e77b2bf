"""A tile with a halo, and experiments on whether to pad it or to guard the sum."""

import numpy as np

from simt.course.authoring import (
    ONE_STORE_EACH,
    Case,
    Code,
    Limit,
    Output,
    Puzzle,
    Text,
    constant,
    ending_in_infinity,
    fractions,
    halves,
)
from simt.course.chapters.ch2_shared_memory.rules import FETCH_ONCE_A_BLOCK, cells_in_tiles

MAX_THREADS = constant(__file__, "MAX_THREADS")
MAX_TAPS = constant(__file__, "MAX_TAPS")


def spec(a, taps):
    padded = np.concatenate([a, np.zeros(taps.size - 1)])
    return sum(padded[j : j + a.size] * taps[j] for j in range(taps.size))


def cases(rng):
    largest = int(rng.integers(700, 760))
    shapes = ((5, 32, MAX_TAPS), (24, 8, MAX_TAPS), (33, 32, 1), (66, 32, 5), (128, 64, 4), (largest, MAX_THREADS, 8))
    for size, block, count in shapes:
        a, taps = fractions(rng, size), halves(rng, count, 1, 9)
        if count == 4:  # Only one side can be fine, if the sums are to stay exact.
            a, taps = halves(rng, size, -9, 9), halves(rng, count, 50, 99) + np.float32(1 / 256)
        yield Case(grid=(size + block - 1) // block, block=block, out=Output(size), a=a, taps=taps)
    a, taps = ending_in_infinity(rng, 11), halves(rng, 3, 1, 9)
    yield Case(grid=2, block=8, label="an infinity at the edge", out=Output(11), a=a, taps=taps)


EXPERIMENTS = [
    Text("""
    ### Zeros, a guard, or both?

    There are two ways to handle the end of `a`: put zeros in the tile, or guard each term with `if i + j < a.size`.
    People often do both, to be safe, and some expect the guard to save time. Let us find out. `variant` makes a kernel
    that zeroes only the tile cells that you choose, with or without the guard. Guess each answer before you run it.
    """),
    Code("""
    def variant(guard):
        @cuda.jit
        def trial(out, a, taps, zeroed):
            tile = cuda.shared.array(64, np.float32)
            first, t = cuda.blockIdx.x * cuda.blockDim.x, cuda.threadIdx.x
            for cell in range(t, cuda.blockDim.x + taps.size - 1, cuda.blockDim.x):
                if first + cell < a.size:
                    tile[cell] = a[first + cell]
                elif zeroed[cell]:
                    tile[cell] = 0
            cuda.syncthreads()
            if first + t < a.size:
                total = np.float32(0)
                for j in range(taps.size):
                    if not guard or first + t + j < a.size:
                        total += tile[t + j] * taps[j]
                out[first + t] = total

        return trial


    def outcome(kernel, size, zeroed):
        "Runs one block of 8 threads with 4 taps: cells 0 to 7 of the tile are its body, and 8 to 10 its halo."
        a, taps = np.arange(1, size + 1, dtype=np.float32), np.ones(4, np.float32)
        out = np.zeros_like(a)
        try:
            kernel[1, 8](out, a, taps, np.isin(np.arange(11), zeroed))
        except simt.KernelFault as fault:
            return fault.findings[0].summary
        return "right" if np.array_equal(out, np.convolve(a, taps)[3:]) else "wrong"


    guarded, unguarded = variant(guard=True), variant(guard=False)
    """),
    Text("**1. With the guard, are any zeros needed?** Here `a` has 6 cells, so the block overhangs."),
    Code("""
    for name, kernel in (("guard", guarded), ("no guard", unguarded)):
        for where, zeroed in (("nowhere", []), ("in the halo", [8, 9, 10]), ("everywhere", range(11))):
            print(f"{name:<8}  zeros {where:<11}  {outcome(kernel, 6, zeroed)}")
    """),
    Text("""
    No. The guard keeps every thread away from the cells past the end, so what they hold does not matter. Without it,
    zeros in the halo alone are not enough.

    **2. Without the guard, which cells need a zero?** Leave out one zero at a time, and see which are missed.
    """),
    Code("""
    for size in (3, 5, 6, 7, 8):
        needed = [cell for cell in range(11) if outcome(unguarded, size, np.delete(np.arange(11), cell)) != "right"]
        print(f"a has {size} cells: zeros are needed in tile cells {needed}")
    """),
    Text("""
    The `taps.size - 1` cells just past the end of `a`. They fall in the body, in the halo or in both, depending on the
    size, so the simple rule is to zero every cell that has no data.

    **3. Does the guard save time?** A GPU runs threads in groups of 32, called *warps*. A warp runs an instruction once
    for all its threads, and takes as long if some sit it out. So count *warp instructions*, on the line that multiplies
    and in the whole kernel.
    """),
    Code("""
    print("size  kernel    multiplying: by threads  by warps    whole kernel: by warps")
    for size in (256, 225):
        a, taps = np.ones(size, np.float32), np.ones(8, np.float32)
        for name, kernel in (("guard", guarded), ("no guard", unguarded)):
            costs = simt.costs(kernel[8, 32], np.zeros_like(a), a, taps, np.ones(64, bool))
            line = next(tally for place, tally in costs.lines.items() if "total +=" in costs.source[place])
            counts = f"{line.lane_instructions:>23} {line.warp_instructions:>9} {costs.total.warp_instructions:>25}"
            print(f"{size:>4}  {name:<8}  {counts}")
    """),
    Text("""
    No. With 256 cells, the guard spares a few threads some terms, but their warp does the same work for the threads
    beside them. With 225, the last warp has a single thread with work, and does skip terms. In both, every warp pays
    for the test on every term, and the total goes up. The guard is a way to be right, not a way to be fast. Use it or
    the zeros; you do not need both.
    """),
]

PUZZLE = Puzzle(
    title="Convolution",
    lesson="""
    A **convolution** multiplies each cell of a window by a weight, and adds up the products. The weights are called
    **taps**, and are the same for every window.

    In pooling, a block had a whole row. A long array is split among blocks, and then the windows of a block's last
    threads reach into the next block's cells. That block's tile is out of reach, so this one fetches those cells as
    well. A block's own cells are its tile's **body**, and the extra ones are its **halo**.

    A window of 3 needs a halo of 2, so the tile has more cells than the block has threads, and some threads fetch a
    second one. At the end of the array there is nothing to fetch, and a cell that nobody writes holds rubbish.
    """,
    picture="""
    a                   1   2   3   4   5   6
    block 0's tile    [ 1   2   3   4 | 5   6 ]                     4 threads and 3 taps
    block 1's tile                    [ 5   6   0   0 | 0   0 ]
                                        body            halo
    """,
    task="""
    Store in `out[i]` the sum of `a[i + j] * taps[j]` over all `j`, counting cells past the end of `a` as 0. There is a
    thread for each cell, in blocks of up to `MAX_THREADS`. There are from 1 to `MAX_TAPS` taps, and never more than a
    block has threads. A tile of `BODY_AND_HALO` cells is always enough. Every thread needs every tap, so keep the taps
    in a second shared array.

    Start a sum with `total = np.float32(0)`: a plain `0` would make it a float of 8 bytes, which is slower.
    """,
    stub={"convolve": ""},
    spec=spec,
    example=Case(grid=2, block=4, out=Output(6), a=np.float32([1, 2, 3, 4, 5, 6]), taps=np.float32([100, 10, 1])),
    cases=cases,
    limits=[
        *FETCH_ONCE_A_BLOCK,
        Limit(
            "total.shared_stores",
            at_least=lambda a, taps, block, blocks: (
                cells_in_tiles(a.size, block, 0, taps.size - 1) + blocks * taps.size
            ),
            why="Each block puts its body, its halo and the taps in shared memory.",
        ),
        ONE_STORE_EACH,
    ],
    hints=[
        "Fill three things before one barrier: the tile's body, its halo, and the taps. Then `tile[t + j]` is "
        "`a[i + j]`.",
        "The first `taps.size - 1` threads fetch the halo. Cell `cuda.blockDim.x + t` of the tile is cell "
        "`i + cuda.blockDim.x` of `a`.",
        "Both fetches can pass the end of `a`. For the body: `tile[t] = a[i] if i < a.size else 0`.",
    ],
    experiments=EXPERIMENTS,
)
