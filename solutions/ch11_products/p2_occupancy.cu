constexpr int THREADS = 128;

__global__ void matrix_times_vector(float *out, const float *a, const float *x, int rows, int depth) {
    int t = threadIdx.x, top = blockIdx.x * THREADS;
    //{
    //| constexpr int STAGE = 64;
    //| __shared__ float tile[THREADS][STAGE + 1];  // One more, against bank conflicts.
    //| for (int cell = t; cell < THREADS * depth; cell += THREADS) {
    //|     int i = cell / depth, k = cell % depth;
    //|     if (top + i < rows) tile[i][k] = a[(top + i) * depth + k];
    //| }
    //| __syncthreads();
    //| if (top + t < rows) {
    //|     float total = 0.0f;
    //|     for (int k = 0; k < depth; ++k) total += tile[t][k] * x[k];
    //|     out[top + t] = total;
    //| }
    constexpr int STAGE = 16;
    __shared__ float tile[THREADS][STAGE + 1];  // One more, against bank conflicts.
    float total = 0.0f;
    for (int start = 0; start < depth; start += STAGE) {
        int steps = min(STAGE, depth - start);
        for (int cell = t; cell < THREADS * steps; cell += THREADS) {
            int i = cell / steps, k = cell % steps;
            if (top + i < rows) tile[i][k] = a[(top + i) * depth + start + k];
        }
        __syncthreads();  // The tile is full.
        for (int k = 0; k < steps; ++k) total += tile[t][k] * x[start + k];
        __syncthreads();  // The tile is free.
    }
    if (top + t < rows) out[top + t] = total;
    //}
}
