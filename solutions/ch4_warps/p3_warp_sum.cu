constexpr unsigned ALL_LANES = 0xFFFFFFFF;

__global__ void sum_each_warp(float *out, const float *a, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x, lane = threadIdx.x % 32;
    float total = a[i];
    //{
    for (int distance = 16; distance > 0; distance /= 2) total += __shfl_down_sync(ALL_LANES, total, distance);
    if (lane == 0) out[i / 32] = total;
    //}
}
