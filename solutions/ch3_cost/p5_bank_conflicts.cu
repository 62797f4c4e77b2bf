constexpr int ROWS = 64;
constexpr int COLUMNS = 32;
//{
//| constexpr int TILE_WIDTH = ROWS;
constexpr int TILE_WIDTH = ROWS + 1;
//}

__global__ void row_sums(float *out, const float *a, int rows) {
    __shared__ float tile[COLUMNS][TILE_WIDTH];
    int t = threadIdx.x, top = blockIdx.x * ROWS;
    int column = t % COLUMNS;
    for (int row = t / COLUMNS; row < min(ROWS, rows - top); row += ROWS / COLUMNS) {
        tile[column][row] = a[(top + row) * COLUMNS + column];
    }
    __syncthreads();
    if (top + t < rows) {
        float total = 0.0f;
        for (int k = 0; k < COLUMNS; ++k) total += tile[k][t];
        out[top + t] = total;
    }
}
