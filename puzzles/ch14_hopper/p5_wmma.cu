// 14.5 Tensor cores
//
// A **tensor core** multiplies small matrices. With the **WMMA** calls, for *warp matrix multiply and accumulate*, a
// warp works out `D = A B + C` on tiles of 16 by 16: 4,096 terms in one call. The factors are halves, and the sums
// floats.
//
// Each tile is held in a **fragment**, a variable whose cells are dealt out over the registers of the warp's 32 lanes.
// Its type gives its part in the product, the product's three sizes, the type of a cell and, for a factor, how the
// tile lies in memory:
//
// ```cuda
// wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> A;
// wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::row_major> B;
// wmma::fragment<wmma::accumulator, 16, 16, 16, float> C;
//
// wmma::fill_fragment(C, 0.0f);
// wmma::load_matrix_sync(A, corner, stride);  // And likewise B.
// wmma::mma_sync(C, A, B, C);                 // C = A B + C
// wmma::store_matrix_sync(corner, C, stride, wmma::mem_row_major);
// ```
//
// `corner` points to the tile's first cell, in global or shared memory. With `row_major`, the tile's cell in row `r`
// and column `c` is `corner[r * stride + c]`. With **`col_major`** it is `corner[c * stride + r]`, which transposes a
// tile for free. So `stride`, the **leading dimension**, is the width in cells of the whole array, not the tile.
// It must come to a multiple of 16 bytes, and `corner` must be aligned to 32. Here both always are.
//
// All 32 lanes must make each call together, with the same `corner` and `stride`. A lane's own cells are `C.x[i]`, for
// `i` below `C.num_elements`. CUDA does not say which cells those are, so they suit only what you do to all alike.
//
// (The chapter's notebook has a picture here.)
//
// **Your task.**
// Work out a layer of a neural network: `a` times the transpose of `w`, with every negative result made 0. So the cell
// of `out` in row `r` and column `c` comes from row `r` of `a` and *row* `c` of `w`, which are equally long. Each warp
// makes the 16 by 16 tile of `out` at row `top` and column `left`. All extents are multiples of 16, but a block may
// have warps whose `left` is past the last column.
//
// `columns` is the number of columns of `out`; `depth` is the number of columns of `a`.
//
// The result, as NumPy would work it out on a CPU:
//
// ```python
// def spec(a, w):
//     return np.maximum(a.astype(np.float32) @ w.T, 0)
// ```
//
// For example:
//
// ```text
// a = [[   0    1    2    3 ...   12   13   14   15]
//      [ 100  101  102  103 ...  112  113  114  115]
//      [ 200  201  202  203 ...  212  213  214  215]
//      [ 300  301  302  303 ...  312  313  314  315]
//      ...
//      [1200 1201 1202 1203 ... 1212 1213 1214 1215]
//      [1300 1301 1302 1303 ... 1312 1313 1314 1315]
//      [1400 1401 1402 1403 ... 1412 1413 1414 1415]
//      [1500 1501 1502 1503 ... 1512 1513 1514 1515]]
// w = [[0 1 0 0 ... 0 0 0 0]
//      [0 0 1 0 ... 0 0 0 0]
//      [0 0 0 1 ... 0 0 0 0]
//      [0 0 0 0 ... 0 0 0 0]
//      ...
//      [0 0 0 0 ... 0 1 0 0]
//      [0 0 0 0 ... 0 0 1 0]
//      [0 0 0 0 ... 0 0 0 1]
//      [1 0 0 0 ... 0 0 0 0]]
//
// dense_layer<<<dim3(1, 1), 32>>>(out, a, w, /*columns=*/16, /*depth=*/16)
//
// out = [[   1    2    3    4 ...   13   14   15    0]
//        [ 101  102  103  104 ...  113  114  115  100]
//        [ 201  202  203  204 ...  213  214  215  200]
//        [ 301  302  303  304 ...  313  314  315  300]
//        ...
//        [1201 1202 1203 1204 ... 1213 1214 1215 1200]
//        [1301 1302 1303 1304 ... 1313 1314 1315 1300]
//        [1401 1402 1403 1404 ... 1413 1414 1415 1400]
//        [1501 1502 1503 1504 ... 1513 1514 1515 1500]]
// ```
//
// The grader also checks:
//
// - Tensor operations: at least 8,192 in the example. That is a multiplication and an addition for each term: do them
//   all on the tensor cores.
// - Global loads by the busiest thread: at most 16 in the example. Load each tile of a factor once, as a fragment.
// - Global stores: at most 256 in the example. Clip the sums in the fragment, and store once.
//
// Grade it: simt check wmma
// Stuck?    simt hint wmma

#include <cuda_fp16.h>
#include <mma.h>
namespace wmma = nvcuda::wmma;

__global__ void dense_layer(float *out, const half *a, const half *w, int columns, int depth) {
    int warp = (blockIdx.x * blockDim.x + threadIdx.x) / 32;
    int top = 16 * blockIdx.y, left = 16 * warp;
    // Your code here.
}
