__global__ void collect_positives(int *out, int *count, const int *a, int n) {
    //{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    int value = i < n ? a[i] : 0;
    if (value > 0) out[atomicAdd(count, 1)] = value;
    //}
}
