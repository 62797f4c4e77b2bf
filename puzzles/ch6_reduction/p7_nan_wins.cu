// 6.7 Not a number
//
// **NaN**, *not a number*, is the float that comes of sums such as `inf - inf`. `<`, `>` and `==` are all false when
// either side is NaN. So our `better` never lets a NaN in. Each thread starts from `nobody()`, skips the NaNs, and
// reports a fine-looking maximum of a row that has gone bad. For a row of nothing but NaN it reports `nobody()`, whose
// index is far outside the row.
//
// NumPy lets the trouble show: NaN beats every number, even `inf`, and the first NaN beats the later ones. To match
// it, give NaN a place in the ranking: above all numbers, and level with another NaN.
//
// `isnan(x)` tests for it. So does `x != x`, which is true of nothing else.
//
// ```text
// worst                                                         best
// NOBODY  <  (-inf, 3)  <  (2, 5)  <  (2, 1)  <  (inf, 0)  <  (nan, 4)  <  (nan, 2)
// ```
//
// **Your task.**
// The warp kernel is given, with the old comparison. Change `better` so that the kernel agrees with NumPy on rows that
// hold NaN, and on all others as before.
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
// a = [[  3 nan inf nan]
//      [  2   7   7   1]]
//
// argmax_with_nan<<<1, 64>>>(values, indices, a, /*rows=*/2, /*columns=*/4)
//
// values = [nan   7]
// indices = [1 1]
// ```
//
// The grader also checks:
//
// - Global loads by the busiest thread: at most 4 in the example. The 32 lanes share the reading of a row, as in the
//   given kernel.
//
// Grade it: simt check nan_wins
// Stuck?    simt hint nan_wins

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
    for (int distance = 16; distance > 0; distance /= 2) {
        float value = __shfl_down_sync(ALL_LANES, best.value, distance);
        int index = __shfl_down_sync(ALL_LANES, best.index, distance);
        best = better(best, {value, index});
    }
    return best;
}

__global__ void argmax_with_nan(float *values, int *indices, const float *a, int rows, int columns) {
    int warp = (blockIdx.x * blockDim.x + threadIdx.x) / 32, warps = gridDim.x * blockDim.x / 32;
    int lane = threadIdx.x % 32;
    for (int row = warp; row < rows; row += warps) {
        Candidate best = best_of_warp(best_of_share(a + row * columns, columns, lane, 32));
        if (lane == 0) {
            values[row] = best.value;
            indices[row] = best.index;
        }
    }
}
