constexpr int THREADS = 128;

__global__ void accumulate(float *total, const float *row, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) total[i] += row[i];
}

void add_rows(float *out, const float *a, float *total, float *row, int rows, int columns) {
    //{
    int blocks = (columns + THREADS - 1) / THREADS;
    size_t bytes = columns * sizeof(float);
    cudaStream_t stream;
    cudaStreamCreate(&stream);
    float *buffers[2];
    cudaEvent_t sent[2];
    for (int turn = 0; turn < 2; ++turn) {
        cudaMallocHost(&buffers[turn], bytes);
        cudaEventCreateWithFlags(&sent[turn], cudaEventDisableTiming);
    }
    for (int k = 0; k < rows; ++k) {
        int turn = k % 2;
        cudaEventSynchronize(sent[turn]);
        memcpy(buffers[turn], a + k * columns, bytes);
        cudaMemcpyAsync(row, buffers[turn], bytes, cudaMemcpyHostToDevice, stream);
        cudaEventRecord(sent[turn], stream);
        accumulate<<<blocks, THREADS, 0, stream>>>(total, row, columns);
    }
    cudaMemcpy(out, total, bytes, cudaMemcpyDeviceToHost);
    for (int turn = 0; turn < 2; ++turn) {
        cudaFreeHost(buffers[turn]);
        cudaEventDestroy(sent[turn]);
    }
    cudaStreamDestroy(stream);
    //}
}
