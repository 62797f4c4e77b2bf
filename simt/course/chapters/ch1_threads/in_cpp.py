"""The chapter for a learner of CUDA C++: each kernel's extents, and the passages that read otherwise."""

from simt.course.cpp.wording import CELLS, InCpp

CHAPTER = InCpp(
    says={
        "and run its box, whose last line grades it.": (
            "and run its box, which compiles it. The short box below it grades it."
        ),
        "`numba.cuda` code": "CUDA C++",
        "Inside a kernel you have … in the kernel.": (
            "A box that starts with `%%cuda` holds C++. The others hold Python, which launches your kernels and "
            "checks their results. They and the reports use NumPy's names for types: float32 is `float`, float64 is "
            "`double`, int32 is `int` and int64 is `long long`.\n\n"
            "An array reaches a kernel as a pointer, which does not know where the array ends, so its **extents**, "
            "such as its number of cells, come as the last parameters. To see what each thread holds, put "
            '`printf("%d %f\\n", i, a[i]);` in the kernel.'
        ),
    }
)

PUZZLES = {
    "map": InCpp(
        CELLS,
        {
            "`@cuda.jit` above": "`__global__` before",
            "`for i in range(a.size): ...`": "`for (int i = 0; i < n; ++i) ...`",
            "`i = cuda.threadIdx.x`": "`int i = threadIdx.x;`",
            "`square[1, 4](out, a)`": "`square<<<1, 4>>>(out, a, 4)`",
        },
    ),
    "zip": InCpp(
        {"n": "y.size x.size"},
        {"All threads see the same one.": "Only the pointer is, so all threads see the same cells."},
    ),
    "guard": InCpp({"n": "out.size"}, {"A guard on a.size": "A guard on its n + 1 cells"}),
    "two_d": InCpp(
        {"rows": "image.shape[0]", "columns": "image.shape[1] out.shape[1]"},
        {
            "and then `a.shape` is the pair `(rows, columns)`.": (
                "and then it lies in memory row after row. Pictures call a cell `[row, column]` and reports "
                "`[row][column]`, but in your code it is `a[row * columns + column]`. Do not type the comma: C++ "
                "accepts it, and ignores the row.\n\n"
            ),
            "To match it,": "To match such an array,",
            "An array's index is": "A cell's place is",
            "Name things first: … image.shape`.": "Name things first: `int row = threadIdx.y, column = threadIdx.x;`.",
        },
    ),
    "broadcast": InCpp(
        {"rows": "out.shape[0] a.size", "columns": "out.shape[1] b.size"},
        {"Python's `abs` works in a kernel.": "`fabsf(x)` is a float without its sign."},
    ),
    "blocks": InCpp(
        CELLS,
        {
            "`reverse_copy[3, 4]`": "`reverse_copy<<<3, 4>>>`",
            "np.zeros(12)": "np.zeros(12, np.int32)",
            "the two threads, and why.": (
                "the two threads, and why. The second box launches it from Python, which writes `<<<3, 4>>>` as "
                "`[3, 4]`."
            ),
        },
        kernel="""
        __global__ void forgets_its_block(int *out) {
            out[threadIdx.x] = blockIdx.x;
        }
        """,
    ),
    "grid_stride": InCpp(
        CELLS,
        {
            "Two shorthands … number of axes.": (
                "`gridDim.x` is the number of blocks, so the grid has `gridDim.x * blockDim.x` threads."
            ),
            "`range(start, stop, step)` works in a kernel. What are the three": (
                "A `for` loop has a start, a bound and a step. What are the three"
            ),
        },
    ),
}
