constexpr int THREADS = 128;

__global__ void add_next(float *out, const float *a, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) out[i] = a[i] + a[(i + 1) % n];
}

void run_rounds(float *out, const float *a, int rounds, int n) {
    //{
    int blocks = (n + THREADS - 1) / THREADS;
    size_t bytes = n * sizeof(float);
    float *arrays[2];
    for (float *&array : arrays) cudaMalloc(&array, bytes);
    cudaMemcpy(arrays[0], a, bytes, cudaMemcpyHostToDevice);
    for (int k = 0; k < rounds; ++k) add_next<<<blocks, THREADS>>>(arrays[(k + 1) % 2], arrays[k % 2], n);
    cudaMemcpy(out, arrays[rounds % 2], bytes, cudaMemcpyDeviceToHost);
    for (float *array : arrays) cudaFree(array);
    //}
}
