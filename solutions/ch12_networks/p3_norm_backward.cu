constexpr unsigned ALL_LANES = 0xFFFFFFFF;

// Returns to every lane the sum of the 32 lanes' values. All 32 must call it.
__device__ float warp_sum(float value) {
    for (int distance = 16; distance > 0; distance /= 2) value += __shfl_xor_sync(ALL_LANES, value, distance);
    return value;
}

__global__ void input_gradient(float *d_x, const float *d_out, const float *normal, const float *scales,
                               const float *gain, int rows, int columns) {
    //{
    int row = (blockIdx.x * blockDim.x + threadIdx.x) / 32, lane = threadIdx.x % 32;
    if (row >= rows) return;
    d_x += row * columns;
    d_out += row * columns;
    normal += row * columns;

    float total = 0.0f, weighted = 0.0f;
    for (int i = lane; i < columns; i += 32) {
        float g = d_out[i] * gain[i];
        total += g;
        weighted += g * normal[i];
    }
    float shift = warp_sum(total) / columns, stretch = warp_sum(weighted) / columns;

    float scale = scales[row];
    for (int i = lane; i < columns; i += 32) d_x[i] = scale * (d_out[i] * gain[i] - shift - normal[i] * stretch);
    //}
}

__global__ void weight_gradients(float *d_gain, float *d_bias, const float *d_out, const float *normal, int rows,
                                 int columns) {
    //{
    int column = blockIdx.x * blockDim.x + threadIdx.x;
    if (column >= columns) return;
    float for_gain = 0.0f, for_bias = 0.0f;
    for (int row = 0; row < rows; ++row) {
        float gradient = d_out[row * columns + column];
        for_gain += gradient * normal[row * columns + column];
        for_bias += gradient;
    }
    d_gain[column] = for_gain;
    d_bias[column] = for_bias;
    //}
}
