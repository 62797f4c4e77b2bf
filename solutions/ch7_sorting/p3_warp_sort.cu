constexpr unsigned ALL_LANES = 0xFFFFFFFF;

__global__ void sort_each_warp(float *out, const float *a, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x, lane = threadIdx.x % 32;
    float key = a[i];
    //{
    for (int run = 2; run <= 32; run *= 2) {
        bool backwards = lane & run;
        for (int distance = run / 2; distance > 0; distance /= 2) {
            float other = __shfl_xor_sync(ALL_LANES, key, distance);
            bool is_right = lane & distance;
            key = is_right == backwards ? fminf(key, other) : fmaxf(key, other);
        }
    }
    out[i] = key;
    //}
}
