"""The chapter for a learner of CUDA C++: each kernel's extents, and the passages that read otherwise."""

from simt.course.cpp.wording import CELLS, ROWS, InCpp

CHAPTER = InCpp()

PUZZLES = {
    "reversal": InCpp(
        ROWS,
        {
            "```python … ```": "```cuda\n__shared__ float tile[MAX_THREADS];\n```",
            "Its size must be … like those of `a`.": (
                "Without `__shared__`, every thread would have an array to itself. A shared array's size must be a "
                "constant, known when the kernel is compiled."
            ),
        },
        kernel="""
        __global__ void pass_left(int *out) {
            __shared__ int tile[64];
            int t = threadIdx.x;
            tile[t] = t;
            out[t] = tile[(t + 1) % 64];
        }
        """,
    ),
    "pooling": InCpp(
        {"rows": "a.shape[0]", "columns": "a.shape[1] out.shape[1]"},
        {
            "As in Python, … you want.": (
                "`tile[-1]` is outside the tile, and a GPU would read whatever lies there. And `threadIdx.x` is "
                "unsigned, so `threadIdx.x - 2` is never negative, but huge: copy it to an `int` before you subtract."
            ),
            "`max(x, y)` works in a kernel.": (
                "`fmaxf(x, y)` is the larger of two floats, and `max(x, y)` of two integers."
            ),
            "are `range(max(0, t - window + 1), t)`": "run from `max(0, t - window + 1)` to `t - 1`",
        },
    ),
    "dot_product": InCpp({"n": "a.size"}),
    "convolution": InCpp(
        CELLS | {"n_taps": "taps.size"},
        {
            "Start a sum with … slower.": "",
            "`variant` makes a kernel that zeroes": "Each of these kernels zeroes",
            "def variant(guard): … return trial": "",
            "guarded, unguarded = variant(guard=True), variant(guard=False)": "",
            "(11), zeroed))": "(11), zeroed), size, 4)",
            "np.ones(64, bool))": "np.ones(64, bool), size, 8)",
        },
        kernel="""
        template <bool GUARD>
        __device__ void trial(float *out, const float *a, const float *taps, const bool *zeroed, int n, int n_taps) {
            __shared__ float tile[64];
            int first = blockIdx.x * blockDim.x, t = threadIdx.x;
            for (int cell = t; cell < blockDim.x + n_taps - 1; cell += blockDim.x) {
                if (first + cell < n) tile[cell] = a[first + cell];
                else if (zeroed[cell]) tile[cell] = 0.0f;
            }
            __syncthreads();
            if (first + t >= n) return;
            float total = 0.0f;
            for (int j = 0; j < n_taps; ++j) {
                if (!GUARD || first + t + j < n)
                    total += tile[t + j] * taps[j];
            }
            out[first + t] = total;
        }

        __global__ void guarded(float *out, const float *a, const float *taps, const bool *zeroed,
                                int n, int n_taps) {
            trial<true>(out, a, taps, zeroed, n, n_taps);
        }

        __global__ void unguarded(float *out, const float *a, const float *taps, const bool *zeroed,
                                  int n, int n_taps) {
            trial<false>(out, a, taps, zeroed, n, n_taps);
        }
        """,
    ),
    "stencil": InCpp(
        ROWS,
        {
            "`cuda.shared.array((RINGED, RINGED), np.float32)`": "`__shared__ float tile[RINGED][RINGED];`",
            "`x, y = cuda.grid(2)` gives a thread's column and row in the whole grid.": (
                "A thread's column in the whole grid is `blockIdx.x * blockDim.x + threadIdx.x`, and its row is the "
                "same with `y`."
            ),
            ", and a negative index wraps round. Test … and store": (
                ". Test `0 <= row && row < rows`, and the same for the column, and store"
            ),
            "since a[-1] would quietly be the far edge": "since column -1 would quietly be the end of the row above",
        },
    ),
    "block_scan": InCpp(ROWS),
    "matmul": InCpp(
        {"rows": "a.shape[0] out.shape[0]", "inner": "a.shape[1] b.shape[0]", "columns": "b.shape[1] out.shape[1]"},
        {
            "`column, row = cuda.grid(2)`, and the": "Find your `row` and `column` as in the stencil. The",
            "cell `[ty, tx]`": "cell `[ty][tx]`",
        },
    ),
}
