// 9.1 Many blocks
//
// A block can scan its own tile, but each of its results then lacks the same amount: the sum of all the earlier tiles.
// That amount is the tile's **offset**.
//
// So a long scan has three steps, with the end of a launch between them. Scan each tile, and note its total. Scan the
// totals, which gives the offsets. Then add each tile's offset to its cells. If the totals do not fit in one tile, the
// middle step is itself a long scan, so `scan_long`, which launches the kernels, calls itself.
//
// ```text
// a             3 1 4 1 | 5  9  2  6 |  5  3
// scan_tiles    0 3 4 8 | 0  5 14 16 |  0  5      totals  9 22  8
// add_offsets   0 3 4 8 | 9 14 23 25 | 31 36      offsets 0  9 31
// ```
//
// **Your task.**
// Write the two kernels that leave in `out[i]` the sum of the cells of `a` before `i`. The last tile may be short.
//
// - `scan_tiles` stores the exclusive scan of each tile in `out`, and the tile's sum in its cell of `totals`.
// - `add_offsets` adds to each cell of `out` its tile's cell of `offsets`.
//
// `scan_block` is given, and `auto [before, total] = scan_block(value);` names its two results. It has barriers, so
// threads past the end must call it too. Call it only once: a second call would overwrite cells that are still being
// read.
//
// `n` is the number of cells of `a`.
//
// The result, as NumPy would work it out on a CPU:
//
// ```python
// def spec(a):
//     return np.cumsum(a) - a
// ```
//
// The grader launches from Python, where `[grid, block]` means `<<<grid, block>>>`, and adds the arrays' extents:
//
// ```python
// def scan_long(kernels, out, a, tile):
//     blocks = (a.size + tile - 1) // tile
//     totals = np.full(blocks, -1, np.int32)
//     kernels.scan_tiles[blocks, tile](out, totals, a)
//     if blocks > 1:
//         offsets = np.full(blocks, -1, np.int32)
//         scan_long(kernels, offsets, totals, tile)
//         kernels.add_offsets[blocks, tile](out, offsets)
// ```
//
// For example:
//
// ```text
// a = [3 1 4 1 5 9 2 6 5 3]
// tile = 4
//
// scan_long(kernels, out, a, tile)
//
// out = [ 0  3  4  8  9 14 23 25 31 36]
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
// Grade it: simt check many_blocks
// Stuck?    simt hint many_blocks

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

__global__ void scan_tiles(int *out, int *totals, const int *a, int n) {
    // Your code here.
}

__global__ void add_offsets(int *out, const int *offsets, int n) {
    // Your code here.
}
