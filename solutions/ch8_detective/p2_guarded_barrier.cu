constexpr int MAX_THREADS = 128;

__global__ void below_the_peak(float *out, const float *a, int rows, int columns) {
    __shared__ float tile[MAX_THREADS];
    int t = threadIdx.x, cell = blockIdx.x * columns + t;
    //{
    //| float mine = -INFINITY;
    //| if (t < columns) {
    //|     mine = a[cell];
    //|     tile[t] = mine;
    //|     __syncthreads();
    //| } else {
    //|     tile[t] = mine;
    //| }
    float mine = t < columns ? a[cell] : -INFINITY;
    tile[t] = mine;
    __syncthreads();  // Outside the guard.
    //}
    for (int stride = blockDim.x / 2; stride > 0; stride /= 2) {
        if (t < stride) tile[t] = fmaxf(tile[t], tile[t + stride]);
        __syncthreads();
    }
    if (t < columns) out[cell] = mine - tile[0];
}
