constexpr unsigned ALL_LANES = 0xFFFFFFFF;

// Stands for some cells of a row: the highest of them, and their total of exp(cell - peak).
struct Summary {
    float peak, total;
};

// The summary of two parts of a row together. Either peak, or both, may be -INFINITY.
__device__ Summary combine(Summary ours, Summary theirs) {
    //{
    //| return ours;  // Your code here.
    float higher = fmaxf(ours.peak, theirs.peak);
    if (higher == -INFINITY) return {higher, 0.0f};
    return {higher, ours.total * expf(ours.peak - higher) + theirs.total * expf(theirs.peak - higher)};
    //}
}

// Returns to every lane the summary of all `length` cells. All 32 lanes must call it.
__device__ Summary summarise(const float *cells, int length) {
    Summary summary = {-INFINITY, 0.0f};
    //{
    for (int i = threadIdx.x % 32; i < length; i += 32) summary = combine(summary, {cells[i], 1.0f});
    for (int distance = 16; distance > 0; distance /= 2) {
        float peak = __shfl_xor_sync(ALL_LANES, summary.peak, distance);
        float total = __shfl_xor_sync(ALL_LANES, summary.total, distance);
        summary = combine(summary, {peak, total});
    }
    //}
    return summary;
}

__global__ void softmax_in_two_passes(float *out, const float *a, int rows, int columns) {
    int row = (blockIdx.x * blockDim.x + threadIdx.x) / 32, lane = threadIdx.x % 32;
    if (row >= rows) return;
    a += row * columns;
    out += row * columns;
    auto [peak, total] = summarise(a, columns);
    for (int i = lane; i < columns; i += 32) out[i] = expf(a[i] - peak) / total;
}
