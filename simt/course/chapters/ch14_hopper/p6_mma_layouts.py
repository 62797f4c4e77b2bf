"""The tensor cores' own instruction, with its fragments loaded by hand."""

import numpy as np

from simt.course.authoring import Case, Code, Limit, Output, Puzzle, Text, fractions
from simt.course.chapters.ch14_hopper.common import ON_TENSOR_CORES, example_factors, factors


def spec(a, w, bias):
    return a.astype(np.float32) @ w.T + bias


def case(bias, a, w):
    return Case(grid=(len(w) // 8, len(a) // 16), block=32, out=Output((len(a), len(w))), a=a, w=w, bias=bias)


def cases(rng):
    for rows, columns, depth in ((16, 8, 32), (32, 16, 16), (48, 24, 64)):
        yield case(np.round(4 * fractions(rng, columns)) / 4, **factors(rng, rows, columns, depth))


PUZZLE = Puzzle(
    title="Who holds which cell",
    lesson="""
    WMMA hides which lane holds which cell. So to add something to each *column*, or to take each *row's* maximum as
    flash attention does, the sums must go out to memory and back. Libraries use the instruction beneath it, **`mma`**,
    whose layout is fixed and published. It is written in PTX, the GPU's assembly language, and is given to you below
    as the function `mma(D, A, B)`. It adds `A B` to `D`, where `A` is 16 by 16, `B` is 16 by 8, and `D` is 16 by 8.

    Its fragments are plain arrays, which each lane fills for itself. Let `g = lane / 4` and `p = 2 * (lane % 4)`. A
    register of `A` or `B` holds two halves, and one of `D` holds one float:

    | Register | Row | Column |
    |:--|:--|:--|
    | `A[0]` | `g` | `p` and `p + 1` |
    | `A[1]` | `g + 8` | `p` and `p + 1` |
    | `A[2]` | `g` | `p + 8` and `p + 9` |
    | `A[3]` | `g + 8` | `p + 8` and `p + 9` |
    | `B[0]` | `p` and `p + 1` | `g` |
    | `B[1]` | `p + 8` and `p + 9` | `g` |
    | `D[0]`, `D[1]` | `g` | `p`, `p + 1` |
    | `D[2]`, `D[3]` | `g + 8` | `p`, `p + 1` |

    The two halves are in the order given. B's are neighbours in memory only if B is kept transposed, as in `w`.
    As with WMMA, all 32 lanes must make the call together.
    """,
    task="""
    Work out `a` times the transpose of `w`, as in the last puzzle, and add `bias[c]` to every cell of column `c`.
    Nothing is clipped. A block is one warp, and makes the 16 by 8 tile of `out` at row `top` and column `left`. The
    tiles cover `out` exactly, and the depth is a multiple of 16. Declare `unsigned A[4], B[2]` and `float D[4] = {}`,
    and load each register of the factors with `pair_at(&cell)`.
    """,
    stub={},
    spec=spec,
    example=case(np.float32([0, 0.5] * 4), **example_factors(8, 16)),
    cases=cases,
    limits=[
        ON_TENSOR_CORES,
        Limit(
            "busiest.global_loads",
            at_most=lambda a: 6 * a.shape[1] // 16 + 4,
            why="That is six pairs for each step, and the bias.",
        ),
        Limit("total.global_stores", at_most=lambda out: out.size, why="Add the bias in registers, and store once."),
        Limit("total.shared_stores", at_most=0, why="The sums need not go out to memory and back."),
    ],
    hints=[
        "At step `k`, A's cell in row `r` and column `c` is `a[(top + r) * depth + k + c]`. Put in the table's values.",
        "B's cell in row `r` and column `c` is `w[(left + c) * depth + k + r]`, so its pairs lie side by side too.",
        "`D[0]` and `D[2]` are in column `left + p`, and `D[1]` and `D[3]` in the next. Start each from its bias.",
    ],
    experiments=[
        Text("Step to the `mma`, and point at a cell of A, B or D to see what its lane put there."),
        Code('course.show("mma_layouts")'),
    ],
)
