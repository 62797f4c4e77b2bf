// 1.7 Grid-stride loops
//
// A kernel need not have a thread for every cell. With fewer, the loop comes back: each thread starts at its place in
// the grid and jumps on by the number of threads in the grid, until it passes the end.
//
// This **grid-stride loop** is right for any launch, from one thread to millions, so the caller can choose the size
// that suits the GPU. Giving each thread a run of adjacent cells would be right too, but slower: with these jumps, or
// **strides**, neighbouring threads are always at neighbouring cells.
//
// `gridDim.x` is the number of blocks, so the grid has `gridDim.x * blockDim.x` threads.
//
// ```text
// cell       0   1   2   3   4   5   6   7   8   9
// thread     0   1   2   3 | 0   1   2   3 | 0   1       2 blocks of 2 threads: a stride of 4
//            first round     second round    third
// ```
//
// **Your task.**
// Copy `a` to `out`, with 0 in place of each negative number. There may be fewer threads than cells, or more.
//
// `n` is the number of cells of `a`.
//
// The result, as NumPy would work it out on a CPU:
//
// ```python
// def spec(a):
//     return np.maximum(a, 0)
// ```
//
// For example:
//
// ```text
// a = [ 3 -1  4 -1 -5  9  2 -6  5  3]
//
// relu<<<2, 2>>>(out, a, /*n=*/10)
//
// out = [3 0 4 0 0 9 2 0 5 3]
// ```
//
// The grader also checks:
//
// - Array writes by the busiest thread: at most 6 in the example. Deal the cells out evenly among all the threads of
//   the grid.
// - No two threads may write the same cell, even with the same value.
//
// Grade it: simt check grid_stride
// Stuck?    simt hint grid_stride

__global__ void relu(int *out, const int *a, int n) {
    // Your code here.
}
