// A row is 4 chunks, so even rows lie in the places 0 to 3 of the banks, and odd rows in the places 4 to 7. Of the 8
// rows that ldmatrix reads at once, the 4 even ones must therefore all differ in where they keep the chunk, and so must
// the 4 odd ones. row / 2 % 4 is a number that tells them apart, and XOR with it takes one chunk to 4 different places.
//
// XOR only reorders a row's chunks. So no two chunks collide, and 8 threads that store two whole rows still cover all
// 8 places.

#include <cuda_fp16.h>

constexpr int ROWS = 16, CHUNKS = 4;  // Of the tile. A chunk is 16 bytes: 8 halves, or a uint4.

// Where in the tile a row's chunk is kept.
__device__ int position(int row, int chunk) {
    //{
    //| return row * CHUNKS + chunk;
    return row * CHUNKS + (chunk ^ (row / 2 % CHUNKS));
    //}
}

// Two neighbouring halves as one register. The first must be at an even index.
__device__ unsigned pair_at(const half *cell) { return *reinterpret_cast<const unsigned *>(cell); }

// D += A B, by the whole warp. A is 16 by 16, B is 16 by 8, and D is 16 by 8.
__device__ void mma(float (&D)[4], const unsigned (&A)[4], const unsigned (&B)[2]) {
    asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 "
                 "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                 : "+f"(D[0]), "+f"(D[1]), "+f"(D[2]), "+f"(D[3])
                 : "r"(A[0]), "r"(A[1]), "r"(A[2]), "r"(A[3]), "r"(B[0]), "r"(B[1]));
}

// Fills the warp's A from 32 chunks of shared memory. Each lane names one.
__device__ void ldmatrix(unsigned (&A)[4], const half *chunk) {
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(A[0]), "=r"(A[1]), "=r"(A[2]), "=r"(A[3])
                 : "r"(unsigned(__cvta_generic_to_shared(chunk)))
                 : "memory");
}

// A block's two warps share a tile of a. Each makes 8 of the block's 16 columns.
__global__ void tiled_layer(float *out, const half *a, const half *w, int columns, int depth) {
    __shared__ __align__(16) half tile[ROWS * CHUNKS][8];
    int t = threadIdx.x, lane = t % 32, g = lane / 4, p = 2 * (lane % 4);
    int top = ROWS * blockIdx.y, left = 16 * blockIdx.x + 8 * (t / 32);
    float D[4] = {};
    for (int k = 0; k < depth; k += 8 * CHUNKS) {
        int row = t / CHUNKS, chunk = t % CHUNKS;
        *reinterpret_cast<uint4 *>(tile[position(row, chunk)]) =
            *reinterpret_cast<const uint4 *>(&a[(top + row) * depth + k + 8 * chunk]);
        __syncthreads();
        for (int step = 0; step < CHUNKS / 2; ++step) {
            const half *weights = &w[(left + g) * depth + k + 16 * step + p];
            unsigned A[4], B[2] = {pair_at(weights), pair_at(weights + 8)};
            ldmatrix(A, tile[position(lane % ROWS, 2 * step + lane / ROWS)]);
            mma(D, A, B);
        }
        __syncthreads();
    }
    // A float2 is two floats, which one store moves.
    *reinterpret_cast<float2 *>(&out[(top + g) * columns + left + p]) = {D[0], D[1]};
    *reinterpret_cast<float2 *>(&out[(top + g + 8) * columns + left + p]) = {D[2], D[3]};
}
