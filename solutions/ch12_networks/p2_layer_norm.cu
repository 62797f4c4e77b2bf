constexpr unsigned ALL_LANES = 0xFFFFFFFF;
constexpr float EPSILON = 1e-5f;

// Returns to every lane the sum of the 32 lanes' values. All 32 must call it.
__device__ float warp_sum(float value) {
    for (int distance = 16; distance > 0; distance /= 2) value += __shfl_xor_sync(ALL_LANES, value, distance);
    return value;
}

__global__ void normalise_rows(float *out, const float *x, const float *gain, const float *bias, int rows,
                               int columns) {
    //{
    int row = (blockIdx.x * blockDim.x + threadIdx.x) / 32, lane = threadIdx.x % 32;
    if (row >= rows) return;
    x += row * columns;
    out += row * columns;

    float total = 0.0f;
    for (int i = lane; i < columns; i += 32) total += x[i];
    float mean = warp_sum(total) / columns;

    float squares = 0.0f;
    for (int i = lane; i < columns; i += 32) {
        float difference = x[i] - mean;
        squares += difference * difference;
    }
    float scale = rsqrtf(warp_sum(squares) / columns + EPSILON);

    for (int i = lane; i < columns; i += 32) out[i] = (x[i] - mean) * scale * gain[i] + bias[i];
    //}
}
