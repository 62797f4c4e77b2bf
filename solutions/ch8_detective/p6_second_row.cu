constexpr unsigned ALL_LANES = 0xFFFFFFFF;
constexpr int WARPS = 4;

// Lane 0 gets the maximum of all 32 lanes' values.
__device__ float largest_in_warp(float value) {
    for (int distance = 16; distance > 0; distance /= 2) {
        value = fmaxf(value, __shfl_down_sync(ALL_LANES, value, distance));
    }
    return value;
}

__global__ void row_maxima(float *out, const float *a, int rows, int columns) {
    __shared__ float partial[WARPS];
    int warp = threadIdx.x / 32, lane = threadIdx.x % 32;
    for (int row = blockIdx.x; row < rows; row += gridDim.x) {
        //{
        //| if (lane == 0) partial[warp] = -INFINITY;
        //| __syncthreads();
        __syncthreads();  // Warp 0 has read the last row's results.
        //}
        float best = -INFINITY;
        for (int c = threadIdx.x; c < columns; c += blockDim.x) best = fmaxf(best, a[row * columns + c]);
        best = largest_in_warp(best);
        if (lane == 0) partial[warp] = best;
        __syncthreads();
        if (warp == 0) {
            best = largest_in_warp(lane < WARPS ? partial[lane] : -INFINITY);
            if (lane == 0) out[row] = best;
        }
    }
}
