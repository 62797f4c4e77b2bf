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

__global__ void merge_rows(float *out, const float *a, int rows, int length) {
    __shared__ float keys[MAX_TILE];
    //{
    int start = blockIdx.x * length;
    for (int i = threadIdx.x; i < length; i += blockDim.x) keys[i] = a[start + i];
    for (int distance = length / 2; distance > 0; distance /= 2) {
        __syncthreads();
        int left = left_of(threadIdx.x, distance);
        order_keys(keys, left, left + distance, false);
    }
    __syncthreads();
    for (int i = threadIdx.x; i < length; i += blockDim.x) out[start + i] = keys[i];
    //}
}
