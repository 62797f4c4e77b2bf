// 1.4 Two dimensions
//
// An array can have rows and columns, and then it lies in memory row after row. Pictures call a cell `[row, column]`
// and reports `[row][column]`, but in your code it is `a[row * columns + column]`. Do not type the comma: C++ accepts
// it, and ignores the row.
//
// To match such an array, a block can be a rectangle of threads. `mirror<<<1, dim3(4, 3)>>>` makes one that is 4 wide
// and 3 high, in which `threadIdx.x` runs from 0 to 3 and `threadIdx.y` from 0 to 2.
//
// Mind the order. A block's shape is `(x, y)`: width first. A cell's place is `[row, column]`: height first. So **x is
// the column**, and a thread's cell is `[y, x]`. Threads with neighbouring x then use cells that lie side by side in
// memory, which makes a GPU much faster, as chapter 3 shows.
//
// A rectangle can overhang its array on two sides, so each **axis**, or direction, needs a guard of its own.
//
// ```text
// threadIdx     x=0      x=1      x=2      x=3
//            +--------+--------+--------+
//      y=0   | [0, 0] | [0, 1] | [0, 2] |   .
//            +--------+--------+--------+
//      y=1   | [1, 0] | [1, 1] | [1, 2] |   .        a (4, 3) block over
//            +--------+--------+--------+            an array of shape (2, 3)
//      y=2       .        .        .        .
// ```
//
// **Your task.**
// Mirror `image` from left to right into `out`. The block is at least as wide and as high as the image.
//
// `rows` is the number of rows of `image`; `columns` is the number of columns of `image`.
//
// The result, as NumPy would work it out on a CPU:
//
// ```python
// def spec(image):
//     return image[:, ::-1]
// ```
//
// For example:
//
// ```text
// image = [[1 2 3]
//          [4 5 6]]
//
// mirror<<<1, dim3(4, 3)>>>(out, image, /*rows=*/2, /*columns=*/3)
//
// out = [[3 2 1]
//        [6 5 4]]
// ```
//
// The grader also checks:
//
// - Array writes by the busiest thread: at most 3. Share the work: give each cell a thread of its own.
// - No two threads may write the same cell, even with the same value.
//
// Grade it: simt check two_d
// Stuck?    simt hint two_d

__global__ void mirror(float *out, const float *image, int rows, int columns) {
    // Your code here.
}
