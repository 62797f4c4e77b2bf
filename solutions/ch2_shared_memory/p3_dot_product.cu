constexpr int MAX_THREADS = 256;

__global__ void dot(float *out, const float *a, const float *b, int n) {
    //{
    __shared__ float tile[MAX_THREADS];
    int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
    tile[t] = i < n ? a[i] * b[i] : 0.0f;
    for (int stride = blockDim.x / 2; stride > 0; stride /= 2) {
        __syncthreads();
        if (t < stride) tile[t] += tile[t + stride];
    }
    if (t == 0) out[blockIdx.x] = tile[0];
    //}
}
