constexpr int MAX_THREADS = 256;
constexpr int MAX_TAPS = 8;
constexpr int BODY_AND_HALO = MAX_THREADS + MAX_TAPS - 1;

__global__ void convolve(float *out, const float *a, const float *taps, int n, int n_taps) {
    //{
    __shared__ float tile[BODY_AND_HALO], weights[MAX_TAPS];
    int t = threadIdx.x, width = blockDim.x, i = blockIdx.x * width + t;
    tile[t] = i < n ? a[i] : 0.0f;
    if (t < n_taps - 1) tile[width + t] = i + width < n ? a[i + width] : 0.0f;
    if (t < n_taps) weights[t] = taps[t];
    __syncthreads();
    if (i < n) {
        float total = 0.0f;
        for (int j = 0; j < n_taps; ++j) total += tile[t + j] * weights[j];
        out[i] = total;
    }
    //}
}
