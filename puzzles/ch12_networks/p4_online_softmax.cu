// 12.4 Online softmax
//
// Puzzle 6.8 read each row three times: for its peak, for the total of `exp(x - peak)`, and for the results. The total
// seems to need the peak first. But it can use the highest cell *so far*, and be corrected when a higher one comes:
// multiply it by `exp(old_peak - new_peak)`.
//
// So any part of a row is summed up by a pair, `{peak, total}`, which the code calls a `Summary`. To combine two
// pairs, bring both totals to the higher peak and add them. One cell `x` is the pair `{x, 1.0f}`, and no cells at all
// is `{-INFINITY, 0.0f}`. The same function then serves a lane's loop and the warp's butterfly. A shuffle passes one
// number, so a `Summary` takes two.
//
// Take care when both peaks are `-inf`, as for two lanes with no cells: `-inf - -inf` is NaN. Return the pair for no
// cells then.
//
// ```text
// cell      1     3     2     4
// peak      1     3     3     4
// total     1  1.14  1.50  1.55      1.14 is 1 * exp(1 - 3) + 1
// ```
//
// **Your task.**
// The kernel is given, and calls `summarise` with one warp for each row. Write `combine`, and `summarise`, which reads
// each cell of the row once. Rows have any length. Cells may be so far from 0 that their `exp` overflows or is 0. They
// may be `-inf`, but each row has at least one that is finite.
//
// `rows` is the number of rows of `a`; `columns` is the number of columns of `a`.
//
// The result, as NumPy would work it out on a CPU:
//
// ```python
// def spec(a):
//     terms = np.exp(a - a.max(axis=1, keepdims=True))
//     return terms / terms.sum(axis=1, keepdims=True)
// ```
//
// For example:
//
// ```text
// a = [[1 3 2 4]]
//
// softmax_in_two_passes<<<1, 64>>>(out, a, /*rows=*/1, /*columns=*/4)
//
// out = [[0.0320586  0.236883 0.0871443  0.643914]]
// ```
//
// The grader also checks:
//
// - Global loads by the busiest thread: at most 2 in the example. Load each cell once for the summary, and once for
//   its result.
// - Shared stores: none. Pass values from lane to lane, with no shared memory.
// - Bytes of local arrays: at most 16. Keep only the pair. A row may be too long for any array.
//
// Grade it: simt check online_softmax
// Stuck?    simt hint online_softmax

constexpr unsigned ALL_LANES = 0xFFFFFFFF;

// Stands for some cells of a row: the highest of them, and their total of exp(cell - peak).
struct Summary {
    float peak, total;
};

// The summary of two parts of a row together. Either peak, or both, may be -INFINITY.
__device__ Summary combine(Summary ours, Summary theirs) {
    return ours;  // Your code here.
}

// Returns to every lane the summary of all `length` cells. All 32 lanes must call it.
__device__ Summary summarise(const float *cells, int length) {
    Summary summary = {-INFINITY, 0.0f};
    // Your code here.
    return summary;
}

__global__ void softmax_in_two_passes(float *out, const float *a, int rows, int columns) {
    int row = (blockIdx.x * blockDim.x + threadIdx.x) / 32, lane = threadIdx.x % 32;
    if (row >= rows) return;
    a += row * columns;
    out += row * columns;
    auto [peak, total] = summarise(a, columns);
    for (int i = lane; i < columns; i += 32) out[i] = expf(a[i] - peak) / total;
}
