constexpr int GROUP = 16;

__global__ void short_row_sums(float *out, const float *a, int rows) {
    int i = blockIdx.x * blockDim.x + threadIdx.x, lane = threadIdx.x % 32;
    int row = i / GROUP, column = i % GROUP;
    if (row < rows) {
        //{
        //| unsigned mask = (1u << GROUP) - 1;  // The 16 lanes that share a row.
        unsigned mask = ((1u << GROUP) - 1) << (lane / GROUP * GROUP);
        //}
        float total = a[i];
        for (int distance = GROUP / 2; distance > 0; distance /= 2) total += __shfl_xor_sync(mask, total, distance);
        if (column == 0) out[row] = total;
    }
}
