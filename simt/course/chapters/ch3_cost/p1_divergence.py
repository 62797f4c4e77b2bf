"""A warp pays for both sides of a branch that splits it."""

import numpy as np

from simt.course.authoring import Case, Code, Limit, Output, Puzzle, Text, constant, whole
from simt.course.chapters.ch3_cost.mixing import MixedRequests

ROUNDS = constant(__file__, "ROUNDS")
PRIME = constant(__file__, "PRIME")


def spec(a):
    out = a.astype(np.int64)
    for _ in range(ROUNDS):
        out[0::2] = (out[0::2] ** 2 + 1) % PRIME
        out[1::2] = (out[1::2] ** 3 + 2) % PRIME
    return out


def cases(rng):
    for size, block in ((33, 64), (64, 64), (383, 128), (int(rng.integers(990, 1020)), 256)):
        a = whole(rng, size, 0, PRIME - 1, np.int64)
        yield Case(grid=(size + block - 1) // block, block=block, out=Output(size, np.int64), a=a)


PUZZLE = Puzzle(
    title="Divergence",
    lesson="""
    A warp runs one instruction, such as an addition or a load, at a time, for all its lanes at once. When they disagree
    at an `if`, it runs one side with some lanes idle, and then the other side with the rest idle. This is
    **divergence**, and the warp takes as long as both sides together.

    The `if` itself is not the trouble. If all the lanes of a warp go the same way, the other side costs that warp
    nothing, whatever other warps do. So keep the branch, and change *which thread gets which cell*.

    The measure is **warp instructions**: one for each instruction that a warp runs, however many lanes take part.
    **Active lanes** is how many do, on average, out of 32.

    `squares` and `cubes` in the code are **device functions**: helpers, marked `@cuda.jit(device=True)`, that a kernel
    calls like any function. Unlike a kernel, they can return a value.
    """,
    picture="""
                    warp 0                 warp 1
    as given        E O E O E O ... E O    E O E O E O ... E O      each warp runs E, then O
    wanted          E E E E E E ... E E    O O O O O O ... O O      each warp runs one of them
    """,
    task="""
    Cells of `a` with an even index (E) go through `squares`, and those with an odd index (O) through `cubes`. Get the
    same `out` without splitting the warps. Keep the `if`, and change which thread gets which cell. A block has a
    multiple of 64 threads, and there are at least as many threads as cells.
    """,
    stub={
        "scramble": """
        i = cuda.grid(1)
        if i < a.size:
            if i % 2 == 0:
                out[i] = squares(a[i])
            else:
                out[i] = cubes(a[i])
        """
    },
    spec=spec,
    example=Case(grid=1, block=64, out=Output(6, np.int64), a=np.int64([1, 1, 2, 2, 3, 3])),
    cases=cases,
    limits=[
        Limit(
            "total.warp_instructions",
            at_most=lambda a: 7 * a.size if a.size > 256 else None,
            why="The limit is 7 for each cell of `a`: enough for a warp to run one side, but not both.",
        ),
        Limit(
            "total.active_lanes",
            at_least=lambda a: 24 if a.size > 256 else None,
            why="Three lanes in four must take part. Shorter code is no cure: a warp's lanes must go the same way.",
        ),
        Limit(
            "loads and stores in which a warp has both even and odd cells",
            counter=MixedRequests,
            measure=MixedRequests.needless,
            at_most=lambda a: a.size // 64 if a.size > 256 else None,
            why="The limit is 1 for every 64 cells. One formula for both sides is no cure: keep the branch.",
        ),
        Limit("busiest.global_stores", at_most=2, why="Keep the work spread over the threads."),
    ],
    hints=[
        "Only the line that sets `i` needs to change. Every cell must still get exactly one thread.",
        "Take the threads 64 at a time. Give the first 32 the even cells among their 64, and the other 32 the odd.",
        "With `warp, lane = cuda.grid(1) // 32, cuda.grid(1) % 32`, the 64 cells start at `64 * (warp // 2)`. Add "
        "`2 * lane`, and 1 more in an odd warp.",
    ],
    experiments=[
        Text("Watch *active lanes* in the two loops: 16 when every warp is split, and nearly 32 when none is."),
        Code('course.costs("divergence")'),
        Text("""
        Does it pay on a real card? `course.measured` sets the simulator's count beside a GPU's time, for the kernel as
        given and for our solution, on an input large enough to time. With no GPU here, it shows a recording.
        """),
        Code('course.measured("divergence")'),
    ],
)
