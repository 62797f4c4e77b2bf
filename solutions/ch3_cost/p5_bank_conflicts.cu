constexpr int ROWS = 64;
constexpr int COLUMNS = 32;
//{
//| constexpr int TILE_WIDTH = COLUMNS;
constexpr int TILE_WIDTH = COLUMNS + 1;
//}

__global__ void row_sums(float *out, const float *a, int rows) {
    __shared__ float tile[ROWS][TILE_WIDTH];
    int t = threadIdx.x, top = blockIdx.x * ROWS;
    for (int cell = t; cell < ROWS * COLUMNS; cell += ROWS) {
        int row = cell / COLUMNS, column = cell % COLUMNS;
        if (top + row < rows) tile[row][column] = a[top * COLUMNS + cell];
    }
    __syncthreads();
    if (top + t < rows) {
        float total = 0.0f;
        for (int column = 0; column < COLUMNS; ++column) total += tile[t][column];
        out[top + t] = total;
    }
}
