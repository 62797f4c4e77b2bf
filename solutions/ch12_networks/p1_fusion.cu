__global__ void bias_silu_residual(float *out, const float *x, const float *bias, const float *residual, int rows,
                                   int columns) {
    //{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= rows * columns) return;
    float value = x[i] + bias[i % columns];
    out[i] = value / (1.0f + expf(-value)) + residual[i];
    //}
}
