// 2.5 A 2-D stencil
//
// A **stencil** works out each cell from the cells around it. In two dimensions the halo is a ring. A block of 8 by 8
// threads that looks one cell in every direction needs a tile of 10 by 10. With `RINGED` as 10, that is
// `__shared__ float tile[RINGED][RINGED];`. Fetching four sides and four corners with an `if` for each is easy to get
// wrong.
//
// Instead, treat filling the tile as a job of its own, with no link to which result a thread will compute. The block
// strides over the tile, just as a grid strides over an array: a thread starts at its own `threadIdx` and steps by the
// size of the block, along both axes. That fills a tile of any size, each cell once.
//
// The grid is a rectangle too, so a block has a `blockIdx.x` and a `blockIdx.y`. A thread's column in the whole grid
// is `blockIdx.x * blockDim.x + threadIdx.x`, and its row is the same with `y`. The hints write `tx` and `ty` for
// `threadIdx.x` and `.y`.
//
// ```text
// h h h h h h h h h h
// h # # # # # # # # h      #: the block's own 8 by 8 cells      h: the halo
// h # # # # # # # # h
// :                 :      tile[y, x] holds a[top + y - 1, left + x - 1],
// h # # # # # # # # h      where a[top, left] is the block's first cell
// h h h h h h h h h h
// ```
//
// **Your task.**
// Store in each cell of `out` the sum of the 3 by 3 cells of `a` around it, counting those outside `a` as 0. Blocks
// are `TILE` by `TILE` threads, with `x` along a row and `y` down the rows. The grid covers `a`, and may overhang on
// the right and at the bottom.
//
// `rows` is the number of rows of `a`; `columns` is the number of columns of `a`.
//
// The result, as NumPy would work it out on a CPU:
//
// ```python
// def spec(a):
//     rows, columns = a.shape
//     padded = np.pad(a, 1)  # A ring of zeros.
//     shifts = [(y, x) for y in range(3) for x in range(3)]
//     return sum(padded[y : y + rows, x : x + columns] for y, x in shifts)
// ```
//
// For example:
//
// ```text
// a = [[  1   0   0   0   0]
//      [  0   0   0  10   0]
//      [  0   0   0   0 100]]
//
// box_sum<<<dim3(1, 1), dim3(8, 8)>>>(out, a, /*rows=*/3, /*columns=*/5)
//
// out = [[  1   1  10  10  10]
//        [  1   1  10 110 110]
//        [  0   0  10 110 110]]
// ```
//
// The grader also checks:
//
// - Global loads: at most 256 in the example. That is 4 for each thread launched: whatever a block needs several times
//   must come from shared memory.
// - Global loads by the busiest thread: at most 20. Share the fetching among the threads of the block.
// - Shared stores: at least 15 in the example. Each block puts its own cells and their halo in shared memory.
// - Global stores by the busiest thread: at most 1. Share the work: each thread writes at most one cell of the result.
//
// Grade it: simt check stencil
// Stuck?    simt hint stencil

constexpr int TILE = 8;
constexpr int RINGED = TILE + 2;

__global__ void box_sum(float *out, const float *a, int rows, int columns) {
    // Your code here.
}
