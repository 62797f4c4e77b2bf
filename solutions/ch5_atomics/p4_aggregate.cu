constexpr unsigned ALL_LANES = 0xFFFFFFFF;

__global__ void collect_by_warps(int *out, int *count, const int *a, int n) {
    //{
    int i = blockIdx.x * blockDim.x + threadIdx.x, lane = threadIdx.x % 32;
    int value = i < n ? a[i] : 0;
    unsigned votes = __ballot_sync(ALL_LANES, value > 0), below = (1u << lane) - 1;
    int start = 0;
    if (lane == 0) start = atomicAdd(count, __popc(votes));
    start = __shfl_sync(ALL_LANES, start, 0);
    if (value > 0) out[start + __popc(votes & below)] = value;
    //}
}
