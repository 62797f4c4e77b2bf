// A lane's four sums lie in just two columns, so it needs two cells of the bias, and they can be the sums' first values.
//
// A register of B is two cells, one above the other, of a column. That column is a row of w, where the two lie side by
// side, so B is loaded in pairs just as A is. Note that g picks a row of A and of D, but a column of B: a lane does not
// hold the factors of its own sums. The instruction fetches them from the other lanes.

#include <cuda_fp16.h>

// Two neighbouring halves as one register. The first must be at an even index.
__device__ unsigned pair_at(const half *cell) { return *reinterpret_cast<const unsigned *>(cell); }

// D += A B, by the whole warp. A is 16 by 16, B is 16 by 8, and D is 16 by 8.
__device__ void mma(float (&D)[4], const unsigned (&A)[4], const unsigned (&B)[2]) {
    asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 "
                 "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                 : "+f"(D[0]), "+f"(D[1]), "+f"(D[2]), "+f"(D[3])
                 : "r"(A[0]), "r"(A[1]), "r"(A[2]), "r"(A[3]), "r"(B[0]), "r"(B[1]));
}

__global__ void biased_layer(float *out, const half *a, const half *w, const float *bias, int columns, int depth) {
    int top = 16 * blockIdx.y, left = 8 * blockIdx.x;
    int g = threadIdx.x / 4, p = 2 * (threadIdx.x % 4);
    //{
    const half *upper = &a[(top + g) * depth + p], *lower = upper + 8 * depth;
    const half *weights = &w[(left + g) * depth + p];
    float even = bias[left + p], odd = bias[left + p + 1];
    float D[4] = {even, odd, even, odd};
    for (int k = 0; k < depth; k += 16) {
        unsigned A[4] = {pair_at(upper + k), pair_at(lower + k), pair_at(upper + k + 8), pair_at(lower + k + 8)};
        unsigned B[2] = {pair_at(weights + k), pair_at(weights + k + 8)};
        mma(D, A, B);
    }
    *reinterpret_cast<float2 *>(&out[(top + g) * columns + left + p]) = {D[0], D[1]};
    *reinterpret_cast<float2 *>(&out[(top + g + 8) * columns + left + p]) = {D[2], D[3]};
    //}
}
