constexpr int MAX_TILE = 512;

// The left cell of the pair-th two cells that lie `distance` apart.
__device__ int left_of(int pair, int distance) {
    return 2 * pair - (pair & (distance - 1));
}

// Puts the lower (key, index) on the left, or on the right if `backwards`.
__device__ void order_entries(float *keys, int *indices, int left, int right, bool backwards) {
    float a = keys[left], b = keys[right];
    int i = indices[left], j = indices[right];
    bool right_is_lower = b < a || (b == a && j < i);
    if (right_is_lower != backwards) {
        keys[left] = b;
        keys[right] = a;
        indices[left] = j;
        indices[right] = i;
    }
}

// Sorts the first 2 * blockDim.x entries of two shared arrays. It begins and ends with a barrier.
__device__ void sort_tile(float *keys, int *indices) {
    for (int run = 2; run <= 2 * blockDim.x; run *= 2) {
        for (int distance = run / 2; distance > 0; distance /= 2) {
            __syncthreads();
            int left = left_of(threadIdx.x, distance);
            order_entries(keys, indices, left, left + distance, left & run);
        }
    }
    __syncthreads();
}

// Sorts `length` cells that lie `stride` apart into `out`, with their indices in `order`. The whole block must call it.
__device__ void sort_slice(float *out, int *order, const float *cells, int length, int stride) {
    __shared__ float keys[MAX_TILE];
    __shared__ int indices[MAX_TILE];
    for (int i = threadIdx.x; i < 2 * blockDim.x; i += blockDim.x) {
        keys[i] = i < length ? cells[i * stride] : INFINITY;
        indices[i] = i;
    }
    sort_tile(keys, indices);
    for (int i = threadIdx.x; i < length; i += blockDim.x) {
        out[i] = keys[i];
        order[i] = indices[i];
    }
}

__global__ void sort_view(float *out, int *order, const float *memory, const int *shape, const int *strides, int axes) {
    //{
    int row = blockIdx.x, start = 0;
    for (int axis = axes - 2, rest = row; axis >= 0; --axis) {
        int size = shape[axis];
        start += rest % size * strides[axis];
        rest /= size;
    }
    int length = shape[axes - 1];
    sort_slice(out + row * length, order + row * length, memory + start, length, strides[axes - 1]);
    //}
}
