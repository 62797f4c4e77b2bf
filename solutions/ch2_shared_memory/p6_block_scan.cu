constexpr int MAX_THREADS = 256;

__global__ void running_totals(float *out, const float *a, int rows, int columns) {
    //{
    __shared__ float tile[MAX_THREADS];
    int t = threadIdx.x, cell = blockIdx.x * columns + t;
    float total = a[cell];
    for (int distance = 1; distance < columns; distance *= 2) {
        tile[t] = total;
        __syncthreads();  // All have written.
        if (t >= distance) total += tile[t - distance];
        __syncthreads();  // All have read.
    }
    out[cell] = total;
    //}
}
