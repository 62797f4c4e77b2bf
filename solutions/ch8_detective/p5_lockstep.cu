constexpr int MAX_LENGTH = 128;

__device__ void wait_for_partners(int length) {
    //{
    //| if (length > 64) __syncthreads();  // Up to 64 cells take one warp, which needs no barrier.
    __syncthreads();
    //}
}

__global__ void sort_short_rows(float *a, int rows, int length) {
    __shared__ float keys[MAX_LENGTH];
    float *row = a + blockIdx.x * length;
    int t = threadIdx.x;
    for (int cell = t; cell < length; cell += blockDim.x) keys[cell] = row[cell];
    for (int size = 2; size <= length; size *= 2) {
        for (int stride = size / 2; stride > 0; stride /= 2) {
            wait_for_partners(length);
            int low = 2 * t - (t & (stride - 1));
            float left = keys[low], right = keys[low + stride];
            bool ascending = (low & size) == 0;
            if (ascending ? left > right : left < right) {
                keys[low] = right;
                keys[low + stride] = left;
            }
        }
    }
    wait_for_partners(length);
    for (int cell = t; cell < length; cell += blockDim.x) row[cell] = keys[cell];
}
