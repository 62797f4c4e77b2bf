constexpr int TILE = 8;
constexpr int RINGED = TILE + 2;

__global__ void box_sum(float *out, const float *a, int rows, int columns) {
    //{
    __shared__ float tile[RINGED][RINGED];
    int tx = threadIdx.x, ty = threadIdx.y;
    int top = blockIdx.y * TILE, left = blockIdx.x * TILE;
    for (int y = ty; y < RINGED; y += TILE) {
        for (int x = tx; x < RINGED; x += TILE) {
            int row = top + y - 1, column = left + x - 1;
            bool inside = 0 <= row && row < rows && 0 <= column && column < columns;
            tile[y][x] = inside ? a[row * columns + column] : 0.0f;
        }
    }
    __syncthreads();
    if (top + ty < rows && left + tx < columns) {
        float total = 0.0f;
        for (int down = 0; down < 3; ++down) {
            for (int right = 0; right < 3; ++right) total += tile[ty + down][tx + right];
        }
        out[(top + ty) * columns + left + tx] = total;
    }
    //}
}
