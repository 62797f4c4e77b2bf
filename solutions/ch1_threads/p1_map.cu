__global__ void square(float *out, const float *a, int n) {
    //{
    int i = threadIdx.x;
    out[i] = a[i] * a[i];
    //}
}
