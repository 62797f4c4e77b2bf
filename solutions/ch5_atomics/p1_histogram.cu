__global__ void count_values(int *counts, const int *a, int bins, int n) {
    //{
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
        atomicAdd(&counts[a[i]], 1);
    }
    //}
}
