__global__ void scale_lists(float *values, int *queue, const int *starts, const float *factors, int jobs) {
    __shared__ int ticket;
    //{
    while (true) {
        if (threadIdx.x == 0) ticket = atomicAdd(queue, 1);
        __syncthreads();  // The ticket is there.
        int job = ticket;
        __syncthreads();  // Everyone has read it.
        if (job >= jobs) return;
        float factor = factors[job];
        for (int i = starts[job] + threadIdx.x, end = starts[job + 1]; i < end; i += blockDim.x) values[i] *= factor;
    }
    //}
}
