// 8.2 Right for round widths
//
// This kernel subtracts from each row its largest cell, as the first step of a softmax does. It was tested on rows of
// 32, 64 and 128, with a block of the same size. Then someone gave it rows of 50.
//
// Its author has taken care over the spare threads: they pad the tile, and they take part in the tree. So ask what
// else they do differently from the others. Where a kernel breaks the rules like this, a GPU may hang, give a wrong
// result, or seem to work.
//
// (The chapter's notebook has a picture here.)
//
// **Your task.**
// `out` must be `a` less the maximum of each row. There is a block for each row. Its size is a power of two, from the
// length of the row up to `MAX_THREADS`. Mend the kernel.
//
// `rows` is the number of rows of `a`; `columns` is the number of columns of `a`.
//
// The result, as NumPy would work it out on a CPU:
//
// ```python
// def spec(a):
//     return a - a.max(axis=1, keepdims=True)
// ```
//
// For example:
//
// ```text
// a = [[3 1 4 1]]
//
// below_the_peak<<<1, 4>>>(out, a, /*rows=*/1, /*columns=*/4)
//
// out = [[-1 -3  0 -3]]
// ```
//
// The grader also checks:
//
// - Global loads by the busiest thread: at most 2. Find the maximum in the tile.
// - Global stores by the busiest thread: at most 1. Share the work: each thread writes at most one cell of the result.
// - Shared loads by the busiest thread: at most 24 in the example. Work in rounds, not cell by cell: the limit is 24
//   up to 32 threads, and 4 more for each doubling.
// - Barriers: at most 36 in the example. That is 36 a block: threads must not take turns.
// - Shuffles and syncwarps by the busiest thread: at most 28. Within a warp too, work in rounds.
// - Atomics: none. Solve this one without atomics.
// - Every thread must come to every barrier, so none may `return` before one.
//
// Grade it: simt check guarded_barrier
// Stuck?    simt hint guarded_barrier

constexpr int MAX_THREADS = 128;

__global__ void below_the_peak(float *out, const float *a, int rows, int columns) {
    __shared__ float tile[MAX_THREADS];
    int t = threadIdx.x, cell = blockIdx.x * columns + t;
    float mine = -INFINITY;
    if (t < columns) {
        mine = a[cell];
        tile[t] = mine;
        __syncthreads();
    } else {
        tile[t] = mine;
    }
    for (int stride = blockDim.x / 2; stride > 0; stride /= 2) {
        if (t < stride) tile[t] = fmaxf(tile[t], tile[t + stride]);
        __syncthreads();
    }
    if (t < columns) out[cell] = mine - tile[0];
}
