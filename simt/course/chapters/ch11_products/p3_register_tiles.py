"""A patch of the product for each thread."""

from simt.course.authoring import Limit, Puzzle, constant
from simt.course.chapters.ch11_products.common import EXAMPLE, factors, spec, tiled_case

EACH = constant(__file__, "EACH")


def cases(rng):
    yield tiled_case(*factors(rng, 1, 1, 1), (2, 2), EACH)
    yield tiled_case(*factors(rng, 16, 3, 8, fine="b"), (2, 2), EACH, "whole patches")
    yield tiled_case(*factors(rng, 37, 7, 43), (8, 8), EACH)


PUZZLE = Puzzle(
    title="Register tiles",
    lesson="""
    Puzzle 11.1 used each cell of `b` for several sums. A thread can do that with `a` as well: this is the coarsening of
    puzzle 3.6, in two directions. Give it a **patch**, or *register tile*, of 4 by 4 cells of `out`, and it has 16 sums
    to make. One step along the depth adds a term to each, yet needs only 4 cells of `a` and 4 of `b`: each of the first
    four times each of the second. That is 8 loads for 16 terms, where a thread for each cell makes 32.

    So the loop over the depth goes **outside**, and all 16 sums are kept at once, in a local array with two axes. It
    does not start as zeros. Keep a step's 8 cells in variables or small local arrays too. If the loops over such arrays
    have constant lengths, the compiler keeps them in registers.
    """,
    picture="""
                   b[k, left : left + 4]
                   1  0  2  1
    a[top, k]  3   3  0  6  3      one step: 8 loads, and a term for each of 16 sums
               4   4  0  8  4
               5   5  0 10  5
               2   2  0  4  2
    """,
    task="""
    Store `a @ b` in `out`. The thread with `x, y = cuda.grid(2)` has the `EACH` rows from `y * EACH` on, and the `EACH`
    columns from `x * EACH` on. A patch may be partly or wholly outside `out`: count cells outside `a` or `b` as 0.
    """,
    cuda_c={"cuda.local.array((4, 4), np.float32)": "float sums[4][4];"},
    stub={
        "product_in_registers": """
        sums = cuda.local.array((EACH, EACH), np.float32)
        # Your code here.
        """
    },
    spec=spec,
    example=tiled_case(*EXAMPLE, (1, 2), EACH),
    cases=cases,
    limits=[
        Limit(
            "busiest.global_loads",
            at_most=lambda a: 2 * EACH * a.shape[1],
            why="In each step, load each of the patch's cells of `a` and `b` only once.",
        ),
        Limit("busiest.global_stores", at_most=EACH * EACH, why="Store each sum once, when it is complete."),
    ],
    hints=[
        "There are three parts: set the sums to 0, loop over `k`, and store the sums that lie inside `out`.",
        "For each `k`, first copy the four cells of `b` to a second local array. Use 0 for a column outside `b`.",
        "Then for each row `i`, load its cell of `a` into a variable, and add it times each of the four to "
        "`sums[i, j]`.",
    ],
)
