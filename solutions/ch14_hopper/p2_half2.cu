// Pair i is the cells 2i and 2i + 1. It starts 4i bytes into its array, so it is aligned, and one access moves it.
//
// If n is odd, the last cell has no partner, and a pair there would reach past the end. The thread whose pair it would
// have begun does that one cell by itself.

#include <cuda_fp16.h>

__global__ void scale_and_add(half *out, const half *a, const half *b, float scale, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    //{
    auto out_pairs = reinterpret_cast<half2 *>(out);
    auto a_pairs = reinterpret_cast<const half2 *>(a), b_pairs = reinterpret_cast<const half2 *>(b);
    if (2 * i + 1 < n) {
        out_pairs[i] = __hfma2(__float2half2_rn(scale), a_pairs[i], b_pairs[i]);
    } else if (2 * i < n) {
        out[2 * i] = __hfma(__float2half(scale), a[2 * i], b[2 * i]);
    }
    //}
}
