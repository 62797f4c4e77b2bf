#include <climits>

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

__global__ void argmax_along(float *values, int *indices, const float *a, int length, int inner, int rows) {
    //{
    for (int row = blockIdx.x * blockDim.x + threadIdx.x; row < rows; row += gridDim.x * blockDim.x) {
        int slab = row / inner, offset = row % inner;
        const float *cells = a + slab * length * inner + offset;
        Candidate best = nobody();
        for (int i = 0; i < length; ++i) best = better(best, {cells[i * inner], i});
        values[row] = best.value;
        indices[row] = best.index;
    }
    //}
}
