constexpr int MAX_THREADS = 128;

__global__ void scan_segments(float *out, const int *heads, const float *a, int rows, int columns) {
    __shared__ float sums[MAX_THREADS];
    __shared__ bool closed[MAX_THREADS];
    int row = blockIdx.x, t = threadIdx.x;
    //{
    int cell = row * columns + t;
    float total = a[cell];
    bool is_closed = heads[cell];
    for (int distance = 1; distance < columns; distance *= 2) {
        sums[t] = total;
        closed[t] = is_closed;
        __syncthreads();  // Every pair is there.
        if (t >= distance && !is_closed) {
            total += sums[t - distance];
            is_closed = closed[t - distance];
        }
        __syncthreads();  // Every pair has been read.
    }
    out[cell] = total;
    //}
}
