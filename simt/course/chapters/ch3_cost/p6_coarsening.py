"""A thread with several results can reuse a value from a register."""

import numpy as np

from simt.course.authoring import Case, Code, Limit, Output, Puzzle, Text, constant, fractions

PER_THREAD = constant(__file__, "PER_THREAD")


def spec(homes, shops):
    return np.abs(homes[:, None] - shops).sum(axis=1)


def cases(rng):
    for size, count, block in ((33, 1, 32), (128, 7, 32), (257, 70, 64), (int(rng.integers(900, 1020)), 24, 128)):
        grid = (size + PER_THREAD * block - 1) // (PER_THREAD * block)
        yield Case(grid=grid, block=block, out=Output(size), homes=fractions(rng, size), shops=fractions(rng, count))


PUZZLE = Puzzle(
    title="Coarsening",
    lesson="""
    Faster even than shared memory are a thread's own variables, which live in **registers**. But a thread with one
    result uses each value that it loads only once. Give it four results, and one load can serve all four. Using fewer
    threads that each do more is called **coarsening**.

    It gains nothing if the thread just does the four jobs one after another, loading everything again for each. It
    must keep all four going at once.

    Four variables would do, but `cuda.local.array(PER_THREAD, np.float32)` is tidier. It makes an array that is private
    to the thread. As with a shared array, its size is a constant and its cells start as rubbish. If it is small, and
    indexed only by short loops of fixed length, the compiler can keep it in registers.
    """,
    picture="""
    as given    home 0: load shop 0, shop 1, shop 2 ...      wanted    load shop 0: homes 0, 1, 2, 3
                home 1: load shop 0, shop 1, shop 2 ...                load shop 1: homes 0, 1, 2, 3
                home 2: ...                                            load shop 2: ...
    """,
    cuda_c={"totals = cuda.local.array(4, np.float32)": "float totals[4];"},
    task="""
    Homes and shops stand along one road. For each home, add up its distances to all the shops. There is a thread for
    every `PER_THREAD` homes, rounded up to whole blocks. Make each thread load each shop only once.
    """,
    stub={
        "total_distances": """
        first, stride = cuda.grid(1), cuda.gridsize(1)
        for k in range(PER_THREAD):
            i = first + k * stride
            if i < homes.size:
                home, total = homes[i], np.float32(0)
                for j in range(shops.size):
                    total += abs(home - shops[j])
                out[i] = total
        """
    },
    spec=spec,
    example=Case(grid=1, block=2, out=Output(7), homes=np.arange(7, dtype=np.float32), shops=np.float32([1, 4])),
    cases=cases,
    limits=[
        Limit(
            "values that the busiest thread fetches, from memory or from another thread",
            measure=lambda costs: costs.busiest.global_loads + costs.busiest.shared_loads + costs.busiest.shuffles,
            at_most=lambda shops: 3 * shops.size // 2 + 2 * PER_THREAD,
            why="That leaves room to load each shop once, but not twice.",
        ),
        Limit(
            "bytes of local arrays",
            measure=lambda costs: costs.local_bytes,
            at_most=256,
            why="A thread has few registers. Keep its homes and totals there, not a copy of the shops.",
        ),
        Limit("busiest.global_stores", at_most=PER_THREAD, why="Store each result once, when it is complete."),
    ],
    hints=[
        "Exchange the two loops, so that the one over the shops is outside.",
        "A thread then needs its four homes and its four totals all the way through. That is two local arrays.",
        "There are three parts: load the homes and zero the totals; for each shop, load it and update all four; store "
        "the totals. Guard the first and the last, and let a missing home be 0.",
    ],
    experiments=[
        Text("Watch *loads/thread* on the line that reads `shops`. This case has 24 shops."),
        Code('course.costs("coarsening")'),
        Text("And on a real card:"),
        Code('course.measured("coarsening")'),
    ],
)
