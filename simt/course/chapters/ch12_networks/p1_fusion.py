"""Three steps in one kernel."""

import numpy as np

from simt.course.authoring import ONE_STORE_EACH, Case, Limit, Output, Puzzle, reals


def spec(x, bias, residual):
    shifted = x.astype(float) + bias  # Float64 only to have an exact answer.
    activated = shifted / (1 + np.exp(-shifted))
    return activated + residual


def case(block, x, bias, residual, label=""):
    arrays = {"x": np.float32(x), "bias": np.float32(bias), "residual": np.float32(residual)}
    return Case(grid=-(-np.size(x) // block), block=block, out=Output(np.shape(x)), **arrays, label=label)


def cases(rng):
    yield case(8, [[-200, 200], [95, -95]], reals(rng, 2), reals(rng, (2, 2), 1, 2), "values far from 0")
    for block, shape in ((32, (11, 3)), (64, (20, 37))):
        yield case(block, reals(rng, shape, -4, 4), reals(rng, shape[1]), reals(rng, shape, 1, 2))


PUZZLE = Puzzle(
    title="Fusion",
    lesson="""
    A network is a chain of **layers**, each of which turns one matrix into the next. After its matrix product, a layer
    often adds a **bias** to each column, bends the result with an **activation**, and adds the layer's own input, the
    **residual**. Our activation is SiLU: `v / (1 + exp(-v))`.

    Written as array operations, each step is a launch that reads a whole matrix and writes another. Yet only the next
    step ever looks at what it wrote. **Fusing** the steps into one kernel keeps those values in a register. Three
    launches read or write a whole matrix 2 + 2 + 3 times, and the fused kernel 3 times, for the same arithmetic.
    """,
    picture="""
    three launches    x -> memory -> memory -> out
    fused             x -> register -> register -> out
    """,
    task="""
    Do all three steps in one kernel. The grid has **one** dimension, with a thread for each cell of the matrix and some
    to spare. `bias` has a cell for each column. For a very negative `v` the exponential overflows to infinity, and SiLU
    as written above is still right.
    """,
    stub={"bias_silu_residual": ""},
    spec=spec,
    example=case(8, [[-1, 19, 0], [29, -1, -2]], [1, 1, 2], [[3, 1, 4], [1, 5, 9]]),
    cases=cases,
    limits=[
        Limit("busiest.global_loads", at_most=3, why="Load each input once, and keep the rest in variables."),
        ONE_STORE_EACH,
        Limit(
            "total.sectors",
            at_most=lambda out: 20 * -(-out.size // 32),
            why="Neighbouring threads must take neighbouring cells of a row.",
        ),
        Limit("total.float64_operations", at_most=0, why="Stay in float32: the 1 must be `np.float32(1)`."),
    ],
    hints=[
        "Thread `i` has row `i // out.shape[1]` and column `i % out.shape[1]`.",
        "Put `x[row, column] + bias[column]` in a variable, since SiLU needs it twice.",
    ],
)
