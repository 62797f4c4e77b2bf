constexpr int THREADS = 128;

__global__ void triple(float *row, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) row[i] *= 3;
}

void triple_rows(float *out, const float *a, float *work, int rows, int columns) {
    //{
    //| int blocks = (columns + THREADS - 1) / THREADS;
    //| size_t bytes = columns * sizeof(float);
    //| for (int k = 0; k < rows; ++k) {
    //|     float *row = work + k * columns;
    //|     cudaMemcpy(row, a + k * columns, bytes, cudaMemcpyHostToDevice);
    //|     triple<<<blocks, THREADS>>>(row, columns);
    //|     cudaMemcpy(out + k * columns, row, bytes, cudaMemcpyDeviceToHost);
    //| }
    int blocks = (columns + THREADS - 1) / THREADS;
    size_t bytes = columns * sizeof(float);
    cudaStream_t streams[3];
    for (cudaStream_t &stream : streams) cudaStreamCreate(&stream);
    for (int k = 0; k < rows; ++k) {
        cudaStream_t stream = streams[k % 3];
        float *row = work + k * columns;
        cudaMemcpyAsync(row, a + k * columns, bytes, cudaMemcpyHostToDevice, stream);
        triple<<<blocks, THREADS, 0, stream>>>(row, columns);
        cudaMemcpyAsync(out + k * columns, row, bytes, cudaMemcpyDeviceToHost, stream);
    }
    for (cudaStream_t stream : streams) {
        cudaStreamSynchronize(stream);
        cudaStreamDestroy(stream);
    }
    //}
}
