#include <climits>

constexpr unsigned ALL_LANES = 0xFFFFFFFF;

struct Candidate {
    float value;
    int index;
};

// Loses to every real candidate.
__device__ Candidate nobody() { return {-INFINITY, INT_MAX}; }

// The one with the larger value or, on a tie, with the lower index.
__device__ Candidate better(Candidate ours, Candidate theirs) {
    bool ahead = theirs.value > ours.value, level = theirs.value == ours.value;
    return ahead || (level && theirs.index < ours.index) ? theirs : ours;
}

// The best of cells[first], cells[first + step] and so on below `length`, or nobody if there are none.
__device__ Candidate best_of_share(const float *cells, int length, int first, int step) {
    Candidate best = nobody();
    for (int i = first; i < length; i += step) best = better(best, {cells[i], i});
    return best;
}

// Returns to lane 0 the best of the 32 lanes' candidates. All 32 must call it.
__device__ Candidate best_of_warp(Candidate best) {
    //{
    //| return best;  // Your code here.
    for (int distance = 16; distance > 0; distance /= 2) {
        float value = __shfl_down_sync(ALL_LANES, best.value, distance);
        int index = __shfl_down_sync(ALL_LANES, best.index, distance);
        best = better(best, {value, index});
    }
    return best;
    //}
}

__global__ void argmax_by_warps(float *values, int *indices, const float *a, int rows, int columns) {
    //{
    int warp = (blockIdx.x * blockDim.x + threadIdx.x) / 32, warps = gridDim.x * blockDim.x / 32;
    int lane = threadIdx.x % 32;
    for (int row = warp; row < rows; row += warps) {
        Candidate best = best_of_warp(best_of_share(a + row * columns, columns, lane, 32));
        if (lane == 0) {
            values[row] = best.value;
            indices[row] = best.index;
        }
    }
    //}
}
