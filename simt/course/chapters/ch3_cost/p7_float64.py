"""Python's numbers widen float32 arithmetic."""

import numpy as np

from simt.course.authoring import ONE_STORE_EACH, Case, Code, Limit, Output, Puzzle, Text, reals


def spec(speeds, mass):
    return (0.5 * mass * speeds**2).mean(axis=0)


def cases(rng):
    for steps, count, block in ((1, 33, 32), (3, 64, 64), (7, 5, 32), (12, int(rng.integers(200, 250)), 128)):
        speeds, mass = reals(rng, (steps, count), -9, 9), float(rng.uniform(1, 5))
        yield Case(grid=(count + block - 1) // block, block=block, out=Output(count), speeds=speeds, mass=mass)


PUZZLE = Puzzle(
    title="Accidental float64",
    lesson="""
    A float32 takes 4 bytes, and a float64, the more exact kind that Python uses, takes 8. A GPU has fewer units for
    float64 than for float32, and on a card made for games far fewer. A kernel whose arrays are all float32 can still do
    nearly all its arithmetic in float64, since an operation takes the wider type of its two sides. With `x` a float32:

    | This | Is | Because |
    |---|---|---|
    | `x * 0.1` | float64 | A Python float is a float64, also when it is passed as an argument |
    | `x * n`, `x / a.size` | float64 | These integers are int64, and no float32 can hold every int64 |
    | `total = 0.0` or `0`, then `total += x` | float64 | The sum takes the type of the wider side |
    | `x**2.5`, `math.exp(x * 0.1)` | float64 | A power or a math function takes the type of its arguments |
    | `x**2` | float32 | An integer power is the exception: it keeps the type of `x` |
    | `x * np.float32(0.1)` | float32 | Both sides are |

    Powers and math functions lose the most. Each is a routine of many operations, and in float64 it needs more of them,
    as well as slower ones.

    Storing the result in a float32 array hides the evidence. The compiler undoes the widening only where that cannot
    change the result: one operation, stored at once, with a number that float32 holds exactly. So `out[i] = x * 0.5` is
    float32 after all, while `x * 0.1` and `x * 0.5 + y` are not. NumPy would keep them all in float32, so habit is no
    guide here.
    """,
    cuda_c={"0.5": "0.5", "np.float32(0.5)": "0.5f", "np.float32(n)": "(float)n"},
    task="""
    `speeds[step, i]` is the speed of particle `i` at one step. This kernel finds each particle's mean kinetic energy,
    which at one step is half its mass times its speed squared. Make all of its floating-point arithmetic float32.
    `mass` arrives as a Python float. A conversion with `np.float32(...)` does not count as arithmetic.
    """,
    stub={
        "mean_energy": """
        i, steps = cuda.grid(1), speeds.shape[0]
        if i < out.size:
            total = 0.0
            for step in range(steps):
                speed = speeds[step, i]
                total += 0.5 * mass * speed**2.0
            out[i] = total / steps
        """
    },
    earlier_stub={
        "mean_energy": """
        i, steps = cuda.grid(1), speeds.shape[0]
        if i < out.size:
            total = 0.0
            for step in range(steps):
                speed = speeds[step, i]
                total += 0.5 * mass * speed * speed
            out[i] = total / steps
        """
    },
    spec=spec,
    example=Case(grid=1, block=4, out=Output(3), speeds=np.float32([[1, 2, 0], [3, 2, 4]]), mass=2.0),
    cases=cases,
    limits=[
        Limit(
            "total.float64_operations",
            at_most=0,
            why="Convert each Python number, float argument and size with `np.float32` before any arithmetic on it.",
        ),
        ONE_STORE_EACH,
    ],
    hints=[
        "Float64 gets in at five places. Look at every number and name in the arithmetic that is not from an array.",
        "`np.float32(0.5 * mass)` is too late: the product is a float64 operation. Convert each side.",
        "The five are `0.0`, `0.5`, `mass`, `2.0` and `steps`.",
    ],
    experiments=[
        Text("Look at the *float64* column. It goes once there is nothing to count."),
        Code('course.costs("float64")'),
        Text("""
        Our solution keeps the power, so only the types differ between these two. Most of the gap is in that power. An
        H100 is built for float64, and hides a few plain products behind its wait for memory. A card made for games has
        far more to lose.
        """),
        Code('course.measured("float64")'),
    ],
)
