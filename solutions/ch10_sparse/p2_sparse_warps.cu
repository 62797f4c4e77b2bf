constexpr unsigned ALL_LANES = 0xFFFFFFFF;

// Returns to every lane the sum of the 32 lanes' values. All 32 must call it.
__device__ float warp_sum(float value) {
    for (int distance = 16; distance > 0; distance /= 2) value += __shfl_xor_sync(ALL_LANES, value, distance);
    return value;
}

__global__ void multiply_by_warps(float *out, const int *starts, const int *columns, const float *values,
                                  const float *x, int rows) {
    //{
    int row = (blockIdx.x * blockDim.x + threadIdx.x) / 32, lane = threadIdx.x % 32;
    if (row >= rows) return;
    float total = 0.0f;
    for (int entry = starts[row] + lane, end = starts[row + 1]; entry < end; entry += 32) {
        total += values[entry] * x[columns[entry]];
    }
    total = warp_sum(total);
    if (lane == 0) out[row] = total;
    //}
}
