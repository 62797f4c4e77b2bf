__global__ void differences(float *out, const float *a, int n) {
    //{
    int i = threadIdx.x;
    if (i < n) out[i] = a[i + 1] - a[i];
    //}
}
