constexpr int THREADS = 128;

__global__ void squares(float *out, const float *a, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) out[i] = a[i] * a[i];
}

__global__ void backwards(float *out, const float *a, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) out[i] = a[n - 1 - i];
}

void time_both(float *out, float *times, const float *a, float *first, float *second, int n) {
    //{
    //| int blocks = (n + THREADS - 1) / THREADS;
    //| cudaMemcpy(first, a, n * sizeof(float), cudaMemcpyHostToDevice);
    //| squares<<<blocks, THREADS>>>(second, first, n);
    //| backwards<<<blocks, THREADS>>>(first, second, n);
    //| cudaMemcpy(out, first, n * sizeof(float), cudaMemcpyDeviceToHost);
    int blocks = (n + THREADS - 1) / THREADS;
    cudaEvent_t marks[3];
    for (cudaEvent_t &mark : marks) cudaEventCreate(&mark);
    cudaMemcpy(first, a, n * sizeof(float), cudaMemcpyHostToDevice);
    cudaEventRecord(marks[0]);
    squares<<<blocks, THREADS>>>(second, first, n);
    cudaEventRecord(marks[1]);
    backwards<<<blocks, THREADS>>>(first, second, n);
    cudaEventRecord(marks[2]);
    cudaEventSynchronize(marks[2]);
    for (int k = 0; k < 2; ++k) cudaEventElapsedTime(&times[k], marks[k], marks[k + 1]);
    cudaMemcpy(out, first, n * sizeof(float), cudaMemcpyDeviceToHost);
    for (cudaEvent_t mark : marks) cudaEventDestroy(mark);
    //}
}
