constexpr unsigned ALL_LANES = 0xFFFFFFFF;

__global__ void pack_positives(int *out, int *counts, const int *a, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x, warp = i / 32, lane = threadIdx.x % 32;
    int value = a[i];
    //{
    unsigned votes = __ballot_sync(ALL_LANES, value > 0), below = (1u << lane) - 1;
    if (value > 0) out[warp * 32 + __popc(votes & below)] = value;
    if (lane == 0) counts[warp] = __popc(votes);
    //}
}
