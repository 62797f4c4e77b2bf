constexpr int MAX_THREADS = 128;

__global__ void count_better(int *out, const float *scores, const float *rivals, int n_scores, int n_rivals) {
    __shared__ float tile[MAX_THREADS];
    int t = threadIdx.x, width = blockDim.x, i = blockIdx.x * width + t;
    float mine = i < n_scores ? scores[i] : 0.0f;
    int better = 0;
    for (int start = 0; start < n_rivals; start += width) {
        if (start + t < n_rivals) tile[t] = rivals[start + t];
        __syncthreads();
        int filled = min(width, n_rivals - start);
        //{
        //| for (int k = 0; k < filled; ++k) better += tile[k] > mine;
        for (int k = 0; k < filled; ++k) better += tile[k] > mine;
        __syncthreads();  // The tile is free.
        //}
    }
    if (i < n_scores) out[i] = better;
}
