// C = A B for n by n halves, double-buffered. Without any one line that is marked as needed, each kernel has a fault.
#include <cooperative_groups.h>
#include <cuda/pipeline>
#include <cuda_pipeline.h>
#include <mma.h>
using namespace nvcuda;

constexpr int TILE = 64, DEPTH = 32, PAD = 8;  // A block of four warps makes a tile of C.

extern "C" __global__ void by_wmma(const half *a, const half *b, float *c, int n) {
  __shared__ __align__(32) half as[2][TILE][DEPTH + PAD], bs[2][DEPTH][TILE + PAD];
  int top = blockIdx.y * TILE, left = blockIdx.x * TILE, row = threadIdx.x / 64 * 32, column = threadIdx.x / 32 % 2 * 32;
  auto fetch = [&](int stage, int k) {
    for (int i = threadIdx.x; i < TILE * DEPTH / 8; i += blockDim.x) {
      __pipeline_memcpy_async(&as[stage][i / 4][i % 4 * 8], a + (top + i / 4) * n + k + i % 4 * 8, 16);
      __pipeline_memcpy_async(&bs[stage][i / 8][i % 8 * 8], b + (k + i / 8) * n + left + i % 8 * 8, 16);
    }
  };
  wmma::fragment<wmma::accumulator, 16, 16, 16, float> sums[2][2];
  for (int i = 0; i < 4; i++) wmma::fill_fragment(sums[i / 2][i % 2], 0);
  fetch(0, 0);
  __pipeline_commit();
  for (int k = 0, stage = 0; k < n; k += DEPTH, stage ^= 1) {
    if (k + DEPTH < n) fetch(stage ^ 1, k + DEPTH);
    __pipeline_commit();  // needed
    __pipeline_wait_prior(1);  // needed
    __syncthreads();  // needed
    for (int step = 0; step < DEPTH; step += 16) {
      wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> fa[2];
      wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::row_major> fb[2];
      for (int i = 0; i < 2; i++) {
        wmma::load_matrix_sync(fa[i], &as[stage][row + 16 * i][step], DEPTH + PAD);
        wmma::load_matrix_sync(fb[i], &bs[stage][step][column + 16 * i], TILE + PAD);
      }
      for (int i = 0; i < 4; i++) wmma::mma_sync(sums[i / 2][i % 2], fa[i / 2], fb[i % 2], sums[i / 2][i % 2]);
    }
    __syncthreads();  // needed
  }
  for (int i = 0; i < 4; i++) {
    float *corner = c + (top + row + i / 2 * 16) * n + left + column + i % 2 * 16;
    wmma::store_matrix_sync(corner, sums[i / 2][i % 2], n, wmma::mem_row_major);
  }
}

// The same with a cuda::pipeline, ldmatrix and mma, and addresses as numbers.
extern "C" __global__ void by_ptx(const half *a, const half *b, float *c, int n) {
  __shared__ __align__(16) half as[2][TILE][DEPTH + PAD], bs[2][DEPTH][TILE + PAD];
  __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 2> state;
  auto pipe = cuda::make_pipeline(cooperative_groups::this_thread_block(), &state);
  int top = blockIdx.y * TILE, left = blockIdx.x * TILE, row = threadIdx.x / 64 * 32, column = threadIdx.x / 32 % 2 * 32;
  int lane = threadIdx.x % 32;
  auto fetch = [&](int stage, int k) {
    cuda::aligned_size_t<16> size(16);
    pipe.producer_acquire();  // needed
    for (int i = threadIdx.x; i < TILE * DEPTH / 8; i += blockDim.x) {
      cuda::memcpy_async(&as[stage][i / 4][i % 4 * 8], a + (top + i / 4) * n + k + i % 4 * 8, size, pipe);
      cuda::memcpy_async(&bs[stage][i / 8][i % 8 * 8], b + (k + i / 8) * n + left + i % 8 * 8, size, pipe);
    }
    pipe.producer_commit();  // needed
  };
  unsigned of_a = __cvta_generic_to_shared(&as[0][row + lane % 16][lane / 16 * 8]);
  unsigned of_b = __cvta_generic_to_shared(&bs[0][lane % 16][column + lane / 16 * 8]);
  float sums[2][4][4] = {};
  fetch(0, 0);
  for (int k = 0, stage = 0; k < n; k += DEPTH, stage ^= 1) {
    if (k + DEPTH < n) fetch(stage ^ 1, k + DEPTH);
    pipe.consumer_wait();  // needed
    for (int step = 0; step < DEPTH; step += 16) {
      unsigned fa[2][4], fb[4][2];
      for (int i = 0; i < 2; i++) {
        asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                     : "=r"(fa[i][0]), "=r"(fa[i][1]), "=r"(fa[i][2]), "=r"(fa[i][3])
                     : "r"(of_a + ((stage * TILE + 16 * i) * (DEPTH + PAD) + step) * 2) : "memory");
        asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0, %1, %2, %3}, [%4];"
                     : "=r"(fb[2 * i][0]), "=r"(fb[2 * i][1]), "=r"(fb[2 * i + 1][0]), "=r"(fb[2 * i + 1][1])
                     : "r"(of_b + ((stage * DEPTH + step) * (TILE + PAD) + 16 * i) * 2) : "memory");
      }
      for (int i = 0; i < 8; i++) {
        float *d = sums[i / 4][i % 4];
        unsigned *x = fa[i / 4], *y = fb[i % 4];
        asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, "
                     "{%0, %1, %2, %3};"
                     : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
                     : "r"(x[0]), "r"(x[1]), "r"(x[2]), "r"(x[3]), "r"(y[0]), "r"(y[1]));
      }
    }
    pipe.consumer_release();  // needed
  }
  for (int i = 0; i < 32; i++) {
    int down = i / 16 * 16 + i % 4 / 2 * 8 + lane / 4, across = i / 4 % 4 * 8 + lane % 4 * 2 + i % 2;
    c[(top + row + down) * n + left + column + across] = sums[i / 16][i / 4 % 4][i % 4];
  }
}
