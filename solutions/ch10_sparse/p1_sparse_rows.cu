__global__ void multiply_by_threads(float *out, const int *starts, const int *columns, const float *values,
                                    const float *x, int rows) {
    //{
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= rows) return;
    float total = 0.0f;
    for (int entry = starts[row], end = starts[row + 1]; entry < end; ++entry) {
        total += values[entry] * x[columns[entry]];
    }
    out[row] = total;
    //}
}
