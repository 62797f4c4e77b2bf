constexpr int EACH = 8;

// Returns how many of the first `k` keys of the merged result come from `a`.
__device__ int taken_from_a(const float *a, const float *b, int n_a, int n_b, int k) {
    //{
    //| return 0;  // Your code here.
    int low = max(0, k - n_b), high = min(k, n_a);
    while (low < high) {
        int i = (low + high) / 2;
        if (a[i] <= b[k - i - 1]) low = i + 1;
        else high = i;
    }
    return low;
    //}
}

__global__ void merge(float *out, int *origins, const float *a, const float *b, int n_a, int n_b) {
    //{
    int piece = blockIdx.x * blockDim.x + threadIdx.x;
    int first = min(piece * EACH, n_a + n_b), end = min(first + EACH, n_a + n_b);
    int i = taken_from_a(a, b, n_a, n_b, first), j = first - i;
    for (int k = first; k < end; ++k) {
        if (j >= n_b || (i < n_a && a[i] <= b[j])) {
            out[k] = a[i];
            origins[k] = i++;
        } else {
            out[k] = b[j];
            origins[k] = n_a + j++;
        }
    }
    //}
}
