constexpr int MAX_BINS = 100;

__global__ void count_privately(int *counts, const int *a, int bins, int n) {
    __shared__ int block_counts[MAX_BINS];
    //{
    for (int k = threadIdx.x; k < bins; k += blockDim.x) block_counts[k] = 0;
    __syncthreads();
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
        atomicAdd(&block_counts[a[i]], 1);
    }
    __syncthreads();
    for (int k = threadIdx.x; k < bins; k += blockDim.x) atomicAdd(&counts[k], block_counts[k]);
    //}
}
