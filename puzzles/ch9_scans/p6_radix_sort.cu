// 9.6 Radix sort
//
// Sort integers by their lowest digit, then by the next, and so on. If each pass is **stable**, so that keys with the
// same digit keep their order, the last pass leaves them sorted. Our digits have two bits: `(key >> shift) & 3`.
//
// A pass is four compactions at once, one for each digit. Each tile counts its keys of each digit. One scan of all the
// counts, digit by digit, says where each tile's keys of each digit begin. A key goes there, plus its **rank**: the
// number of keys before it in its tile that have the same digit.
//
// `scan_block` may be called only once, since a second call would overwrite cells that are still being read. But four
// counts need only one scan. An `int` has room for four counters of 8 bits, and a tile has at most 64 keys. A thread
// offers `1 << (8 * digit)`, and counter `d` of any such `total` is `(total >> (8 * d)) & 255`.
//
// ```text
// keys      6 1 14 3 | 9 2 4 13         counts   digit 0: 0 1   offsets  0 0
// digit     2 1  2 3 | 1 2 0  1                  digit 1: 1 2            1 2
// rank      0 0  1 0 | 0 0 0  1                  digit 2: 2 1            4 6
// moved     4 1  9 13  6 14 2 3                  digit 3: 1 0            7 8
// ```
//
// **Your task.**
// Write the two kernels of a pass. Keys are not negative. A block has 4 threads or more, and the last tile may be
// short. `counts` and `offsets` have a row for each digit, of `gridDim.x` cells.
//
// - `count_digits` stores in `counts[d * gridDim.x + blockIdx.x]` how many of the tile's keys have the digit `d`, even
//   if none. `counts` does not start as 0.
// - `place_by_digit` stores each key in `moved`. The tile's first with digit `d` goes at
//   `offsets[d * gridDim.x + blockIdx.x]`, and the others follow in their order.
//
// `n` is the number of cells of `keys`.
//
// The result, as NumPy would work it out on a CPU:
//
// ```python
// def spec(keys):
//     return np.sort(keys)
// ```
//
// The grader launches from Python, where `[grid, block]` means `<<<grid, block>>>`, and adds the arrays' extents:
//
// ```python
// def radix_sort(kernels, keys, spare, bits, tile):
//     blocks = (keys.size + tile - 1) // tile
//     for shift in range(0, bits, 2):
//         counts = np.full((4, blocks), -1, np.int32)
//         kernels.count_digits[blocks, tile](counts, keys, shift)
//         # One scan of all four rows, end to end.
//         offsets = counts.cumsum(dtype=np.int32).reshape(counts.shape) - counts
//         kernels.place_by_digit[blocks, tile](spare, offsets, keys, shift)
//         keys, spare = spare, keys  # After an even number of passes, they are back.
// ```
//
// For example:
//
// ```text
// keys = [ 6  1 14  3  9  2  4 13]
// spare (yours to use) = [-1 -1 -1 -1 -1 -1 -1 -1]
// bits = 4
// tile = 4
//
// radix_sort(kernels, keys, spare, bits, tile)
//
// keys = [ 1  2  3  4  6  9 13 14]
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
// Grade it: simt check radix_sort
// Stuck?    simt hint radix_sort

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

__global__ void count_digits(int *counts, const int *keys, int shift, int n) {
    // Your code here.
}

__global__ void place_by_digit(int *moved, const int *offsets, const int *keys, int shift, int n) {
    // Your code here.
}
