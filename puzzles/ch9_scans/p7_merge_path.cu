// 9.7 Merge path
//
// Merging two sorted arrays looks like a job for one thread: take the smaller of the two front keys, and repeat. To
// share it, cut the **output** into equal pieces. A thread whose piece starts at `k` can merge on its own, once it
// knows how many of the first `k` results came from `a`. If that is `i`, the other `k - i` came from `b`.
//
// No scan is needed, because the keys are sorted. Guess `i`, and compare the first key of `a` that you left, `a[i]`,
// with the last key of `b` that you took, `b[k - i - 1]`. If `a[i]` belongs before it, the guess was too small. If
// not, it was right or too large. That is a binary search. Neither array can give more keys than it has, or fewer than
// none, which bounds `i` on both sides. Drawn on a grid, the merge is a path, and each thread searches one diagonal
// for the place where the path crosses it.
//
// ```text
// a     1 3 3 6 | 8 9            the first 8 results take 4 keys of a
// b     2 3 4 5 | 7 10           and 4 of b, so thread 1 starts at a[4] and b[4]
// out   1 2 3 3 3 4 5 6 | 7 8 9 10
// ```
//
// **Your task.**
// Merge `a` and `b` into `out`. Of equal keys, those of `a` come first. `origins` says where each came from: `i` for
// `a[i]`, and `n_a + j` for `b[j]`. Keys may be infinite. Neither array is empty.
//
// The thread whose number in the whole grid is `piece` makes the `EACH` results from `piece * EACH` on. The last piece
// may be short, and some threads may have none. Write the search in `taken_from_a`, and call it once in each thread.
//
// `n_a` is the number of cells of `a`; `n_b` is the number of cells of `b`.
//
// The result, as NumPy would work it out on a CPU:
//
// ```python
// def spec(a, b):
//     keys = np.concatenate([a, b])
//     origins = np.argsort(keys, kind="stable")
//     return keys[origins], origins
// ```
//
// For example:
//
// ```text
// a = [1 3 3 6 8 9]
// b = [ 2  3  4  5  7 10]
//
// merge<<<1, 2>>>(out, origins, a, b, /*n_a=*/6, /*n_b=*/6)
//
// out = [ 1  2  3  3  3  4  5  6  7  8  9 10]
// origins = [ 0  6  1  2  7  8  9  3 10  4  5 11]
// ```
//
// The grader also checks:
//
// - Global loads by the busiest thread: at most 52 in the example. One binary search for each thread, then a few loads
//   for each result.
// - Global stores by the busiest thread: at most 16. Each thread writes only its own piece.
// - Atomics: none. Solve this one without atomics.
//
// Grade it: simt check merge_path
// Stuck?    simt hint merge_path

constexpr int EACH = 8;

// Returns how many of the first `k` keys of the merged result come from `a`.
__device__ int taken_from_a(const float *a, const float *b, int n_a, int n_b, int k) {
    return 0;  // Your code here.
}

__global__ void merge(float *out, int *origins, const float *a, const float *b, int n_a, int n_b) {
    // Your code here.
}
