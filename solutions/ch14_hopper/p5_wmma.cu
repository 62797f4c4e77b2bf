// Row c of w is column c of the second factor, and its cells lie side by side. So that factor is col_major, and its
// leading dimension, like that of a, is the depth. Nothing has to be transposed.
//
// The sums stay in the warp's registers from the first step to the last. Each lane clips the eight that it holds,
// without knowing which they are. The guard depends only on the warp, so no call is ever short of a lane.

#include <cuda_fp16.h>
#include <mma.h>
namespace wmma = nvcuda::wmma;

__global__ void dense_layer(float *out, const half *a, const half *w, int columns, int depth) {
    int warp = (blockIdx.x * blockDim.x + threadIdx.x) / 32;
    int top = 16 * blockIdx.y, left = 16 * warp;
    //{
    if (left >= columns) return;
    wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> inputs;
    wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::col_major> weights;
    wmma::fragment<wmma::accumulator, 16, 16, 16, float> sums;
    wmma::fill_fragment(sums, 0.0f);
    for (int k = 0; k < depth; k += 16) {
        wmma::load_matrix_sync(inputs, &a[top * depth + k], depth);
        wmma::load_matrix_sync(weights, &w[left * depth + k], depth);
        wmma::mma_sync(sums, inputs, weights, sums);
    }
    for (int i = 0; i < sums.num_elements; ++i) sums.x[i] = fmaxf(sums.x[i], 0.0f);
    wmma::store_matrix_sync(&out[top * columns + left], sums, columns, wmma::mem_row_major);
    //}
}
