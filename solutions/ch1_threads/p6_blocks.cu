__global__ void reverse_copy(float *out, const float *a, int n) {
    //{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) out[i] = a[n - 1 - i];
    //}
}
