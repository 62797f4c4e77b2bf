"""A tile is refilled while it is still being read."""

import numpy as np

from simt.course.authoring import ONE_STORE_EACH, Case, Code, Limit, Output, Puzzle, Text, constant, shared_bytes, whole

MAX_THREADS = constant(__file__, "MAX_THREADS")


def spec(scores, rivals):
    return (rivals > scores[:, None]).sum(axis=1)


def cases(rng):
    for size, count, block in (
        (33, 20, 32),
        (30, 65, 64),
        (70, 128, 64),
        (200, 130, MAX_THREADS),
        (150, int(rng.integers(390, 400)), 100),
    ):
        scores, rivals = whole(rng, size, -30, 30) / 3, whole(rng, count, -30, 30) / 3
        scores[0] = -np.inf
        grid = (size + block - 1) // block
        yield Case(grid=grid, block=block, out=Output(size, np.int32), scores=scores, rivals=rivals)


PUZZLE = Puzzle(
    title="Right for short lists",
    lesson="""
    This kernel ranks scores against a list of rivals, which it passes through shared memory. Its tests, with a few
    dozen rivals, never failed. With thousands, a few ranks are wrong, and not the same ones each time.

    A result that changes from run to run points to a race. A failure that needs a large input points to code that a
    small one never reaches, or reaches only once.
    """,
    task="""
    `out[i]` must be the number of rivals greater than `scores[i]`. There is a thread for each score, in blocks of up to
    `MAX_THREADS`. Mend the kernel.
    """,
    stub={
        "count_better": """
        tile = cuda.shared.array(MAX_THREADS, np.float32)
        t, i, width = cuda.threadIdx.x, cuda.grid(1), cuda.blockDim.x
        mine = scores[i] if i < scores.size else np.float32(0)
        better = 0
        for start in range(0, rivals.size, width):
            if start + t < rivals.size:
                tile[t] = rivals[start + t]
            cuda.syncthreads()
            for k in range(min(width, rivals.size - start)):
                better += tile[k] > mine
        if i < out.size:
            out[i] = better
        """
    },
    spec=spec,
    example=Case(
        grid=1, block=4, out=Output(3, np.int32), scores=np.float32([5, 9, 1]), rivals=np.float32([7, 5, 2, 8])
    ),
    cases=cases,
    limits=[
        Limit(
            "busiest.global_loads",
            at_most=lambda rivals, block: 2 * (1 + (rivals.size + block - 1) // block),
            why="That is twice what a thread needs for its score and one rival a stage: keep the tile.",
        ),
        shared_bytes(3 * 4 * MAX_THREADS, "There can be any number of rivals, so a larger tile is no cure."),
        ONE_STORE_EACH,
    ],
    hints=[
        "What does the kernel do with 65 rivals and 64 threads that it does not do with 64 rivals?",
        "Warp 0 finishes counting while warp 1 has barely begun. What does warp 0 do next?",
        "The barrier says that the tile is full. Nothing says that it is free.",
    ],
    experiments=[
        Text("The same 64 scores, against 64 rivals and against 128:"),
        Code("""
        with course.experiment("reused_tile") as yours:
            for count in (64, 128):
                scores, rivals = np.arange(64, dtype=np.float32), np.arange(count, dtype=np.float32)
                found = simt.witness(yours.count_better[1, 64], np.zeros(64, np.int32), scores, rivals, tries=3)
                print(f"{count} rivals: {found}")
        """),
    ],
)
