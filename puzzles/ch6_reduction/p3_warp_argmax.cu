// 6.3 A warp for each row
//
// A longer row goes to a warp, in two stages. First each lane finds the best of its **share**: lane k reads columns k,
// k + 32, k + 64, so that the warp always reads adjacent cells. Then the warp folds its 32 candidates with
// `__shfl_down_sync`, as it folded a sum in chapter 4.
//
// A shuffle moves one number, and a candidate is two. Shuffle the value and the index separately, by the same
// distance, and put the pair together again before you compare.
//
// If the row is short, some lanes have no share. They hold `nobody()` and shuffle with the rest.
//
// ```text
// column     0   1   2   3 | 4   5            a warp of 4, to keep it short
// value      3   8   4   1 | 8   6
// lane       0   1   2   3 | 0   1
// shares    (8, 4)  (8, 1)  (4, 2)  (1, 3)
// down 2    (8, 4)  (8, 1)
// down 1    (8, 1)
// ```
//
// **Your task.**
// The same result, with a warp for each row. Write `best_of_warp`, which folds the 32 lanes' candidates so that lane 0
// gets the best, and the kernel that uses it. Blocks are whole warps. There may be fewer warps than rows, or more.
//
// The last puzzle's loop is given as `best_of_share`. It takes a pointer to a row, and the row's length.
//
// `rows` is the number of rows of `a`; `columns` is the number of columns of `a`.
//
// The result, as NumPy would work it out on a CPU:
//
// ```python
// def spec(a):
//     return a.max(axis=1), a.argmax(axis=1)  # On a tie, argmax gives the first.
// ```
//
// For example:
//
// ```text
// a = [[ 3  8  4  1  8  6]
//      [-5 -3 -9 -3 -4 -2]]
//
// argmax_by_warps<<<1, 64>>>(values, indices, a, /*rows=*/2, /*columns=*/6)
//
// values = [ 8 -2]
// indices = [1 5]
// ```
//
// The grader also checks:
//
// - Global loads by the busiest thread: at most 4 in the example. The 32 lanes share the reading of a row, and the
//   warps share the rows.
// - Shuffles by the busiest thread: at most 16 in the example. Five folds of two shuffles are enough for a row.
// - Shared stores: none. Pass values from lane to lane, with no shared memory.
// - Atomics: none. Solve this one without atomics.
//
// Grade it: simt check warp_argmax
// Stuck?    simt hint warp_argmax

#include <climits>

constexpr unsigned ALL_LANES = 0xFFFFFFFF;

struct Candidate {
    float value;
    int index;
};

// Loses to every real candidate.
__device__ Candidate nobody() { return {-INFINITY, INT_MAX}; }

// The one with the larger value or, on a tie, with the lower index.
__device__ Candidate better(Candidate ours, Candidate theirs) {
    bool ahead = theirs.value > ours.value, level = theirs.value == ours.value;
    return ahead || (level && theirs.index < ours.index) ? theirs : ours;
}

// The best of cells[first], cells[first + step] and so on below `length`, or nobody if there are none.
__device__ Candidate best_of_share(const float *cells, int length, int first, int step) {
    Candidate best = nobody();
    for (int i = first; i < length; i += step) best = better(best, {cells[i], i});
    return best;
}

// Returns to lane 0 the best of the 32 lanes' candidates. All 32 must call it.
__device__ Candidate best_of_warp(Candidate best) {
    return best;  // Your code here.
}

__global__ void argmax_by_warps(float *values, int *indices, const float *a, int rows, int columns) {
    // Your code here.
}
