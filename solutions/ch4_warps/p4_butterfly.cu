constexpr unsigned ALL_LANES = 0xFFFFFFFF;

__global__ void below_the_peak(float *out, const float *a, int width, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float value = a[i];
    //{
    float peak = value;
    for (int distance = 1; distance < width; distance *= 2) {
        peak = fmaxf(peak, __shfl_xor_sync(ALL_LANES, peak, distance));
    }
    out[i] = value - peak;
    //}
}
