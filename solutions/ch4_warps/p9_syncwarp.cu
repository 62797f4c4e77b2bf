constexpr int MAX_WARPS = 4;  // In a block.

__global__ void round_table(int *out, const int *a, const int *seats, int rows) {
    __shared__ int tables[MAX_WARPS][32];
    int *table = tables[threadIdx.x / 32];
    int warp = (blockIdx.x * blockDim.x + threadIdx.x) / 32, warps = gridDim.x * blockDim.x / 32;
    int lane = threadIdx.x % 32;
    for (int row = warp; row < rows; row += warps) {
        //{
        int cell = row * 32 + lane;
        table[seats[cell]] = a[cell];
        __syncwarp();
        out[cell] = table[lane] + table[(lane + 1) % 32];
        __syncwarp();
        //}
    }
}
