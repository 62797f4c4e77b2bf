#include <climits>

constexpr unsigned ALL_LANES = 0xFFFFFFFF;

struct Candidate {
    float value;
    int index;
};

// Loses to every real candidate.
__device__ Candidate nobody() { return {-INFINITY, INT_MAX}; }

constexpr int TEAM = 128;
constexpr int MAX_WARPS = 16;  // In a block.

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
    for (int distance = 16; distance > 0; distance /= 2) {
        float value = __shfl_down_sync(ALL_LANES, best.value, distance);
        int index = __shfl_down_sync(ALL_LANES, best.index, distance);
        best = better(best, {value, index});
    }
    return best;
}

__global__ void argmax_by_teams(float *values, int *indices, const float *a, int rows, int columns) {
    __shared__ Candidate posted[MAX_WARPS];
    //{
    int row = (blockIdx.x * blockDim.x + threadIdx.x) / TEAM, member = threadIdx.x % TEAM;
    int warp = threadIdx.x / 32, lane = threadIdx.x % 32;
    if (row < rows) {
        Candidate best = best_of_warp(best_of_share(a + row * columns, columns, member, TEAM));
        if (lane == 0) posted[warp] = best;
    }
    __syncthreads();
    if (row < rows && member == 0) {
        Candidate best = posted[warp];
        for (int k = 1; k < TEAM / 32; ++k) best = better(best, posted[warp + k]);
        values[row] = best.value;
        indices[row] = best.index;
    }
    //}
}
