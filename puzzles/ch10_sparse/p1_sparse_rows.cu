// 10.1 A sparse matrix
//
// In most large matrices nearly every cell is 0. The **compressed sparse row** format, or CSR, keeps only the others,
// called **entries**, row after row. `values` has their numbers, `columns` says which column each is in, and `starts`
// says where each row's entries begin.
//
// To multiply by a vector `x`, multiply each entry of a row by the cell of `x` for its column, and add those up. The
// index into `x` is itself loaded from memory. Such a load is called a **gather**.
//
// ```text
// 3 . . 1      starts    0 2 2 5 6
// . . . .      columns   0 3 | | 0 1 2 | 3
// 4 1 5 .      values    3 1 | | 4 1 5 | 9
// . . . 9
// ```
//
// **Your task.**
// Store the matrix times `x` in `out`, with a thread for each row. There may be more threads than rows. An empty row
// gives 0.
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
// multiply_by_threads<<<1, 8>>>(out, starts, columns, values, x, /*rows=*/4)
//
// out = [ 8  0 24 45]
// ```
//
// The grader also checks:
//
// - Global stores by the busiest thread: at most 1. Share the work: each thread writes at most one cell of the result.
// - Global loads by the busiest thread: at most 19 in the example. A thread looks only at its own row's entries.
//
// Grade it: simt check sparse_rows
// Stuck?    simt hint sparse_rows

__global__ void multiply_by_threads(float *out, const int *starts, const int *columns, const float *values,
                                    const float *x, int rows) {
    // Your code here.
}
