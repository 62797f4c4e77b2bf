constexpr unsigned ALL_LANES = 0xFFFFFFFF;

__global__ void relative_to_lane(float *out, const float *a, int source, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float value = a[i];
    //{
    out[i] = value - __shfl_sync(ALL_LANES, value, source);
    //}
}
