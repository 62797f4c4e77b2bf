constexpr int MAX_THREADS = 256;

__global__ void reverse_rows(float *a, int rows, int columns) {
    //{
    __shared__ float tile[MAX_THREADS];
    float *row = a + blockIdx.x * columns;
    int t = threadIdx.x;
    tile[t] = row[t];
    __syncthreads();
    row[t] = tile[columns - 1 - t];
    //}
}
