"""A tile small enough to leave room for other blocks."""

import numpy as np

from simt.course.authoring import ONE_STORE_EACH, Case, Code, Limit, Output, Puzzle, Text, constant, ending_in_infinity
from simt.course.chapters.ch11_products.common import factors
from simt.residency import Occupancy

THREADS = constant(__file__, "THREADS")


def spec(a, x):
    return a @ x


def case(a, x, label=""):
    return Case(grid=-(-len(a) // THREADS), block=THREADS, out=Output(len(a)), a=a, x=x.ravel(), label=label)


def cases(rng):
    yield case(ending_in_infinity(rng, (2, 1)), ending_in_infinity(rng, 1), "infinite cells")
    yield case(*factors(rng, 131, 29, 1, fine="b"))
    yield case(*factors(rng, 256, 64, 1), "the full depth")


PUZZLE = Puzzle(
    title="Occupancy",
    lesson="""
    A kernel reaches the memory's roof only if many loads are on their way at once, for each takes hundreds of clock
    ticks. A GPU is made of **multiprocessors**, 132 in an H100. Each holds several blocks, and runs another warp while
    one waits. It has places for 64 warps, and the share of them that a kernel fills is its **occupancy**.

    A block keeps all that it needs until it ends, so whatever runs out first decides how many fit:

    | A multiprocessor has | A block takes |
    |---|---|
    | Places for 64 warps | One for every 32 threads |
    | Places for 32 blocks | One |
    | 228 KiB of shared memory, or 233,472 bytes | Its shared arrays, and 1,024 bytes that CUDA keeps |
    | 65,536 registers | As many for each thread as the compiler chose. Up to 32 never get in the way |

    The kernel below has a thread for each row. To coalesce its loads, a block first copies its 128 rows to a tile. That
    is 128 * 65 * 4 = 33,280 bytes, so only 6 blocks fit. They have 4 warps each: 24 of 64, or 37.5%.
    """,
    picture="""
    shared memory   [ block ][ block ][ block ][ block ][ block ][ block ]....   no room for a seventh
    64 warps        ########################........................................
    """,
    task="""
    The kernel stores `a @ x` in `out`, where `x` is a vector of up to 64 cells. A block has `THREADS` threads. Bring
    the occupancy to 100%, and keep the loads coalesced. Work out how wide the tile may be, and set `STAGE` and `WIDTH`.
    Then go along the rows in stages of `STAGE` columns. The last stage may be shorter. Keep the tile's width
    odd, as it is now, against bank conflicts.
    """,
    stub={
        "STAGE": "64",
        "WIDTH": "65",
        "matrix_times_vector": """
        tile = cuda.shared.array((THREADS, WIDTH), np.float32)
        t, top = cuda.threadIdx.x, cuda.blockIdx.x * THREADS
        rows, depth = a.shape
        for cell in range(t, THREADS * depth, THREADS):
            i, k = cell // depth, cell % depth
            if top + i < rows:
                tile[i, k] = a[top + i, k]
        cuda.syncthreads()
        if top + t < rows:
            total = np.float32(0)
            for k in range(depth):
                total += tile[t, k] * x[k]
            out[top + t] = total
        """,
    },
    spec=spec,
    example=case(np.float32([[3, 1, 4], [1, 5, 9]]), np.float32([1, 0, 2])),
    cases=cases,
    limits=[
        Limit(
            "occupancy, in percent",
            measure=lambda costs: 100 * Occupancy(THREADS, costs.shared_bytes).fraction,
            at_least=100,
            why="Enough blocks for 64 warps must fit, each with its tile and the 1,024 bytes that CUDA keeps.",
        ),
        Limit(
            "total.sectors",
            at_most=lambda a: 3 * a.size // 8 if a.shape[1] == 64 else None,
            why="At the full depth, neighbouring threads must fetch neighbouring cells of a row, 4 or more at a time.",
        ),
        Limit(
            "total.bank_conflicts",
            at_most=lambda a: a.size // 8 if a.shape[1] == 64 else None,
            why="Pad the tile to an odd width, so that a column lies across the banks.",
        ),
        ONE_STORE_EACH,
    ],
    hints=[
        "64 warps are 16 blocks. Each may take 233,472 / 16 - 1,024 = 13,568 bytes, which is 26 floats for each row.",
        "Put a loop over `start` around the copying and the adding, with `steps = min(STAGE, depth - start)` where "
        "they have `depth`. The total is set to 0 before that loop, and stored after it.",
        "A stage needs a second barrier, so that nobody refills the tile while it is being read. Threads with no row "
        "must reach both.",
    ],
    experiments=[
        Text("The last line of the report gives the occupancy, and what limits it."),
        Code('course.costs("occupancy")'),
        Text("""
        Only the real compiler knows how many registers a thread takes, so simt leaves them out unless you state them.
        Small blocks run out of places, and large ones fit badly. Full occupancy is not always best: the register tiles
        that come next give up warps to save loads.
        """),
        Code("""
        for threads, registers in ((32, 32), (128, 32), (768, 32), (128, 64), (128, 168), (1024, 72)):
            print(f"{threads:>4} threads of {registers:>3} registers:", simt.occupancy(threads, registers=registers))
        """),
    ],
)
