constexpr unsigned ALL_LANES = 0xFFFFFFFF;

__global__ void count_peers(int *out, const int *a, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x, lane = threadIdx.x % 32;
    int value = a[i];
    //{
    unsigned peers = __match_any_sync(ALL_LANES, value);
    bool is_leader = lane == __ffs(peers) - 1;
    out[i] = is_leader ? __popc(peers) : 0;
    //}
}
