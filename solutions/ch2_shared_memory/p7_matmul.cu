constexpr int TILE = 8;

__global__ void matmul(float *out, const float *a, const float *b, int rows, int inner, int columns) {
    //{
    __shared__ float a_tile[TILE][TILE], b_tile[TILE][TILE];
    int tx = threadIdx.x, ty = threadIdx.y;
    int row = blockIdx.y * TILE + ty, column = blockIdx.x * TILE + tx;
    float total = 0.0f;
    for (int start = 0; start < inner; start += TILE) {
        a_tile[ty][tx] = row < rows && start + tx < inner ? a[row * inner + start + tx] : 0.0f;
        b_tile[ty][tx] = start + ty < inner && column < columns ? b[(start + ty) * columns + column] : 0.0f;
        __syncthreads();  // The tiles are full.
        for (int k = 0; k < TILE; ++k) total += a_tile[ty][k] * b_tile[k][tx];
        __syncthreads();  // The tiles are free.
    }
    if (row < rows && column < columns) out[row * columns + column] = total;
    //}
}
