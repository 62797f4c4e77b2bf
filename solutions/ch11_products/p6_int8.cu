// Returns the sum of the products of the four signed bytes of `x` with the same bytes of `y`.
__device__ int dot_of_four(int x, int y) {
    //{
    //| return 0;  // Your code here.
    return __dp4a(x, y, 0);
    //}
}

__global__ void quantised_product(float *out, const int *a, const int *b, const float *a_scales, const float *b_scales,
                                  int rows, int words, int columns) {
    int row = blockIdx.y * blockDim.y + threadIdx.y, column = blockIdx.x * blockDim.x + threadIdx.x;
    //{
    if (row >= rows || column >= columns) return;
    int total = 0;
    for (int w = 0; w < words; ++w) total += dot_of_four(a[row * words + w], b[w * columns + column]);
    out[row * columns + column] = total * a_scales[row] * b_scales[column];
    //}
}
