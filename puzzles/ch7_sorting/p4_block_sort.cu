// 7.4 A block sorts, with indices
//
// Callers often want to know where each key came from. So sort **entries**: a key, and beside it in a second array the
// index that it started at. Whenever two keys change places, so do their indices.
//
// A network throws equal keys about, so their indices would come out in no useful order. The cure is chapter 6's
// tie-break: of two equal keys, the one with the lower index counts as smaller. Now no two entries are equal, there is
// just one right answer, and equal keys stay in their first order. Such a sort is called **stable**.
//
// The network is the last puzzle's, with the merge's thread for each pair. A pair goes backwards if `left & run` is
// not 0, where `left` is its left cell.
//
// ```text
// keys       7   2   7   2            2   2   7   7
// indices    0   1   2   3     ->     1   3   0   2
// ```
//
// **Your task.**
// Write `order_entries`, which orders one pair, and `sort_tile`, which runs the network with the whole block. The
// tile's length, `2 * blockDim.x`, is a power of two.
//
// The kernel is given. It copies a row in and out and has no barrier of its own, so `sort_tile` needs one before its
// first step and one after its last.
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
// a = [[7 2 7 2]
//      [4 3 2 1]]
//
// sort_rows<<<2, 2>>>(out, order, a, /*rows=*/2, /*length=*/4)
//
// out = [[2 2 7 7]
//        [1 2 3 4]]
// order = [[1 3 0 2]
//          [3 2 1 0]]
// ```
//
// The grader also checks:
//
// - Global loads by the busiest thread: at most 4. Each thread fetches its two keys, and the steps run in shared
//   memory.
// - Shared loads by the busiest thread: at most 44 in the example. Each thread orders one pair at each step of the
//   network.
// - Shared stores: limited in the larger cases. Sort by exchanging entries in the tile, not by counting the keys that
//   are smaller.
//
// Grade it: simt check block_sort
// Stuck?    simt hint block_sort

constexpr int MAX_TILE = 512;

// The left cell of the pair-th two cells that lie `distance` apart.
__device__ int left_of(int pair, int distance) {
    return 2 * pair - (pair & (distance - 1));
}

// Puts the lower (key, index) on the left, or on the right if `backwards`.
__device__ void order_entries(float *keys, int *indices, int left, int right, bool backwards) {
    // Your code here.
}

// Sorts the first 2 * blockDim.x entries of two shared arrays. It begins and ends with a barrier.
__device__ void sort_tile(float *keys, int *indices) {
    // Your code here.
}

__global__ void sort_rows(float *out, int *order, const float *a, int rows, int length) {
    __shared__ float keys[MAX_TILE];
    __shared__ int indices[MAX_TILE];
    int start = blockIdx.x * length;
    for (int i = threadIdx.x; i < length; i += blockDim.x) {
        keys[i] = a[start + i];
        indices[i] = i;
    }
    sort_tile(keys, indices);
    for (int i = threadIdx.x; i < length; i += blockDim.x) {
        out[start + i] = keys[i];
        order[start + i] = indices[i];
    }
}
