"""A barrier does not reach from one block to another."""

import numpy as np

from simt.course.authoring import NO_ATOMICS, Case, Code, Limit, Output, Puzzle, Scratch, Text, fractions


def spec(heights):
    return np.abs(np.diff(np.diff(heights)))


def driver(kernels, out, slopes, heights):
    blocks = (slopes.size + 63) // 64
    kernels.first_pass[blocks, 64](out, slopes, heights)
    kernels.second_pass[blocks, 64](out, slopes)


def case(heights):
    return Case(out=Output(heights.size - 2), slopes=Scratch(np.zeros(heights.size - 1, np.float32)), heights=heights)


def cases(rng):
    for size in (40, 65, 66, 129, rng.integers(260, 310)):
        yield case(fractions(rng, size))


PUZZLE = Puzzle(
    title="Right for one block",
    lesson="""
    These two kernels measure how rough a road is. They find the slope between each pair of heights, then the change
    from each slope to the next, then its size. The author knew that a thread reads its neighbour's slope, and put in a
    barrier.

    On long roads a few results are wrong now and then. They are always at cells 63, 127, 191 and so on. *Where* the
    errors fall is often the best clue that you get.
    """,
    task="""
    `out[i]` must end as `abs(slopes[i + 1] - slopes[i])`, where `slopes[i]` is `heights[i + 1] - heights[i]`. Mend it:
    you may change both kernels, but not how they are launched. Only `out` is checked, and `slopes` is yours to use.
    """,
    stub={
        "first_pass": """
        i = cuda.grid(1)
        if i < slopes.size:
            slopes[i] = heights[i + 1] - heights[i]
        cuda.syncthreads()  # Wait for the neighbour's slope.
        if i < out.size:
            out[i] = slopes[i + 1] - slopes[i]
        """,
        "second_pass": """
        i = cuda.grid(1)
        if i < out.size:
            out[i] = abs(out[i])
        """,
    },
    spec=spec,
    driver=driver,
    example=case(np.float32([0, 1, 2, 5, 5, 4])),
    cases=cases,
    limits=[Limit("busiest.global_stores", at_most=3, why="Keep a thread for each cell."), NO_ATOMICS],
    hints=[
        "Which thread writes the slope that thread 63 needs? Does thread 63's barrier wait for it?",
        "A fence is no cure: it orders one thread's accesses, and waits for nobody. The next block may not have begun.",
        "There is already a point at which every block has finished: the end of the first launch.",
    ],
    experiments=[
        Text("The first kernel alone, on a road that takes one block and on one that takes two:"),
        Code("""
        with course.experiment("between_blocks") as yours:
            for blocks in (1, 2):
                heights = np.arange(64 * blocks, dtype=np.float32) ** 2
                out, slopes = np.zeros(heights.size - 2, np.float32), np.zeros(heights.size - 1, np.float32)
                print(f"blocks = {blocks}:", simt.witness(yours.first_pass[blocks, 64], out, slopes, heights, tries=3))
        """),
    ],
)
