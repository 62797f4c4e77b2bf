constexpr unsigned ALL_LANES = 0xFFFFFFFF;

// This lane's reading less the warp's first, or 0 if this lane has none.
__device__ int change_since_first(int value) {
    //{
    //| return 0;  // Your code here.
    unsigned mask = __ballot_sync(ALL_LANES, value != 0);
    if (value == 0) return 0;
    return value - __shfl_sync(mask, value, __ffs(mask) - 1);
    //}
}

__global__ void track_changes(int *out, int *steady, const int *a, int n) {
    // n is a multiple of 32, so warps stay whole.
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
        int change = change_since_first(a[i]);
        out[i] = change;
        bool is_steady = __all_sync(ALL_LANES, change == 0);
        if (threadIdx.x % 32 == 0) steady[i / 32] = is_steady;
    }
}
