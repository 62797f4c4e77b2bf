__global__ void distances(float *out, const float *a, const float *b, int rows, int columns) {
    //{
    int row = threadIdx.y, column = threadIdx.x;
    if (row < rows && column < columns) out[row * columns + column] = fabsf(a[row] - b[column]);
    //}
}
