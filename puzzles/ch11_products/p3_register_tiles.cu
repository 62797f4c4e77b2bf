// 11.3 Register tiles
//
// Puzzle 11.1 used each cell of `b` for several sums. A thread can do that with `a` as well: this is the coarsening of
// puzzle 3.6, in two directions. Give it a **patch**, or *register tile*, of 4 by 4 cells of `out`, and it has 16 sums
// to make. One step along the depth adds a term to each, yet needs only 4 cells of `a` and 4 of `b`: each of the first
// four times each of the second. That is 8 loads for 16 terms, where a thread for each cell makes 32.
//
// So the loop over the depth goes **outside**, and all 16 sums are kept at once, in a local array such as
// `float sums[4][4];`. It starts as zeros only if you add `= {}`. Keep a step's 8 cells in variables or small local
// arrays too. If the loops over such arrays have constant lengths, the compiler unrolls them and keeps the arrays in
// registers. `#pragma unroll` says so.
//
// ```text
//                b[k, left : left + 4]
//                1  0  2  1
// a[top, k]  3   3  0  6  3      one step: 8 loads, and a term for each of 16 sums
//            4   4  0  8  4
//            5   5  0 10  5
//            2   2  0  4  2
// ```
//
// **Your task.**
// Store the product of `a` and `b` in `out`. The thread at `x` and `y` in the whole grid has the `EACH` rows from
// `y * EACH` on, and the `EACH` columns from `x * EACH` on. A patch may be partly or wholly outside `out`: count cells
// outside `a` or `b` as 0.
//
// `rows` is the number of rows of `a`; `depth` is the number of columns of `a`; `columns` is the number of columns of
// `b`.
//
// The result, as NumPy would work it out on a CPU:
//
// ```python
// def spec(a, b):
//     return a @ b
// ```
//
// For example:
//
// ```text
// a = [[3 1]
//      [4 1]
//      [5 9]
//      [2 6]
//      [5 3]]
// b = [[ 1  0  2  1]
//      [ 0  1  1 -1]]
//
// product_in_registers<<<dim3(1, 1), dim3(1, 2)>>>(out, a, b, /*rows=*/5, /*depth=*/2, /*columns=*/4)
//
// out = [[ 3  1  7  2]
//        [ 4  1  9  3]
//        [ 5  9 19 -4]
//        [ 2  6 10 -4]
//        [ 5  3 13  2]]
// ```
//
// The grader also checks:
//
// - Global loads by the busiest thread: at most 16 in the example. In each step, load each of the patch's cells of `a`
//   and `b` only once.
// - Global stores by the busiest thread: at most 16. Store each sum once, when it is complete.
//
// Grade it: simt check register_tiles
// Stuck?    simt hint register_tiles

constexpr int EACH = 4;

__global__ void product_in_registers(float *out, const float *a, const float *b, int rows, int depth, int columns) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    // Your code here.
}
