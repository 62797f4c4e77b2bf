__global__ void scale_and_add(float *y, const float *x, float scale, int n) {
    //{
    int i = threadIdx.x;
    y[i] += scale * x[i];
    //}
}
