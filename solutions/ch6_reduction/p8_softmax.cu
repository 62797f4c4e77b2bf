constexpr unsigned ALL_LANES = 0xFFFFFFFF;

// Returns to every lane the largest of the 32 lanes' values. All 32 must call it.
__device__ float warp_max(float value) {
    for (int distance = 16; distance > 0; distance /= 2) {
        value = fmaxf(value, __shfl_xor_sync(ALL_LANES, value, distance));
    }
    return value;
}

// Returns to every lane the sum of the 32 lanes' values. All 32 must call it.
__device__ float warp_sum(float value) {
    for (int distance = 16; distance > 0; distance /= 2) value += __shfl_xor_sync(ALL_LANES, value, distance);
    return value;
}

__global__ void softmax_rows(float *out, const float *a, int rows, int columns) {
    //{
    int warp = (blockIdx.x * blockDim.x + threadIdx.x) / 32, warps = gridDim.x * blockDim.x / 32;
    int lane = threadIdx.x % 32;
    for (int row = warp; row < rows; row += warps) {
        const float *scores = a + row * columns;
        float peak = -INFINITY;
        for (int i = lane; i < columns; i += 32) peak = fmaxf(peak, scores[i]);
        peak = warp_max(peak);

        float total = 0.0f;
        for (int i = lane; i < columns; i += 32) total += expf(scores[i] - peak);
        total = warp_sum(total);

        for (int i = lane; i < columns; i += 32) out[row * columns + i] = expf(scores[i] - peak) / total;
    }
    //}
}
