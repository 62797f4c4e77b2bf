// 11.5 Split K
//
// When `out` is small and the depth is large, a thread for each cell makes only a few blocks, each with a long way to
// go. Most of the GPU has nothing to do.
//
// So share out the depth as well. It is usually called K, and this is **split K**. The grid gets a third dimension,
// and each layer of it, a **split**, adds up its own share of the terms. A block's split is `z = blockIdx.z`.
//
// The splits could add their sums to `out` with atomics, but the rounding would then depend on which came first. Here
// each stores its own matrix of partial sums, and a second launch adds those in a fixed order.
//
// ```text
// terms      3 1 | 4 1 | 5
// partials    4     5    5
// out              14
// ```
//
// **Your task.**
// Write the two kernels that leave the product of `a` and `b` in `out`. `partials` holds a matrix like `out` for each
// split.
//
// - `partial_products` stores in `partials[(z * rows + row) * columns + column]` the sum of split `z`'s share of the
//   terms. Share them as you like, but no split may take more than the depth divided by the number of splits, rounded
//   up. The number of splits need not divide the depth, and may exceed it.
// - `add_partials` adds up the splits. Neither `partials` nor `out` starts as 0.
//
// The example has one cell with 5 terms, and 3 splits.
//
// `splits` is the number of matrices in `partials`; `rows` is the number of rows of `a`; `depth` is the number of
// columns of `a`; `columns` is the number of columns of `b`.
//
// The result, as NumPy would work it out on a CPU:
//
// ```python
// def spec(a, b):
//     return a @ b
// ```
//
// The grader launches from Python, where `[grid, block]` means `<<<grid, block>>>`, and adds the arrays' extents:
//
// ```python
// def multiply_in_splits(kernels, out, partials, a, b):
//     splits, rows, columns = partials.shape
//     across, down = (columns + 7) // 8, (rows + 7) // 8
//     kernels.partial_products[(across, down, splits), (8, 8, 1)](partials, a, b)
//     kernels.add_partials[(across, down), (8, 8)](out, partials)
// ```
//
// For example:
//
// ```text
// partials (yours to use) = [[[nan]]
//
//                            [[nan]]
//
//                            [[nan]]]
// a = [[3 1 4 1 5]]
// b = [[1]
//      [1]
//      [1]
//      [1]
//      [1]]
//
// multiply_in_splits(kernels, out, partials, a, b)
//
// out = [[14]]
// ```
//
// The grader also checks:
//
// - Global loads by the busiest thread in `partial_products`: at most 4 in the example. No split takes more terms than
//   the depth divided by the number of splits, rounded up.
// - Global stores by the busiest thread: at most 1. Share the work: each thread writes at most one cell of the result.
// - Atomics: none. Solve this one without atomics.
//
// Grade it: simt check split_k
// Stuck?    simt hint split_k

__global__ void partial_products(float *partials, const float *a, const float *b,
                                 int splits, int rows, int depth, int columns) {
    int row = blockIdx.y * blockDim.y + threadIdx.y, column = blockIdx.x * blockDim.x + threadIdx.x;
    // Your code here.
}

__global__ void add_partials(float *out, const float *partials, int splits, int rows, int columns) {
    int row = blockIdx.y * blockDim.y + threadIdx.y, column = blockIdx.x * blockDim.x + threadIdx.x;
    // Your code here.
}
