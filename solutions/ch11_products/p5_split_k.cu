__global__ void partial_products(float *partials, const float *a, const float *b,
                                 int splits, int rows, int depth, int columns) {
    int row = blockIdx.y * blockDim.y + threadIdx.y, column = blockIdx.x * blockDim.x + threadIdx.x;
    //{
    if (row >= rows || column >= columns) return;
    int split = blockIdx.z, share = (depth + splits - 1) / splits;
    int end = min((split + 1) * share, depth);
    float total = 0.0f;
    for (int k = split * share; k < end; ++k) total += a[row * depth + k] * b[k * columns + column];
    partials[(split * rows + row) * columns + column] = total;
    //}
}

__global__ void add_partials(float *out, const float *partials, int splits, int rows, int columns) {
    int row = blockIdx.y * blockDim.y + threadIdx.y, column = blockIdx.x * blockDim.x + threadIdx.x;
    //{
    if (row >= rows || column >= columns) return;
    float total = 0.0f;
    for (int split = 0; split < splits; ++split) total += partials[(split * rows + row) * columns + column];
    out[row * columns + column] = total;
    //}
}
