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

__global__ void argmax_by_threads(float *values, int *indices, const float *a, int rows, int columns) {
    //{
    for (int row = blockIdx.x * blockDim.x + threadIdx.x; row < rows; row += gridDim.x * blockDim.x) {
        Candidate best = nobody();
        for (int i = 0; i < columns; ++i) best = better(best, {a[row * columns + i], i});
        values[row] = best.value;
        indices[row] = best.index;
    }
    //}
}
