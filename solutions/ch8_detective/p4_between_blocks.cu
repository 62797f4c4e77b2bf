// `slopes` has n + 1 cells, and `heights` has n + 2.
__global__ void first_pass(float *out, float *slopes, const float *heights, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    //{
    //| if (i < n + 1) slopes[i] = heights[i + 1] - heights[i];
    //| __syncthreads();  // Wait for the neighbour's slope.
    //| if (i < n) out[i] = slopes[i + 1] - slopes[i];
    if (i < n + 1) slopes[i] = heights[i + 1] - heights[i];
    //}
}

__global__ void second_pass(float *out, float *slopes, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    //{
    //| if (i < n) out[i] = fabsf(out[i]);
    if (i < n) out[i] = fabsf(slopes[i + 1] - slopes[i]);
    //}
}
