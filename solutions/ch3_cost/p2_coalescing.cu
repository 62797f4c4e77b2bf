__global__ void add_matrices(float *out, const float *a, const float *b, int rows, int columns) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    //{
    //| if (i < rows * columns) {
    //|     int row = i % rows, column = i / rows;
    //|     int cell = row * columns + column;
    //|     out[cell] = a[cell] + b[cell];
    //| }
    if (i < rows * columns) out[i] = a[i] + b[i];
    //}
}
