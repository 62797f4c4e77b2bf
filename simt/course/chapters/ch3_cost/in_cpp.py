"""The chapter for a learner of CUDA C++: each kernel's extents, and the passages that read otherwise."""

from simt.course.cpp.wording import CELLS, ROWS, InCpp

CHAPTER = InCpp(
    says={
        "Run a puzzle's box as it stands: it says": "Run a puzzle's two boxes as they stand: the second says",
        "Wrap Python's numbers in `np.float32`": "Write `0.5f` for `0.5`, and convert each `double` first",
        "and run both again": "and run them again",
    }
)

PUZZLES = {
    "divergence": InCpp(
        CELLS,
        {
            "With `warp, lane = … % 32`,": (
                "With `warp` and `lane` as the thread's place in the grid `/ 32` and `% 32`,"
            ),
            "`@cuda.jit(device=True)`": "`__device__`",
        },
    ),
    "coalescing": InCpp(
        ROWS,
        {
            "float32 cells": "`float` cells",
            "So `a[r, c + 1]` is next … row away.": (
                "So the next cell of a row is next in memory, and the next cell of a column is `columns` cells away."
            ),
            "`row, column = … % out.shape[1]`.": "With `row = i / columns` and `column = i % columns`, what is `cell`?",
        },
        kernel="""
        __global__ void touch(float *a, int first, int step) {
            int t = threadIdx.x;
            a[first + step * t] = 1.0f;
        }
        """,
    ),
    "structs": InCpp(
        {"count": "particles.shape[0] out.size"},
        {
            "A *struct* is a record of several named fields.": "Here the 8 fields are just 8 `float`s in a row.",
            "1024 * FIELDS": "1024 * 8",
            "store, np.float32(1)": "store, 1.0, 1024",
        },
        counts={"count": "particles"},
    ),
    "transpose": InCpp(
        {"rows": "a.shape[0] out.shape[1]", "columns": "a.shape[1] out.shape[0]"},
        {
            "and may overhang.": "and may overhang. `out` has `columns` rows of `rows` cells.",
            "must be in the *last* index of `out` too": "must step along a row of `out` too",
            "tx is in the last index": "tx steps along a row",
        },
    ),
    "bank_conflicts": InCpp(
        {"rows": "a.shape[0] out.size"},
        {"Remember that a shared array's shape takes constants, not arithmetic.": ""},
        kernel="""
        __global__ void down_a_column(int width) {
            __shared__ float cells[2048];
            cells[threadIdx.x * width] = 1.0f;
        }
        """,
    ),
    "coarsening": InCpp(
        {"n_homes": "homes.size", "n_shops": "shops.size"},
        {
            "`cuda.local.array(PER_THREAD, np.float32)` is tidier. It makes an array that is": (
                "an ordinary local array, `float totals[PER_THREAD];`, is tidier. It is"
            ),
        },
        counts={"n_homes": "homes", "n_shops": "shops"},
    ),
    "float64": InCpp(
        {"steps": "speeds.shape[0]", "n": "speeds.shape[1] out.size"},
        {
            "A float32 takes 4 bytes, … takes 8.": (
                "A `float`, or float32, takes 4 bytes, and a `double`, or float64, takes 8."
            ),
            "| `x * 0.1` | float64 | … Both sides are |": "\n".join(
                [
                    "| `x * 0.1` | float64 | A literal with no `f` is a `double` |",
                    "| `double total = 0`, then `total += x` | float64 | The sum takes the type of the wider side |",
                    "| `pow(x, 2.5)`, `exp(x * 0.1)` | float64 | One `double` argument picks the `double` function |",
                    "| `pow(x, 2)` | float64 | So does an integer argument |",
                    "| `x * 0.1f`, `powf(x, 2.5f)` | float32 | Both sides are |",
                    "| `x * n`, `x / n` | float32 | An integer is converted to the type of the other side |",
                ]
            ),
            "The compiler undoes the widening … no guide here.": "",
            "a Python float. A conversion with `np.float32(...)`": "a `double`. A conversion such as `(float)mass`",
            "`np.float32(0.5 * mass)`": "`(float)(0.5 * mass)`",
            "`0.0`, `0.5`, `mass`, `2.0` and `steps`.": (
                "the type of `total`, `0.5`, `mass`, `2.0` and `1.0`. The float32 power is `powf`."
            ),
            "Convert each Python number, … arithmetic on it.": (
                "End each literal that has a decimal point with `f`, convert `mass` before any arithmetic on it, keep "
                "the total in a `float`, and use `powf` for `pow`."
            ),
            "an integer divisor": "a reciprocal",
            "One Python float": "One `double`",
        },
        counts={"steps": "steps, each a row of `speeds`", "n": "particles"},
    ),
}
