// The CUDA C++ half of roofline_kernels.py. Every block has data of its own.
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <mma.h>
using namespace nvcuda;

constexpr int CHAINS = 8;

__device__ int place() { return blockIdx.x * blockDim.x + threadIdx.x; }

__global__ void copy_vectors(float *out, const float *a) {
    reinterpret_cast<float4 *>(out)[place()] = reinterpret_cast<const float4 *>(a)[place()];
}

__global__ void read_vectors(float *out, const float *a, int each) {
    const float4 *mine = reinterpret_cast<const float4 *>(a) + blockIdx.x * blockDim.x * each + threadIdx.x;
    float total = 0;
#pragma unroll 8
    for (int k = 0; k < each; ++k) {
        float4 v = mine[k * blockDim.x];
        total += v.x + v.y + v.z + v.w;
    }
    if (total < 0) out[place()] = total;
}

__global__ void write_vectors(float *out, int each) {
    float4 *mine = reinterpret_cast<float4 *>(out) + blockIdx.x * blockDim.x * each + threadIdx.x;
    for (int k = 0; k < each; ++k) mine[k * blockDim.x] = make_float4(1, 2, 3, 4);
}

template <class T, class Step> __device__ void chains(float *out, const float *a, int steps, Step step) {
    T x[CHAINS];
    const T *mine = reinterpret_cast<const T *>(a) + blockIdx.x * blockDim.x * CHAINS + threadIdx.x;
    for (int j = 0; j < CHAINS; ++j) x[j] = mine[j * blockDim.x];
#pragma unroll 16
    for (int k = 0; k < steps; ++k) {
        for (int j = 0; j < CHAINS; ++j) x[j] = step(x[j]);
    }
    for (int j = 1; j < CHAINS; ++j) x[0] = x[0] + x[j];
    reinterpret_cast<T *>(out)[place()] = x[0];
}

__global__ void float_chains(float *out, const float *a, int steps) {
    chains<float>(out, a, steps, [](float x) { return x * x + 0.125f; });
}

__global__ void double_chains(float *out, const float *a, int steps) {
    chains<double>(out, a, steps, [](double x) { return x * x + 0.125; });
}

__global__ void half_chains(float *out, const float *a, int steps) {
    chains<half2>(out, a, steps, [](half2 x) { return __hfma2(x, x, x); });
}

__global__ void bfloat_chains(float *out, const float *a, int steps) {
    chains<nv_bfloat162>(out, a, steps, [](nv_bfloat162 x) { return __hfma2(x, x, x); });
}

__global__ void fast_exponentials(float *out, const float *a, int steps) {
    chains<float>(out, a, steps, [](float x) { return __expf(-x); });
}

__global__ void fast_logarithms(float *out, const float *a, int steps) {
    chains<float>(out, a, steps, [](float x) { return __log2f(x + 2); });
}

__global__ void fast_sines(float *out, const float *a, int steps) {
    chains<float>(out, a, steps, [](float x) { return __sinf(x) + __cosf(x); });
}

__global__ void roots(float *out, const float *a, int steps) {
    chains<float>(out, a, steps, [](float x) { return rsqrtf(x); });
}

__global__ void divisions(float *out, const float *a, int steps) {
    chains<float>(out, a, steps, [](float x) { return 3 / x; });
}

// Each warp multiplies one pair of tiles again and again, into four sums.
template <class Factor, class Cell, class Sum, int SIDE, int DEPTH>
__device__ void products(float *out, const float *a, int steps) {
    wmma::fragment<wmma::matrix_a, SIDE, SIDE, DEPTH, Factor, wmma::row_major> left;
    wmma::fragment<wmma::matrix_b, SIDE, SIDE, DEPTH, Factor, wmma::col_major> right;
    wmma::fragment<wmma::accumulator, SIDE, SIDE, DEPTH, Sum> sums[4];
    int first = place() / 32 * 1024;
    wmma::load_matrix_sync(left, reinterpret_cast<const Cell *>(a + first), DEPTH);
    wmma::load_matrix_sync(right, reinterpret_cast<const Cell *>(a + first + 512), DEPTH);
    for (int j = 0; j < 4; ++j) wmma::fill_fragment(sums[j], Sum(j));
    for (int k = 0; k < steps; ++k) {
        for (int j = 0; j < 4; ++j) wmma::mma_sync(sums[j], left, right, sums[j]);
    }
    for (int j = 0; j < 4; ++j) {
        wmma::store_matrix_sync(reinterpret_cast<Sum *>(out + first + 256 * j), sums[j], SIDE, wmma::mem_row_major);
    }
}

__global__ void tensor_half(float *out, const float *a, int steps) {
    products<half, half, float, 16, 16>(out, a, steps);
}

__global__ void tensor_bytes(float *out, const float *a, int steps) {
    products<signed char, signed char, int, 16, 16>(out, a, steps);
}

__global__ void tensor_tf32(float *out, const float *a, int steps) {
    products<wmma::precision::tf32, float, float, 16, 8>(out, a, steps);
}

__global__ void tensor_double(float *out, const float *a, int steps) {
    products<double, double, double, 8, 4>(out, a, steps);
}

// A block of 256 threads multiplies 64 by 64 matrices, with a patch of 4 by 4 cells for each thread.
__global__ void tiled_product(float *out, const float *a, const float *b) {
    __shared__ float left[64][65], right[64][64];
    int first = blockIdx.x * 4096, x = threadIdx.x % 16 * 4, y = threadIdx.x / 16 * 4;
    for (int i = threadIdx.x; i < 4096; i += 256) {
        left[i / 64][i % 64] = a[first + i];
        right[i / 64][i % 64] = b[first + i];
    }
    __syncthreads();
    float sums[4][4] = {};
    for (int k = 0; k < 64; ++k) {
        for (int i = 0; i < 4; ++i) {
            for (int j = 0; j < 4; ++j) sums[i][j] += left[y + i][k] * right[k][x + j];
        }
    }
    for (int i = 0; i < 4; ++i) {
        for (int j = 0; j < 4; ++j) out[first + (y + i) * 64 + x + j] = sums[i][j];
    }
}

__global__ void overwritten(float *__restrict__ out, const float *__restrict__ a) {
    float x = a[place()];
#pragma unroll
    for (int k = 0; k < 256; ++k) out[place()] = (x * (k + 2) + 1) * x + 3;
}
