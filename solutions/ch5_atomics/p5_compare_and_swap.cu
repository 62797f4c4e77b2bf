constexpr int PRIME = 1009;

__device__ void atomic_multiply(int *cell, int factor) {
    //{
    int expected, found = *cell;  // Only a guess: the swap checks it.
    do {
        expected = found;
        found = atomicCAS(cell, expected, expected * factor % PRIME);
    } while (found != expected);
    //}
}

__global__ void multiply_groups(int *products, const int *groups, const int *a, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) atomic_multiply(&products[groups[i]], a[i]);
}
