// 7.6 Strided slices
//
// A library is handed *views*: a transpose, some of the columns, every other row. Copying one into tidy rows first
// would cost a pass over memory. There is no need, as the sort copies each row into shared memory anyway.
//
// A view is flat memory, a **shape**, and a **stride** for each axis: how many cells one step along that axis moves.
// Element `[i, j, k]` lies at `i * strides[0] + j * strides[1] + k * strides[2]`. To sort along some axis, the caller
// just lists that axis last.
//
// A block knows only the number of its row. It gets the row's coordinates as you get the digits of a number, last
// first, except that each axis has its own base: take `%` by the axis's size, then `/`, and go on to the axis before.
//
// ```text
// shape = (2, 3, 2), strides = (6, 1, 3): six rows of 2
//
// row 4:   4 % 3 = 1 on axis 1,  the quotient 1 on axis 0,  so it starts at 1 * 6 + 1 * 1 = 7
//
// cell     0   1   2   3   4   5   6   7   8   9  10  11
// row      0   1   2   0   1   2   3   4   5   3   4   5       its keys lie 3 apart
// ```
//
// **Your task.**
// `shape` and `strides` are arrays with a cell for each axis of a view of `memory`. There may be any number of axes
// from 1 up, and strides are positive. Block `b` sorts row `b` of the view along its last axis, into row `b` of `out`
// and of `order`, which are ordinary 2-D arrays.
//
// The last puzzle is given as `sort_slice`. It takes pointers to the three rows, and then a length and a stride.
//
// `axes` is the number of cells of `shape`.
//
// The result, as NumPy would work it out on a CPU:
//
// ```python
// def spec(memory, shape, strides):
//     view = np.lib.stride_tricks.as_strided(memory, shape, strides * memory.itemsize)
//     rows = view.reshape(-1, shape[-1])
//     return np.sort(rows, axis=1), np.argsort(rows, axis=1, kind="stable")
// ```
//
// For example:
//
// ```text
// memory = [5 1 3 8 9 7 2 6 4 0 2 3]
// shape = [2 3 2]
// strides = [6 1 3]
//
// sort_view<<<6, 1>>>(out, order, memory, shape, strides, /*axes=*/3)
//
// out = [[5 8]
//        [1 9]
//        [3 7]
//        [0 2]
//        [2 6]
//        [3 4]]
// order = [[0 1]
//          [0 1]
//          [0 1]
//          [1 0]
//          [1 0]
//          [1 0]]
// ```
//
// The grader also checks:
//
// - Global loads by the busiest thread: at most 40 in the example. Each thread reads the shape and the strides, and
//   fetches its two keys.
// - Shared loads by the busiest thread: at most 20 in the example. Each thread orders one pair at each step of the
//   network.
// - Shared stores: limited in the larger cases. Sort by exchanging entries in the tile, not by counting the keys that
//   are smaller.
//
// Grade it: simt check strided_slices
// Stuck?    simt hint strided_slices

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

// Sorts `length` cells that lie `stride` apart into `out`, with their indices in `order`. The whole block must call it.
__device__ void sort_slice(float *out, int *order, const float *cells, int length, int stride) {
    __shared__ float keys[MAX_TILE];
    __shared__ int indices[MAX_TILE];
    for (int i = threadIdx.x; i < 2 * blockDim.x; i += blockDim.x) {
        keys[i] = i < length ? cells[i * stride] : INFINITY;
        indices[i] = i;
    }
    sort_tile(keys, indices);
    for (int i = threadIdx.x; i < length; i += blockDim.x) {
        out[i] = keys[i];
        order[i] = indices[i];
    }
}

__global__ void sort_view(float *out, int *order, const float *memory, const int *shape, const int *strides, int axes) {
    // Your code here.
}
