constexpr int TILE = 32;

__global__ void transpose(float *out, const float *a, int rows, int columns) {
    //{
    //| int row = blockIdx.y * TILE + threadIdx.y, column = blockIdx.x * TILE + threadIdx.x;
    //| if (row < rows && column < columns) {
    //|     float value = a[row * columns + column];
    //|     out[column * rows + row] = value;
    //| }
    __shared__ float tile[TILE][TILE];
    int tx = threadIdx.x, ty = threadIdx.y;
    int top = blockIdx.y * TILE, left = blockIdx.x * TILE;
    if (top + ty < rows && left + tx < columns) tile[ty][tx] = a[(top + ty) * columns + left + tx];
    __syncthreads();
    if (left + ty < columns && top + tx < rows) out[(left + ty) * rows + top + tx] = tile[tx][ty];
    //}
}
