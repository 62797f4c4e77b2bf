__global__ void relu(int *out, const int *a, int n) {
    //{
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
        out[i] = max(a[i], 0);
    }
    //}
}
