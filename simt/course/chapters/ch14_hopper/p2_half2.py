"""16-bit floats, two to a register."""

import numpy as np

from simt.course.authoring import Case, Code, Limit, Output, Puzzle, Text, halves


def spec(a, b, scale):
    return scale * a + b


def case(a, b, scale, block):
    a, b, grid = np.asarray(a, np.float16), np.asarray(b, np.float16), -(-len(a) // (2 * block))
    return Case(grid=grid, block=block, out=Output(a.size, np.float16), a=a, b=b, scale=np.float32(scale))


def cases(rng):
    for size, block, scale in ((1, 32, 3), (64, 32, -1.5), (129, 64, 0.5), (2 * int(rng.integers(200, 250)), 128, 2.5)):
        yield case(halves(rng, size, 1, 40), halves(rng, size), scale, block)


def pairs(a):
    return (a.size + 1) // 2


PUZZLE = Puzzle(
    title="Two halves at once",
    lesson="""
    A **`half`** is a float of 16 bits, NumPy's `float16`. It has about three digits and ends at 65,504, which is enough
    for much of a neural network, and it is half as many bytes to fetch. But a register has 32 bits. A thread that
    works on one half at a time wastes 16 bits of each load, each store and each multiplication.

    A **`half2`** is two halves in one register, and one instruction works on both. An array of halves can be seen as an
    array of pairs, in which pair `i` is the cells `2 * i` and `2 * i + 1`:

    ```cuda
    auto a_pairs = reinterpret_cast<const half2 *>(a);  // To store, leave out `const`.
    half2 two = a_pairs[i];                             // One load.
    ```

    A pair must be **aligned**: it starts at a multiple of its 4 bytes, and so at an even cell.

    | | One | Two |
    |:--|:--|:--|
    | From a float | `__float2half(x)` | `__float2half2_rn(x)`, with `x` in both |
    | `x + y`, `x * y` | `__hadd(x, y)`, `__hmul(x, y)` | `__hadd2(x, y)`, `__hmul2(x, y)` |
    | `x * y + z`, rounded once | `__hfma(x, y, z)` | `__hfma2(x, y, z)` |

    `_rn` means rounded to nearest. The operators `+` and `*` work too, between two of the same type.
    """,
    task="""
    Store `scale * a + b` in `out`, with thread `i` doing pair `i`. `scale` is a float that a half holds exactly. There
    may be threads to spare. If the number of cells is odd, the thread after the last pair does the cell that is over.
    """,
    stub={},
    spec=spec,
    example=case([3, 1, 4, 1, 5, 9, 2], [10, 20, 30, 40, 50, 60, 70], 0.5, 8),
    cases=cases,
    limits=[
        Limit("total.global_loads", at_most=lambda a: 2 * pairs(a) + 4, why="Load `a` and `b` a pair at a time."),
        Limit("total.global_stores", at_most=lambda a: pairs(a) + 2, why="Store a pair at a time."),
        Limit("busiest.global_stores", at_most=2, why="Give each pair a thread of its own."),
    ],
    hints=[
        "Thread `i` has a whole pair if `2 * i + 1 < n`. It then needs one `__hfma2`.",
        "If `n` is odd, the thread with `2 * i == n - 1` has a single cell. It uses `__hfma` on the plain arrays.",
    ],
    experiments=[
        Text("Halves are for storing and multiplying, and not for long sums. Here one counts to 3,000, or tries to."),
        Code("""
        %%cuda
        #include <cuda_fp16.h>

        __global__ void count_up(half *out, int steps) {
            half total = __float2half(0.0f);
            for (int step = 0; step < steps; ++step) total += __float2half(1.0f);
            *out = total;
        }
        """),
        Code("""
        total = np.zeros(1, np.float16)
        count_up[1, 1](total, 3000)
        print(int(total[0]))
        """),
        Text("From 2,048 on, halves are 2 apart, and adding 1 rounds back. So the later puzzles keep sums in floats."),
    ],
)
