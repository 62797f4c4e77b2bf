// 14.7 Swizzling
//
// When several warps need the same tile, it goes through shared memory, and one instruction, **`ldmatrix`**, deals it
// out to a warp in the layout of the last puzzle. It moves **chunks** of 16 bytes, which are 8 halves of a row. Each
// lane gives it the address of one chunk, so the chunks may be kept in any order.
//
// A chunk covers 4 of the 32 banks. So the banks have 8 places for a chunk, and chunk number `i` of shared memory is
// in place `i % 8`. Chunks are served 8 lanes at a time, with a bank conflict unless all 8 are in different places:
//
// - To fill a tile, 8 neighbouring threads store 8 chunks that follow one another, *along* the rows.
// - `ldmatrix` reads the same chunk of rows 0 to 7, or of rows 8 to 15: *down* a column.
//
// If a row has 8 chunks, a whole column is in one place. Padding would cure that, as in puzzle 3.5, but a chunk must
// stay aligned, so it takes 16 bytes a row of the memory that you want for more buffers. A **swizzle** takes none. It
// keeps each row's chunks in a different order: chunk `c` of row `r` goes to position `c ^ (r % 8)` of its row. XOR
// with a fixed number only swaps positions, so every chunk still has one of its own.
//
// (The chapter's notebook has a picture here.)
//
// **Your task.**
// This kernel is right, but its `ldmatrix` has bank conflicts. Change `position`, and nothing else, so that neither
// the stores nor `ldmatrix` have any. Here a row has only 4 chunks, so the swizzle above will not do as it stands.
//
// `columns` is the number of columns of `out`; `depth` is the number of columns of `a`.
//
// The result, as NumPy would work it out on a CPU:
//
// ```python
// def spec(a, w):
//     return a.astype(np.float32) @ w.T
// ```
//
// For example:
//
// ```text
// a = [[   0    1    2    3 ...   28   29   30   31]
//      [ 100  101  102  103 ...  128  129  130  131]
//      [ 200  201  202  203 ...  228  229  230  231]
//      [ 300  301  302  303 ...  328  329  330  331]
//      ...
//      [1200 1201 1202 1203 ... 1228 1229 1230 1231]
//      [1300 1301 1302 1303 ... 1328 1329 1330 1331]
//      [1400 1401 1402 1403 ... 1428 1429 1430 1431]
//      [1500 1501 1502 1503 ... 1528 1529 1530 1531]]
// w = [[0 1 0 0 ... 0 0 0 0]
//      [0 0 1 0 ... 0 0 0 0]
//      [0 0 0 1 ... 0 0 0 0]
//      [0 0 0 0 ... 0 0 0 0]
//      ...
//      [0 0 0 0 ... 0 0 0 0]
//      [0 0 0 0 ... 0 0 0 0]
//      [0 0 0 0 ... 0 0 0 0]
//      [0 0 0 0 ... 0 0 0 0]]
//
// tiled_layer<<<dim3(1, 1), 64>>>(out, a, w, /*columns=*/16, /*depth=*/32)
//
// out = [[   1    2    3    4 ...   13   14   15   16]
//        [ 101  102  103  104 ...  113  114  115  116]
//        [ 201  202  203  204 ...  213  214  215  216]
//        [ 301  302  303  304 ...  313  314  315  316]
//        ...
//        [1201 1202 1203 1204 ... 1213 1214 1215 1216]
//        [1301 1302 1303 1304 ... 1313 1314 1315 1316]
//        [1401 1402 1403 1404 ... 1413 1414 1415 1416]
//        [1501 1502 1503 1504 ... 1513 1514 1515 1516]]
// ```
//
// The grader also checks:
//
// - Bank conflicts: none. Put the 8 chunks that are served together in 8 different places.
// - Bytes of shared memory: at most 1,024. There is no room for padding.
// - Shared stores: at least 64 in the example. Keep `a` in the tile.
// - Tensor operations: at least 16,384 in the example. That is a multiplication and an addition for each term: do them
//   all on the tensor cores.
//
// Grade it: simt check swizzling
// Stuck?    simt hint swizzling

#include <cuda_fp16.h>

constexpr int ROWS = 16, CHUNKS = 4;  // Of the tile. A chunk is 16 bytes: 8 halves, or a uint4.

// Where in the tile a row's chunk is kept.
__device__ int position(int row, int chunk) {
    return row * CHUNKS + chunk;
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
