"""Raising a kernel's intensity."""

import numpy as np

from simt.checks.traffic import SECTOR_BYTES
from simt.course.authoring import Case, Code, Limit, Output, Puzzle, Text, constant
from simt.course.chapters.ch11_products.common import factors, spec

ROWS, MOST_DEPTH = constant(__file__, "ROWS"), constant(__file__, "MOST_DEPTH")
INTENSITY = 2


def case(a, b, block, label=""):
    columns = b.shape[1]
    return Case(grid=-(-columns // block), block=block, out=Output((ROWS, columns)), a=a, b=b, label=label)


def cases(rng):
    yield case(*factors(rng, ROWS, 1, 1), 32)
    yield case(*factors(rng, ROWS, 11, 70, fine="b"), 64)
    yield case(*factors(rng, ROWS, MOST_DEPTH, 248), 128, "the full depth")


def most_bytes(a, b):
    return 2 * a.size * b.shape[1] / INTENSITY if a.shape[1] == MOST_DEPTH else None


PUZZLE = Puzzle(
    title="The roofline",
    lesson="""
    An H100's memory delivers 3.35 trillion bytes a second, and its arithmetic can do 67 trillion float32 operations. A
    multiplication is one operation, and an addition is another. A kernel's **intensity** is its operations divided by
    the bytes of global memory that it moves.

    With an intensity of 1, the memory can feed only 3.35 trillion operations a second. With 10 it feeds ten times as
    many, and from 20 on, the arithmetic cannot keep up. So there are two limits, or roofs: one slopes up with the
    intensity, and one is flat. Together they are the **roofline**. Under the sloping roof a kernel is **bound by
    memory**: saving arithmetic gains nothing, and moving fewer bytes is the only way up.

    Work out the intensity from what one warp does in its inner loop. In the kernel below, it loads 32 neighbouring
    cells of `b`, which is 4 sectors of 32 bytes. It loads one cell of `a`, the same for all lanes, which still costs a
    whole sector. Then each lane multiplies and adds. That is 64 operations for 160 bytes, an intensity of 0.4. That is
    good for 2% of the peak, unless a **cache**, which keeps recently used sectors on the chip, saves it some trips.
    """,
    picture="""
    operations     |          ______________  arithmetic: 67 T
    a second       |        /
                   |      /   memory: 3.35 T times the intensity
                   |    *  as given
                   +---0.4----20------------  intensity: operations for each byte
    """,
    task=f"""
    The kernel stores `a @ b` in `out`, with a thread for each column and some to spare. `a` always has `ROWS` rows, and
    the depth is at most `MOST_DEPTH`. Raise the intensity to {INTENSITY} or more, counting every sector that a warp
    loads or stores. The operations cannot change, so first work out which loads have to go.
    """,
    stub={
        "few_rows": """
        column, depth = cuda.grid(1), a.shape[1]
        if column < b.shape[1]:
            for row in range(ROWS):
                total = np.float32(0)
                for k in range(depth):
                    total += a[row, k] * b[k, column]
                out[row, column] = total
        """
    },
    spec=spec,
    example=case(np.arange(2 * ROWS, dtype=np.float32).reshape(ROWS, 2), np.float32([[1, 0, 2], [0, 1, -1]]), 4),
    cases=cases,
    limits=[
        Limit(
            "bytes that the warps request",
            measure=lambda costs: SECTOR_BYTES * costs.total.sectors + 4 * costs.total.global_atomics,
            at_most=most_bytes,
            why=f"At the full depth, do {INTENSITY} operations for each byte. Load each cell of `b` once, fetch "
            "`a` once for the block, and store each sum once.",
        ),
    ],
    hints=[
        "A thread loads each cell of its column of `b` eight times. Keep eight sums at once, as in puzzle 3.6, and "
        "once is enough.",
        "A warp's step is then 512 operations for 4 sectors of `b` and 8 of `a`: an intensity of only 1.33. All "
        "threads want the same cells of `a`, so where could they be kept?",
        "Let the block copy all of `a` to a shared array, and wait. The spare threads must help, and wait too.",
    ],
    experiments=[
        Text("""
        `simt.costs` draws the roofline. The dot counts each byte once, as if the caches were perfect, and no kernel for
        this job can move it. The ring counts every request, as this puzzle does. It starts far to the left, and is not
        drawn once your answer has brought it up to the dot. The time is one that an H100 cannot beat, and no forecast.
        """),
        Code('course.costs("roofline")'),
        Text("Here is a kernel that crosses from one roof to the other. How many more steps are free, at first?"),
        Code("""
        @cuda.jit
        def repeat(a, steps):
            i = cuda.grid(1)
            x = a[i]
            for _ in range(steps):
                x = x * x + np.float32(0.25)
            a[i] = x


        for steps in (1, 10, 40, 80, 160, 320):
            small = simt.costs(repeat[4, 256], np.zeros(1024, np.float32), steps).roofline
            large = small.scaled(2**20)  # A billion cells.
            print(f"{steps:>3} steps: intensity {large.intensity:5.2f}, at least {large.seconds * 1000:.1f} ms")
        """),
    ],
)
