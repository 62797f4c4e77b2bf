constexpr int MAX_THREADS = 64;

struct Sums {
    int before;  // Of the threads before this one.
    int total;   // Of the whole block.
};

// Returns two sums of the threads' values. Every thread of the block must call it, and only once.
__device__ Sums scan_block(int value) {
    __shared__ int sums[MAX_THREADS];
    int t = threadIdx.x;
    sums[t] = value;
    __syncthreads();
    for (int distance = 1; distance < blockDim.x; distance *= 2) {
        int below = t >= distance ? sums[t - distance] : 0;
        __syncthreads();
        sums[t] += below;
        __syncthreads();
    }
    return {sums[t] - value, sums[blockDim.x - 1]};
}

// Whether a run starts at cell `i`, which may be past the end.
__device__ bool starts_run(const int *a, int n, int i) {
    //{
    //| return false;  // Your code here.
    return i < n && (i == 0 || a[i] != a[i - 1]);
    //}
}

__global__ void count_runs(int *counts, const int *a, int n) {
    int total = scan_block(starts_run(a, n, blockIdx.x * blockDim.x + threadIdx.x)).total;
    if (threadIdx.x == 0) counts[blockIdx.x] = total;
}

__global__ void note_runs(int *values, int *starts, const int *offsets, const int *a, int n) {
    //{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    bool is_start = starts_run(a, n, i);
    int run = offsets[blockIdx.x] + scan_block(is_start).before;
    if (is_start) {
        values[run] = a[i];
        starts[run] = i;
    }
    //}
}

__global__ void measure_runs(int *lengths, const int *starts, int size, int runs) {
    //{
    int run = blockIdx.x * blockDim.x + threadIdx.x;
    if (run >= runs) return;
    int end = run + 1 < runs ? starts[run + 1] : size;
    lengths[run] = end - starts[run];
    //}
}
