// 3.2 Coalescing
//
// Global memory does not hand out single cells. It hands out **sectors** of 32 bytes, which is 8 `float` cells. When a
// warp loads or stores, the cells that its lanes want make one **request**, and the cost is the number of different
// sectors that they touch.
//
// With 32 lanes on 32 adjacent cells, that is 4 sectors, and every byte is used: the access is **coalesced**. With
// lanes far apart it is 32 sectors, and seven eighths of each is wasted.
//
// A 2-D array lies in memory row after row. So the next cell of a row is next in memory, and the next cell of a column
// is `columns` cells away.
//
// ```text
// memory, in sectors     |........|........|........|........|........|........|
// lanes along a row      |xxxxxxxx|xxxxxxxx|        |        |        |        |     16 lanes, 2 sectors
// lanes down a column    |x       |        |x       |        |x       |        |     a sector for each lane
// ```
//
// **Your task.**
// Add the matrices `a` and `b` with coalesced loads and stores. The launch is 1-D, with at least one thread for each
// cell.
//
// `rows` is the number of rows of `a`; `columns` is the number of columns of `a`.
//
// The result, as NumPy would work it out on a CPU:
//
// ```python
// def spec(a, b):
//     return a + b
// ```
//
// For example:
//
// ```text
// a = [[1 2 3]
//      [4 5 6]]
// b = [[10 10 10]
//      [20 20 20]]
//
// add_matrices<<<1, 8>>>(out, a, b, /*rows=*/2, /*columns=*/3)
//
// out = [[11 12 13]
//        [24 25 26]]
// ```
//
// The grader also checks:
//
// - Sectors: at most 5 in the example. That is 5 for every 8 cells of `out`, where three coalesced arrays need 3.
// - Global stores by the busiest thread: at most 1. Share the work: each thread writes at most one cell of the result.
//
// Grade it: simt check coalescing
// Stuck?    simt hint coalescing

__global__ void add_matrices(float *out, const float *a, const float *b, int rows, int columns) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < rows * columns) {
        int row = i % rows, column = i / rows;
        int cell = row * columns + column;
        out[cell] = a[cell] + b[cell];
    }
}
