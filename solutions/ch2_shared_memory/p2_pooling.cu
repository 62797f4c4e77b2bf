constexpr int MAX_THREADS = 256;

__global__ void pool(float *out, const float *a, int window, int rows, int columns) {
    //{
    __shared__ float tile[MAX_THREADS];
    int t = threadIdx.x, cell = blockIdx.x * columns + t;
    if (t < columns) tile[t] = a[cell];
    __syncthreads();
    if (t < columns) {
        float best = tile[t];
        for (int c = max(0, t - window + 1); c < t; ++c) best = fmaxf(best, tile[c]);
        out[cell] = best;
    }
    //}
}
