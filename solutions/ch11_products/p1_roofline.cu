constexpr int ROWS = 8, MOST_DEPTH = 32;

__global__ void few_rows(float *out, const float *a, const float *b, int depth, int columns) {
    int column = blockIdx.x * blockDim.x + threadIdx.x;
    //{
    //| if (column >= columns) return;
    //| for (int row = 0; row < ROWS; ++row) {
    //|     float total = 0.0f;
    //|     for (int k = 0; k < depth; ++k) total += a[row * depth + k] * b[k * columns + column];
    //|     out[row * columns + column] = total;
    //| }
    __shared__ float shared_a[ROWS * MOST_DEPTH];
    for (int cell = threadIdx.x; cell < ROWS * depth; cell += blockDim.x) shared_a[cell] = a[cell];
    __syncthreads();

    if (column >= columns) return;
    float sums[ROWS] = {};
    for (int k = 0; k < depth; ++k) {
        float from_b = b[k * columns + column];
#pragma unroll
        for (int row = 0; row < ROWS; ++row) sums[row] += shared_a[row * depth + k] * from_b;
    }
#pragma unroll
    for (int row = 0; row < ROWS; ++row) out[row * columns + column] = sums[row];
    //}
}
