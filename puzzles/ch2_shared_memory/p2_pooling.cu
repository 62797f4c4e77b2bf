// 2.2 Pooling
//
// **Pooling** takes the largest of a few adjacent cells, called a **window**. When each result looks at a window of 3
// cells, each cell is wanted by 3 threads. Rather than fetch it from global memory 3 times, let one thread put it in a
// tile for them all. This **reuse** is what shared memory is mostly for.
//
// Now that there are spare threads again, guards and barriers meet. A barrier is for the whole block, so keep it
// outside every `if` that only some threads enter. Guard the load, let everyone wait, then guard the work.
//
// Mind the left edge too. `tile[-1]` is outside the tile, and a GPU would read whatever lies there. And `threadIdx.x`
// is unsigned, so `threadIdx.x - 2` is never negative, but huge: copy it to an `int` before you subtract.
//
// ```text
// threadIdx.x    0   1   2   3   4   5   6   7
// tile           5   1   2   0   7   3   ?   ?      ?: never written
//                   [1   2   0]                     thread 3's window
//               [5   1]                             thread 1's window, cut short by the edge
// out            5   5   5   2   7   7
// ```
//
// **Your task.**
// Store in `out[row * columns + c]` the largest of the `window` cells of that row of `a` that end at column `c`. Near
// the left edge, take those that exist. There is a block for each row, with at least one thread for each column and at
// most `MAX_THREADS`. A cell may be `-INFINITY`, minus infinity. `fmaxf(x, y)` is the larger of two floats, and
// `max(x, y)` of two integers.
//
// `rows` is the number of rows of `a`; `columns` is the number of columns of `a`.
//
// The result, as NumPy would work it out on a CPU:
//
// ```python
// def spec(a, window):
//     out = np.empty_like(a)
//     for c in range(a.shape[1]):
//         out[:, c] = a[:, max(0, c - window + 1) : c + 1].max(axis=1)
//     return out
// ```
//
// For example:
//
// ```text
// a = [[5 1 2 0 7 3]]
// window = 3
//
// pool<<<1, 8>>>(out, a, window, /*rows=*/1, /*columns=*/6)
//
// out = [[5 5 5 2 7 7]]
// ```
//
// The grader also checks:
//
// - Global loads by the busiest thread: at most 1. Each thread fetches one cell, and finds the others in shared
//   memory.
// - Global stores by the busiest thread: at most 1. Share the work: each thread writes at most one cell of the result.
//
// Grade it: simt check pooling
// Stuck?    simt hint pooling

constexpr int MAX_THREADS = 256;

__global__ void pool(float *out, const float *a, int window, int rows, int columns) {
    // Your code here.
}
