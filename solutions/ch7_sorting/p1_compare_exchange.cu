// The left cell of the pair-th two cells that lie `distance` apart.
__device__ int left_of(int pair, int distance) {
    //{
    //| return 0;  // Your code here.
    return 2 * pair - (pair & (distance - 1));
    //}
}

__global__ void one_step(float *keys, int distance, int n) {
    //{
    int pair = blockIdx.x * blockDim.x + threadIdx.x;
    if (pair >= n / 2) return;
    int left = left_of(pair, distance), right = left + distance;
    float a = keys[left], b = keys[right];
    if (b < a) {
        keys[left] = b;
        keys[right] = a;
    }
    //}
}
