constexpr int EACH = 4;

__global__ void product_in_registers(float *out, const float *a, const float *b, int rows, int depth, int columns) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    //{
    int top = y * EACH, left = x * EACH;
    float sums[EACH][EACH] = {};
    for (int k = 0; k < depth; ++k) {
        float from_b[EACH];
#pragma unroll
        for (int j = 0; j < EACH; ++j) from_b[j] = left + j < columns ? b[k * columns + left + j] : 0.0f;
#pragma unroll
        for (int i = 0; i < EACH; ++i) {
            float from_a = top + i < rows ? a[(top + i) * depth + k] : 0.0f;
            for (int j = 0; j < EACH; ++j) sums[i][j] += from_a * from_b[j];
        }
    }
#pragma unroll
    for (int i = 0; i < EACH; ++i) {
        for (int j = 0; j < EACH; ++j) {
            if (top + i < rows && left + j < columns) out[(top + i) * columns + left + j] = sums[i][j];
        }
    }
    //}
}
