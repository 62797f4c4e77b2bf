constexpr int EMPTY = -1;

// Returns the first slot to try.
__device__ int home_of(int key, int slots) {
    return key % slots;
}

__global__ void count_keys(int *table, int *counts, const int *keys, int slots, int n) {
    //{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    int key = keys[i], place = home_of(key, slots);
    while (true) {
        int found = atomicCAS(&table[place], EMPTY, key);
        if (found == EMPTY || found == key) break;
        place = (place + 1) % slots;
    }
    atomicAdd(&counts[place], 1);
    //}
}
