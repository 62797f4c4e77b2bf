constexpr int PER_THREAD = 4;

__global__ void total_distances(float *out, const float *homes, const float *shops, int n_homes, int n_shops) {
    int first = blockIdx.x * blockDim.x + threadIdx.x, stride = gridDim.x * blockDim.x;
    //{
    //| for (int k = 0; k < PER_THREAD; ++k) {
    //|     int i = first + k * stride;
    //|     if (i < n_homes) {
    //|         float home = homes[i], total = 0.0f;
    //|         for (int j = 0; j < n_shops; ++j) total += fabsf(home - shops[j]);
    //|         out[i] = total;
    //|     }
    //| }
    float mine[PER_THREAD], totals[PER_THREAD] = {};
    for (int k = 0; k < PER_THREAD; ++k) {
        int i = first + k * stride;
        mine[k] = i < n_homes ? homes[i] : 0.0f;
    }
    for (int j = 0; j < n_shops; ++j) {
        float shop = shops[j];
#pragma unroll
        for (int k = 0; k < PER_THREAD; ++k) totals[k] += fabsf(mine[k] - shop);
    }
    for (int k = 0; k < PER_THREAD; ++k) {
        int i = first + k * stride;
        if (i < n_homes) out[i] = totals[k];
    }
    //}
}
