// 5.2 Privatisation
//
// Atomics on one cell take turns. With a million values and a few bins, the whole grid queues at a few addresses.
//
// So give each block a **private** histogram in shared memory, where atomics work too. Only the block's own threads
// compete for it. At the end the block adds it to the real one, which costs one global atomic for each *bin* in place
// of one for each *value*.
//
// Shared memory does not start as zeros, so there are three phases: clear, count, add up. In each, a thread uses cells
// that other threads used in the phase before.
//
// ```text
//              values        private bins
// block 0    1 3 1 1 0  ->   1  3  0  1  --+
//                                          +-->  counts   1  6  0  3
// block 1    3 1 1 3 1  ->   0  3  0  2  --+
// ```
//
// **Your task.**
// The same histogram, with each block counting in `block_counts` first. `counts` starts as zeros and has at most
// `MAX_BINS` cells. A block may have fewer threads than there are bins, or more.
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
// a = [1 3 3 1 1 1 1 3 0 1]
//
// count_privately<<<2, 2>>>(counts, a, /*bins=*/4, /*n=*/10)
//
// counts = [1 6 0 3]
// ```
//
// The grader also checks:
//
// - Global atomics: at most 8 in the example. Each block adds to each bin of `counts` at most once.
// - Shared atomics: at most 26 in the example. One atomic addition counts a value, with no need to try again.
// - Barriers: at most 16 in the example. Count with atomics, not by taking turns.
// - Global loads by the busiest thread: at most 18 in the example. Share the cells of `a` evenly among the threads.
//
// If you know what later lessons teach:
//
// - Grid syncs: none. Blocks must not wait for each other, since a large grid does not all run at once.
//
// Grade it: simt check privatise
// Stuck?    simt hint privatise

constexpr int MAX_BINS = 100;

__global__ void count_privately(int *counts, const int *a, int bins, int n) {
    __shared__ int block_counts[MAX_BINS];
    // Your code here.
}
