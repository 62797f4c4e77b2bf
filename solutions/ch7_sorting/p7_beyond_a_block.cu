constexpr int MAX_TILE = 512;

// The left cell of the pair-th two cells that lie `distance` apart.
__device__ int left_of(int pair, int distance) {
    return 2 * pair - (pair & (distance - 1));
}

// Puts the lower key on the left, or on the right if `backwards`.
__device__ void order_keys(float *keys, int left, int right, bool backwards) {
    float a = keys[left], b = keys[right];
    if ((b < a) != backwards) {
        keys[left] = b;
        keys[right] = a;
    }
}

__global__ void step_across_tiles(float *keys, int run, int distance) {
    //{
    int left = left_of(blockIdx.x * blockDim.x + threadIdx.x, distance);
    order_keys(keys, left, left + distance, left & run);
    //}
}

__global__ void finish_in_tiles(float *keys, int run, int distance) {
    __shared__ float tile[MAX_TILE];
    //{
    int length = 2 * blockDim.x, start = blockIdx.x * length;
    for (int i = threadIdx.x; i < length; i += blockDim.x) tile[i] = keys[start + i];
    for (; distance > 0; distance /= 2) {
        __syncthreads();
        int left = left_of(threadIdx.x, distance);
        order_keys(tile, left, left + distance, (start + left) & run);
    }
    __syncthreads();
    for (int i = threadIdx.x; i < length; i += blockDim.x) keys[start + i] = tile[i];
    //}
}
