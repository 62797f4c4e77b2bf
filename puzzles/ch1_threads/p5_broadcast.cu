// 1.5 Broadcast
//
// So far the inputs had about the shape of the output. When they do not, follow one rule: **give each thread one cell
// of the output, and work backwards to the inputs that it needs.**
//
// That way no two threads write the same cell. Many may *read* the same cell, and that is always safe. NumPy calls it
// **broadcasting** when one cell of an input serves a whole row or column of the output.
//
// ```text
//             b[0]  b[1]  b[2]
//              |     |     |
//              v     v     v
//           +-----+-----+-----+
// a[0] ---> |     |     |     |      every thread of a row reads the same a,
//           +-----+-----+-----+      every thread of a column the same b
// a[1] ---> |     |     |     |
//           +-----+-----+-----+
// ```
//
// **Your task.**
// `a` and `b` are positions along a road. Fill `out[i * columns + j]` with the distance between `a[i]` and `b[j]`. As
// before, x runs along a row, and the block may be larger than `out`. `fabsf(x)` is a float without its sign.
//
// `rows` is the number of rows of `out`; `columns` is the number of columns of `out`.
//
// The result, as NumPy would work it out on a CPU:
//
// ```python
// def spec(a, b):
//     return abs(a[:, np.newaxis] - b[np.newaxis, :])
// ```
//
// For example:
//
// ```text
// a = [0 5]
// b = [1 4 9]
//
// distances<<<1, dim3(4, 4)>>>(out, a, b, /*rows=*/2, /*columns=*/3)
//
// out = [[1 4 9]
//        [4 1 4]]
// ```
//
// The grader also checks:
//
// - Array writes by the busiest thread: at most 3. Share the work: give each cell a thread of its own.
// - No two threads may write the same cell, even with the same value.
//
// Grade it: simt check broadcast
// Stuck?    simt hint broadcast

__global__ void distances(float *out, const float *a, const float *b, int rows, int columns) {
    // Your code here.
}
