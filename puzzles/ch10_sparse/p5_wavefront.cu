// 10.5 A wavefront
//
// The **edit distance** of two words is the fewest letters to insert, delete or change to turn one into the other. It
// comes from a table, in which cell `[i, j]` is the distance between the first `i` letters of one word and the first
// `j` of the other. Each cell needs the one above it, the one to its left, and the one in the corner between those
// two. Row 0 and column 0 stand for no letters, so cell `[i, j]` compares `a[i - 1]` with `b[j - 1]`.
//
// So neither a row nor a column can be done all at once. But the cells of a **diagonal**, where `i + j` is the same,
// need only the two diagonals before it. The work moves across the table as a **wavefront**: one diagonal, a barrier,
// and then the next. A barrier orders a block's accesses to global memory too.
//
// ```text
//       j  1 2 3 4
// i = 1    2 3 4 5       each cell shows its diagonal, i + j
// i = 2    3 4 5 6
// i = 3    4 5 6 7
// ```
//
// **Your task.**
// Fill in `table` with one block. It has `n_a + 1` rows and `n_b + 1` columns, and row 0 and column 0 are done. Cell
// `[i, j]` is `table[i * width + j]`. The letters are numbers. C++ has no `min(x, y, z)`, so call `min` twice. Either
// word may be the longer, and a diagonal may have more cells than the block has threads.
//
// `n_a` is the number of cells of `a`; `n_b` is the number of cells of `b`.
//
// The result, as NumPy would work it out on a CPU:
//
// ```python
// def spec(table, a, b):
//     for i in range(1, a.size + 1):
//         for j in range(1, b.size + 1):
//             change = int(a[i - 1] != b[j - 1])
//             above, left, corner = table[i - 1, j], table[i, j - 1], table[i - 1, j - 1]
//             table[i, j] = min(above + 1, left + 1, corner + change)
//     return table
// ```
//
// For example:
//
// ```text
// table = [[ 0  1  2  3  4]
//          [ 1 -1 -1 -1 -1]
//          [ 2 -1 -1 -1 -1]
//          [ 3 -1 -1 -1 -1]]
// a = [3 1 4]
// b = [1 4 4 2]
//
// edit_distances<<<1, 4>>>(table, a, b, /*n_a=*/3, /*n_b=*/4)
//
// table = [[0 1 2 3 4]
//          [1 1 2 3 4]
//          [2 1 2 3 4]
//          [3 2 1 2 3]]
// ```
//
// The grader also checks:
//
// - Global stores by the busiest thread: at most 7 in the example. Share the cells of each diagonal among the threads.
// - Barriers: at most 16 in the example. One for each diagonal is enough.
// - Atomics: none. Solve this one without atomics.
//
// Grade it: simt check wavefront
// Stuck?    simt hint wavefront

__global__ void edit_distances(int *table, const int *a, const int *b, int n_a, int n_b) {
    int width = n_b + 1;
    // Your code here.
}
