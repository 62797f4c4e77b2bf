constexpr int THREADS = 128;

__global__ void negate(float *row, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) row[i] = -row[i];
}

void negate_rows(float *out, const float *a, float *slots, int rows, int columns) {
    int blocks = (columns + THREADS - 1) / THREADS;
    size_t bytes = columns * sizeof(float);
    cudaStream_t inward, compute, outward;
    cudaStreamCreate(&inward);
    cudaStreamCreate(&compute);
    cudaStreamCreate(&outward);
    cudaEvent_t arrived, computed;
    cudaEventCreate(&arrived);
    cudaEventCreate(&computed);
    //{
    //| for (int k = 0; k < rows; ++k) {
    //|     float *slot = slots + k % 2 * columns;
    cudaEvent_t emptied[2];
    for (cudaEvent_t &event : emptied) cudaEventCreate(&event);
    for (int k = 0; k < rows; ++k) {
        float *slot = slots + k % 2 * columns;
        cudaStreamWaitEvent(inward, emptied[k % 2]);
    //}
        cudaMemcpyAsync(slot, a + k * columns, bytes, cudaMemcpyHostToDevice, inward);
        cudaEventRecord(arrived, inward);

        cudaStreamWaitEvent(compute, arrived);
        negate<<<blocks, THREADS, 0, compute>>>(slot, columns);
        cudaEventRecord(computed, compute);

        cudaStreamWaitEvent(outward, computed);
        cudaMemcpyAsync(out + k * columns, slot, bytes, cudaMemcpyDeviceToHost, outward);
    //{
    //| }
    //| cudaStreamSynchronize(outward);
        cudaEventRecord(emptied[k % 2], outward);
    }
    cudaStreamSynchronize(outward);
    for (cudaEvent_t event : emptied) cudaEventDestroy(event);
    //}
    cudaEventDestroy(arrived);
    cudaEventDestroy(computed);
    cudaStreamDestroy(inward);
    cudaStreamDestroy(compute);
    cudaStreamDestroy(outward);
}
