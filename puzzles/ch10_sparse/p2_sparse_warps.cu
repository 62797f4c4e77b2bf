// 10.2 A warp for each sparse row
//
// A thread for each row suits short rows. With long ones it has two faults. Neighbouring lanes read entries that are a
// whole row apart, so nothing is coalesced. And a warp runs until its longest row is done, while the other lanes idle.
//
// Give each row a **warp** instead. Its lanes take every 32nd entry, so each load covers 32 neighbours, and shuffles
// add up their totals. Now it is short rows that waste lanes: a row of 3 entries leaves 29 with nothing to do. Which
// kernel is better depends on the matrix.
//
// ```text
// entry of the row    0  1  2 ... 31 | 32 33 34 ... 63 | 64 65
// lane                0  1  2 ... 31 |  0  1  2 ... 31 |  0  1
// ```
//
// **Your task.**
// Store the matrix times `x` in `out`, with a warp for each row: the grid's first 32 threads have row 0, and so on.
// Blocks are whole warps, and there may be more warps than rows. `warp_sum` is given. All 32 lanes must call it, so
// call it after the loop.
//
// `rows` is the number of cells of `out`.
//
// The result, as NumPy would work it out on a CPU:
//
// ```python
// def spec(starts, columns, values, x):
//     terms = values * x[columns]
//     rows = range(starts.size - 1)
//     return np.array([terms[starts[r] : starts[r + 1]].sum() for r in rows])
// ```
//
// For example:
//
// ```text
// starts = [0 2 2 5 6]
// columns = [0 3 0 1 2 3]
// values = [3 1 4 1 5 9]
// x = [ 1 10  2  5]
//
// multiply_by_warps<<<1, 128>>>(out, starts, columns, values, x, /*rows=*/4)
//
// out = [ 8  0 24 45]
// ```
//
// The grader also checks:
//
// - Global stores by the busiest thread: at most 1. Share the work: each thread writes at most one cell of the result.
// - Global loads by the busiest thread: at most 9 in the example. Share a row's entries evenly among its 32 lanes.
// - Sectors: limited in the larger cases. Neighbouring lanes must read neighbouring entries.
// - Atomics: none. Solve this one without atomics.
//
// Grade it: simt check sparse_warps
// Stuck?    simt hint sparse_warps

constexpr unsigned ALL_LANES = 0xFFFFFFFF;

// Returns to every lane the sum of the 32 lanes' values. All 32 must call it.
__device__ float warp_sum(float value) {
    for (int distance = 16; distance > 0; distance /= 2) value += __shfl_xor_sync(ALL_LANES, value, distance);
    return value;
}

__global__ void multiply_by_warps(float *out, const int *starts, const int *columns, const float *values,
                                  const float *x, int rows) {
    // Your code here.
}
