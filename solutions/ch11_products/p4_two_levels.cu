constexpr int SIDE = 8, EACH = 4, TILE = SIDE * EACH, STAGE = 4;

// Fills `tile` with the cells of `matrix` from row `top` and column `left` on, and with 0 outside it. The whole block
// calls it. The compiler finds HEIGHT and WIDTH from the tile that you pass.
template <int HEIGHT, int WIDTH>
__device__ void fetch_tile(float (&tile)[HEIGHT][WIDTH], const float *matrix, int rows, int columns, int top, int left) {
    //{
    for (int cell = threadIdx.y * SIDE + threadIdx.x; cell < HEIGHT * WIDTH; cell += SIDE * SIDE) {
        int i = cell / WIDTH, j = cell % WIDTH;
        tile[i][j] = top + i < rows && left + j < columns ? matrix[(top + i) * columns + left + j] : 0.0f;
    }
    //}
}

__global__ void product_in_two_levels(float *out, const float *a, const float *b, int rows, int depth, int columns) {
    __shared__ float a_tile[TILE][STAGE], b_tile[STAGE][TILE];
    int tx = threadIdx.x, ty = threadIdx.y;
    int top = blockIdx.y * TILE, left = blockIdx.x * TILE;
    //{
    float sums[EACH][EACH] = {};
    for (int start = 0; start < depth; start += STAGE) {
        fetch_tile(a_tile, a, rows, depth, top, start);
        fetch_tile(b_tile, b, depth, columns, start, left);
        __syncthreads();  // The tiles are full.
#pragma unroll
        for (int k = 0; k < STAGE; ++k) {
            float from_b[EACH];
            for (int j = 0; j < EACH; ++j) from_b[j] = b_tile[k][tx + j * SIDE];
            for (int i = 0; i < EACH; ++i) {
                float from_a = a_tile[ty + i * SIDE][k];
                for (int j = 0; j < EACH; ++j) sums[i][j] += from_a * from_b[j];
            }
        }
        __syncthreads();  // The tiles are free.
    }
#pragma unroll
    for (int i = 0; i < EACH; ++i) {
        for (int j = 0; j < EACH; ++j) {
            int row = top + ty + i * SIDE, column = left + tx + j * SIDE;
            if (row < rows && column < columns) out[row * columns + column] = sums[i][j];
        }
    }
    //}
}
