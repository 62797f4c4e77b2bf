constexpr unsigned ALL_LANES = 0xFFFFFFFF;

__global__ void scan_each_warp(int *out, const int *a, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x, lane = threadIdx.x % 32;
    int total = a[i];
    //{
    for (int distance = 1; distance < 32; distance *= 2) {
        int below = __shfl_up_sync(ALL_LANES, total, distance);
        if (lane >= distance) total += below;
    }
    out[i] = total;
    //}
}
