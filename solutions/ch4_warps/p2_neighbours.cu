constexpr unsigned ALL_LANES = 0xFFFFFFFF;

__global__ void sum_of_three(int *out, const int *a, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x, lane = threadIdx.x % 32;
    int value = a[i];
    //{
    int left = __shfl_up_sync(ALL_LANES, value, 1);
    int right = __shfl_down_sync(ALL_LANES, value, 1);
    if (lane == 0) left = i > 0 ? a[i - 1] : 0;
    if (lane == 31) right = i + 1 < n ? a[i + 1] : 0;
    out[i] = left + value + right;
    //}
}
