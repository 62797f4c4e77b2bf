"""The bug of cutorch's sort: it skips its barriers when one warp has the row."""

import numpy as np

from simt.course.authoring import Case, Code, InPlace, Limit, Puzzle, Text, constant, whole

MAX_LENGTH = constant(__file__, "MAX_LENGTH")


def spec(a):
    return np.sort(a, axis=1)


def cases(rng):
    for rows, length, high in ((2, 4, 99), (1, 8, 99), (1, 16, 99), (2, 32, 3), (2, 64, 99), (2, MAX_LENGTH, 99)):
        yield Case(grid=rows, block=length // 2, a=InPlace(whole(rng, (rows, length), -high, high) / 3))


def network_loads(a):
    levels = (a.shape[1] - 1).bit_length()
    return 2 * levels * (levels + 1) + 4


PUZZLE = Puzzle(
    title="Right on an old card",
    lesson="""
    This bitonic sort follows the one in cutorch, the GPU library of Torch, including a trick that was common in its
    day. The lanes of a warp then always moved in step, which is called *lockstep*. Since the Volta cards of 2017 they
    need not, and neither the card nor the compiler owes you an order that you did not ask for.

    The original missorts on an H100, as the last box of this puzzle shows. For once, it is *small* inputs that fail.
    """,
    task="""
    Each block must sort its row of `a` in place, smallest first. The length of a row is a power of two from 2 to
    `MAX_LENGTH`, and there is a thread for every two cells. Mend it.
    """,
    stub={
        "wait_for_partners": """
        if length > 64:  # Up to 64 cells take one warp, which needs no barrier.
            cuda.syncthreads()
        """
    },
    spec=spec,
    example=Case(grid=2, block=1, a=InPlace(np.float32([[3, 1], [4, 5]]))),
    cases=cases,
    tolerance=0,
    limits=[
        Limit("busiest.global_loads", at_most=2, why="Each thread fetches two cells."),
        Limit(
            "busiest.shared_loads",
            at_most=network_loads,
            why="Keep the network: this allows 4 for each of its steps, and 4 more.",
        ),
    ],
    hints=[
        "What is different about rows of 64 and rows of 128? Do you believe the comment?",
        "From one step to the next, a cell passes from one lane to another. What makes the second wait for the first?",
        "Always call `cuda.syncthreads()`. For a single warp, `cuda.syncwarp` would do too.",
    ],
    experiments=[
        Text("""
        With all threads in step, the kernel as given sorts correctly: that is the machine it was written for.
        `simt.witness` looks for another order.
        """),
        Code("""
        with course.experiment("lockstep") as yours:
            row = np.float32([[5, 2, 7, 0, 6, 3, 1, 4]])
            found = simt.witness(yours.sort_short_rows[1, 4], row)
            print(found)
            for schedule, (result,) in zip(found.schedules, found.outputs, strict=True):
                print(result[0], "with", schedule)
        """),
        Text("If it found one, step through that run, and watch a lane get ahead of its partners."),
        Code("""
        with course.experiment("lockstep") as yours:
            if found := simt.witness(yours.sort_short_rows[1, 4], np.float32([[5, 2, 7, 0, 6, 3, 1, 4]])):
                display(found.trace(1))
        """),
        Text("""
        Here is what a real card does with the kernel as given and with our solution. Each is run as it stands, with
        the length in a *variable*, and with the length as a *constant*, which is how cutorch compiles it. On an H100
        the first gets away with the bug. The second lets the compiler unroll the loops, and does not. So a test that
        passes on a GPU says little about a race.
        """),
        Code('course.measured("lockstep")'),
    ],
)
