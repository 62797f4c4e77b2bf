__global__ void mirror(float *out, const float *image, int rows, int columns) {
    //{
    int row = threadIdx.y, column = threadIdx.x;
    if (row < rows && column < columns) {
        out[row * columns + column] = image[row * columns + columns - 1 - column];
    }
    //}
}
