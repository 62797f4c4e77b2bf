// 7.5 Padding
//
// The network needs a power of two, and rows come in any length. Skipping the pairs that reach past the end does not
// work, because backwards runs move real keys into those very cells.
//
// So **pad** the tile with dummy entries that sort after every real one. They wander during the sort, but they end up
// at the back, and you copy out only the front.
//
// No key is larger than every real key, since a row may hold `inf` itself. But an entry is a key *and an index*.
//
// ```text
// row        4  inf   1   7   2
// tile       4  inf   1   7   2   ?   ?   ?       5 keys, 4 threads, a tile of 8
// sorted     1   2    4   7  inf  ?   ?   ?       the real inf must come before the dummies
// ```
//
// **Your task.**
// Block `b` sorts row `b` of `a` into row `b` of `out`, and stores in row `b` of `order` the column that each key came
// from. A row has any length from 1 up to that of the tile, which is `2 * blockDim.x` and a power of two.
//
// `sort_tile` is given, barriers and all. You can write `INFINITY` in a kernel.
//
// `rows` is the number of rows of `a`; `length` is the number of columns of `a`.
//
// The result, as NumPy would work it out on a CPU:
//
// ```python
// def spec(a):
//     # "Stable" means that equal keys stay in their first order.
//     return np.sort(a, axis=1), np.argsort(a, axis=1, kind="stable")
// ```
//
// For example:
//
// ```text
// a = [[  4 inf   1   7   2]]
//
// sort_any_length<<<1, 4>>>(out, order, a, /*rows=*/1, /*length=*/5)
//
// out = [[  1   2   4   7 inf]]
// order = [[2 4 0 3 1]]
// ```
//
// The grader also checks:
//
// - Global loads by the busiest thread: at most 4. Each thread fetches its two keys, and the steps run in shared
//   memory.
// - Shared loads by the busiest thread: at most 80 in the example. Each thread orders one pair at each step of the
//   network.
// - Shared stores: limited in the larger cases. Sort by exchanging entries in the tile, not by counting the keys that
//   are smaller.
//
// Grade it: simt check pad_and_sort
// Stuck?    simt hint pad_and_sort

constexpr int MAX_TILE = 512;

// The left cell of the pair-th two cells that lie `distance` apart.
__device__ int left_of(int pair, int distance) {
    return 2 * pair - (pair & (distance - 1));
}

// Puts the lower (key, index) on the left, or on the right if `backwards`.
__device__ void order_entries(float *keys, int *indices, int left, int right, bool backwards) {
    float a = keys[left], b = keys[right];
    int i = indices[left], j = indices[right];
    bool right_is_lower = b < a || (b == a && j < i);
    if (right_is_lower != backwards) {
        keys[left] = b;
        keys[right] = a;
        indices[left] = j;
        indices[right] = i;
    }
}

// Sorts the first 2 * blockDim.x entries of two shared arrays. It begins and ends with a barrier.
__device__ void sort_tile(float *keys, int *indices) {
    for (int run = 2; run <= 2 * blockDim.x; run *= 2) {
        for (int distance = run / 2; distance > 0; distance /= 2) {
            __syncthreads();
            int left = left_of(threadIdx.x, distance);
            order_entries(keys, indices, left, left + distance, left & run);
        }
    }
    __syncthreads();
}

__global__ void sort_any_length(float *out, int *order, const float *a, int rows, int length) {
    __shared__ float keys[MAX_TILE];
    __shared__ int indices[MAX_TILE];
    // Your code here.
}
