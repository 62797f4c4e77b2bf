struct Candidate {
    float value;
    int index;
};

// The one with the larger value or, on a tie, with the lower index.
__device__ Candidate better(Candidate ours, Candidate theirs) {
    //{
    //| return ours;  // Your code here.
    bool ahead = theirs.value > ours.value, level = theirs.value == ours.value;
    return ahead || (level && theirs.index < ours.index) ? theirs : ours;
    //}
}

__global__ void duel(float *values, int *indices, const float *a, const int *a_index,
                     const float *b, const int *b_index, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    Candidate best = better({a[i], a_index[i]}, {b[i], b_index[i]});
    values[i] = best.value;
    indices[i] = best.index;
}
