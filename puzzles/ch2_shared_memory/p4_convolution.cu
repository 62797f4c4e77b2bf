// 2.4 Convolution
//
// A **convolution** multiplies each cell of a window by a weight, and adds up the products. The weights are called
// **taps**, and are the same for every window.
//
// In pooling, a block had a whole row. A long array is split among blocks, and then the windows of a block's last
// threads reach into the next block's cells. That block's tile is out of reach, so this one fetches those cells as
// well. A block's own cells are its tile's **body**, and the extra ones are its **halo**.
//
// A window of 3 needs a halo of 2, so the tile has more cells than the block has threads, and some threads fetch a
// second one. At the end of the array there is nothing to fetch, and a cell that nobody writes holds rubbish.
//
// ```text
// a                   1   2   3   4   5   6
// block 0's tile    [ 1   2   3   4 | 5   6 ]                     4 threads and 3 taps
// block 1's tile                    [ 5   6   0   0 | 0   0 ]
//                                     body            halo
// ```
//
// **Your task.**
// Store in `out[i]` the sum of `a[i + j] * taps[j]` over all `j`, counting cells past the end of `a` as 0. There is a
// thread for each cell, in blocks of up to `MAX_THREADS`. There are from 1 to `MAX_TAPS` taps, and never more than a
// block has threads. A tile of `BODY_AND_HALO` cells is always enough. Every thread needs every tap, so keep the taps
// in a second shared array.
//
// `n` is the number of cells of `a`; `n_taps` is the number of cells of `taps`.
//
// The result, as NumPy would work it out on a CPU:
//
// ```python
// def spec(a, taps):
//     padded = np.concatenate([a, np.zeros(taps.size - 1)])
//     return sum(padded[j : j + a.size] * taps[j] for j in range(taps.size))
// ```
//
// For example:
//
// ```text
// a = [1 2 3 4 5 6]
// taps = [100  10   1]
//
// convolve<<<2, 4>>>(out, a, taps, /*n=*/6, /*n_taps=*/3)
//
// out = [123 234 345 456 560 600]
// ```
//
// The grader also checks:
//
// - Global loads: at most 32 in the example. That is 4 for each thread launched: whatever a block needs several times
//   must come from shared memory.
// - Global loads by the busiest thread: at most 20. Share the fetching among the threads of the block.
// - Shared stores: at least 14 in the example. Each block puts its body, its halo and the taps in shared memory.
// - Global stores by the busiest thread: at most 1. Share the work: each thread writes at most one cell of the result.
//
// Grade it: simt check convolution
// Stuck?    simt hint convolution

constexpr int MAX_THREADS = 256;
constexpr int MAX_TAPS = 8;
constexpr int BODY_AND_HALO = MAX_THREADS + MAX_TAPS - 1;

__global__ void convolve(float *out, const float *a, const float *taps, int n, int n_taps) {
    // Your code here.
}
