// 9.4 Compaction
//
// Puzzle 5.3 filtered an array with tickets, and the kept values came out in any order. **Compaction** keeps their
// order. Let each thread count 1 if it keeps its value and 0 if not. The exclusive scan of those is each value's
// place.
//
// The scan need not be stored. One kernel counts what each tile keeps, and the counts are scanned into offsets. A
// second kernel asks the same question again, scans within the tile, and puts each value straight where it belongs.
// Reading `a` twice is cheaper than writing an array of places and reading that back.
//
// ```text
// a         8 1 4 6 | 5 9 2 7 | 0 3
// keeps     1 0 1 1 | 0 0 1 0 | 1 0      counts  3 1 1
// place     0   1 2 |     3   | 4        offsets 0 3 4
// ```
//
// **Your task.**
// Copy the even values of `a` to `out`, in their order. `out` has exactly enough cells, and the last tile may be
// short.
//
// - `count_evens` stores in `counts` how many values each tile keeps. `counts` does not start as 0.
// - `place_evens` stores them in `out`. Each tile's first goes at its cell of `offsets`.
//
// `n` is the number of cells of `a`.
//
// The result, as NumPy would work it out on a CPU:
//
// ```python
// def spec(a, tile):
//     keeps = a % 2 == 0
//     counts = [keeps[start : start + tile].sum() for start in range(0, a.size, tile)]
//     return np.array(counts), a[keeps]
// ```
//
// The grader launches from Python, where `[grid, block]` means `<<<grid, block>>>`, and adds the arrays' extents:
//
// ```python
// def keep_evens(kernels, counts, out, a, tile):
//     blocks = (a.size + tile - 1) // tile
//     kernels.count_evens[blocks, tile](counts, a)
//     counts = np.array(counts)  # A copy for the CPU to add up.
//     if counts.sum() != out.size:
//         return  # The counts are wrong, so the values would not fit.
//     offsets = counts.cumsum(dtype=np.int32) - counts  # Puzzle 9.1 does this on the GPU.
//     kernels.place_evens[blocks, tile](out, offsets, a)
// ```
//
// For example:
//
// ```text
// a = [8 1 4 6 5 9 2 7 0 3]
// tile = 4
//
// keep_evens(kernels, counts, out, a, tile)
//
// counts = [3 1 1]
// out = [8 4 6 2 0]
// ```
//
// The grader also checks:
//
// - Global loads by the busiest thread: at most 8. A thread reads only a few cells. The scan tells it about all the
//   others.
// - Shared loads by the busiest thread: at most 26 in the example. Scan in steps that double. No thread goes through
//   its block's values one by one.
// - Grid syncs: none. Blocks must not wait for each other, since a large grid does not all run at once.
// - Every thread must come to every barrier, so none may `return` before one.
//
// Grade it: simt check compaction
// Stuck?    simt hint compaction

constexpr int MAX_THREADS = 64;

struct Sums {
    int before;  // Of the threads before this one.
    int total;   // Of the whole block.
};

// Returns two sums of the threads' values. Every thread of the block must call it, and only once.
__device__ Sums scan_block(int value) {
    __shared__ int sums[MAX_THREADS];
    int t = threadIdx.x;
    sums[t] = value;
    __syncthreads();
    for (int distance = 1; distance < blockDim.x; distance *= 2) {
        int below = t >= distance ? sums[t - distance] : 0;
        __syncthreads();
        sums[t] += below;
        __syncthreads();
    }
    return {sums[t] - value, sums[blockDim.x - 1]};
}

__global__ void count_evens(int *counts, const int *a, int n) {
    // Your code here.
}

__global__ void place_evens(int *out, const int *offsets, const int *a, int n) {
    // Your code here.
}
