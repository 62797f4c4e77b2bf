// 5.1 A histogram
//
// A **histogram** counts how often each value occurs, in one cell, or **bin**, for each. But `counts[k] += 1` is three
// steps: read, add, write. If two threads both read before either writes, both write the same number, and one count is
// lost. A barrier cannot help, since the data decides which threads collide.
//
// `atomicAdd(&counts[k], 1)` does the three steps as one. Threads that hit the same cell take turns, in an order that
// you cannot know, and none is lost. Note that it takes the cell's address, not its value.
//
// There are also `atomicMax`, `atomicMin`, `atomicSub`, `atomicAnd`, `atomicOr` and `atomicXor`, all for integers
// only. They are safe only against other atomics: a plain read or write of the same cell is still a race.
//
// ```text
//           counts[k] += 1                       atomicAdd(&counts[k], 1)
// thread A  reads 5          writes 6            5 -> 6
// thread B          reads 5           writes 6           6 -> 7
// ```
//
// **Your task.**
// Count in `counts[k]` how many cells of `a` hold `k`. `counts` starts as zeros, and every value in `a` is an index of
// it. There may be fewer threads than cells, or more.
//
// `bins` is the number of cells of `counts`; `n` is the number of cells of `a`.
//
// The result, as NumPy would work it out on a CPU:
//
// ```python
// def spec(counts, a):
//     return np.bincount(a, minlength=counts.size)
// ```
//
// For example:
//
// ```text
// counts starts as 0 in every cell
// a = [1 3 1 0 1 3 1]
//
// count_values<<<2, 2>>>(counts, a, /*bins=*/4, /*n=*/7)
//
// counts = [1 4 0 2]
// ```
//
// The grader also checks:
//
// - Global loads by the busiest thread: at most 12 in the example. Share the cells of `a` evenly among the threads.
//
// If you know what later lessons teach:
//
// - Grid syncs: none. Blocks must not wait for each other, since a large grid does not all run at once.
//
// Grade it: simt check histogram
// Stuck?    simt hint histogram

__global__ void count_values(int *counts, const int *a, int bins, int n) {
    // Your code here.
}
