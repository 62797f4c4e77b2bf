constexpr unsigned ALL_LANES = 0xFFFFFFFF;
constexpr int MAX_KEYS = 64;

// Returns to every lane the largest of the 32 lanes' values. All 32 must call it.
__device__ float warp_max(float value) {
    for (int distance = 16; distance > 0; distance /= 2) {
        value = fmaxf(value, __shfl_xor_sync(ALL_LANES, value, distance));
    }
    return value;
}

// Returns to every lane the sum of the 32 lanes' values. All 32 must call it.
__device__ float warp_sum(float value) {
    for (int distance = 16; distance > 0; distance /= 2) value += __shfl_xor_sync(ALL_LANES, value, distance);
    return value;
}

__global__ void attend(float *out, const float *queries, const float *keys, const float *values, int width) {
    __shared__ float weights[MAX_KEYS];
    int row = blockIdx.x, lane = threadIdx.x;
    //{
    const float *query = queries + row * width;
    float scale = rsqrtf(width), peak = -INFINITY;
    for (int key = lane; key <= row; key += 32) {
        float score = 0.0f;
        for (int column = 0; column < width; ++column) score += query[column] * keys[key * width + column];
        score *= scale;
        weights[key] = score;
        peak = fmaxf(peak, score);
    }
    peak = warp_max(peak);

    float total = 0.0f;
    for (int key = lane; key <= row; key += 32) {
        float weight = expf(weights[key] - peak);
        weights[key] = weight;
        total += weight;
    }
    total = warp_sum(total);
    __syncthreads();

    for (int column = lane; column < width; column += 32) {
        float mixed = 0.0f;
        for (int key = 0; key <= row; ++key) mixed += weights[key] * values[key * width + column];
        out[row * width + column] = mixed / total;
    }
    //}
}
